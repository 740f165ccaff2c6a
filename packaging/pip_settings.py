"""Restates pip's settings for uv, which reads none of them."""

import ast
import os

# Later sections overrule earlier ones, as they do for `pip install`.
SECTIONS = ("global", "install", ":env:")
ALIASES = {"pypi-url": "index-url", "default-timeout": "timeout"}
# By setting, uv's variable, and what parts its values there.
LISTS = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "constraint": ("UV_CONSTRAINT", " "),
    "trusted-host": ("UV_INSECURE_HOST", " "),
}
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
TRUE = ("1", "y", "yes", "t", "true", "on")


def in_force(listing: str) -> dict[str, str]:
    """The settings that `pip install` would follow, given what `pip config list` prints."""
    lines = [line.partition("=") for line in listing.splitlines()]
    settings = {}
    for section in SECTIONS:
        for key, _, spelt in lines:
            own, _, name = key.rpartition(".")
            if own == section and (value := ast.literal_eval(spelt).strip()):
                settings[ALIASES.get(name, name)] = value
    return settings


def is_offline(settings: dict[str, str]) -> bool:
    return settings.get("no-index", "").lower() in TRUE


def uv_flags(settings: dict[str, str]) -> list[str]:
    return ["--index-strategy", "unsafe-best-match"] + ["--no-index"] * is_offline(settings)


def uv_environment(settings: dict[str, str]) -> dict[str, str]:
    """Addresses may hold passwords, which other users could read on a command line."""
    variables = {
        variable: separator.join(settings[name].split())
        for name, (variable, separator) in LISTS.items()
        if name in settings and not (is_offline(settings) and "index" in name)
    }
    if "timeout" in settings:
        variables["UV_HTTP_TIMEOUT"] = str(max(round(float(settings["timeout"])), 1))
    # What a person has told uv itself stays.
    variables |= os.environ
    if cert := settings.get("cert"):
        cert = os.path.expanduser(cert)
        variables["SSL_CERT_DIR" if os.path.isdir(cert) else "SSL_CERT_FILE"] = cert
    if client_cert := settings.get("client-cert"):
        variables["SSL_CLIENT_CERT"] = os.path.expanduser(client_cert)
    if proxy := settings.get("proxy"):
        variables |= dict.fromkeys(PROXIES, proxy)
    return variables
