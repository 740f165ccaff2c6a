"""What this computer has downloaded from the model hub."""

from pathlib import Path


def downloaded_commit(name: str) -> str:
    """The commit that a name on the hub stands for on this computer; empty if there is none."""
    if Path(name).is_absolute():
        return ""
    # Imported late, since it slows the window's start.
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return ""
    return Path(found).parent.name if isinstance(found, str) else ""
