"""Guesses by asking an OpenAI-compatible server for a structured reply."""

import base64
import io
import json
import os
from typing import Any

import openai
from PIL import Image

from annotator.common.errors import AnnotatorError
from annotator.guessing.request import REFUSED, GuesserAddress, NoGuess, Questionnaire
from annotator.labels.clues.hints import Said
from annotator.labels.tables import folded

PATIENCE_SECONDS = 120.0
RETRIES = 4
"""After a rate limit, a time-out or a server's error. The client waits as it is told to."""
TRIES_IF_MALFORMED = 2
MOST_QUOTED = 200
INSTRUCTION = (
    "Label the main subject of the picture. Reply with a JSON object that has a value for each of "
    "these fields: one of its options, or true or false for one that has none."
)


class ServerGuesser:
    def __init__(self, address: GuesserAddress) -> None:
        self._address = address
        self._key = os.environ.get("OPENAI_API_KEY", "")
        self._client = openai.OpenAI(
            base_url=address.server,
            # Local servers need none, but the client does.
            api_key=self._key or "none",
            timeout=PATIENCE_SECONDS,
            max_retries=RETRIES,
            # A picture goes to the server that was named, and nowhere else.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def guess(self, picture: Image.Image, questions: Questionnaire) -> Said:
        picture.save(encoded := io.BytesIO(), "JPEG", quality=90)
        address = f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
        content = [
            {"type": "text", "text": _prompt(questions)},
            {"type": "image_url", "image_url": {"url": address}},
        ]
        for _ in range(TRIES_IF_MALFORMED):
            if said := _read_reply(self._ask(content, questions), questions):
                return said
        raise NoGuess("with a malformed reply")

    def _ask(self, content: list[Any], questions: Questionnaire) -> object:
        schema: Any = {"name": "labels", "strict": True, "schema": _reply_schema(questions)}
        try:
            reply = self._client.chat.completions.create(
                model=self._address.model,
                messages=[{"role": "user", "content": content}],
                response_format={"type": "json_schema", "json_schema": schema},
            )
            choice = reply.choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                raise NoGuess(REFUSED)
            return choice.message.content
        except openai.RateLimitError:
            raise NoGuess("over the server's rate limit") from None
        except openai.APITimeoutError:
            raise NoGuess("timed out") from None
        except openai.APIConnectionError:
            raise NoGuess("with no connection") from None
        except openai.APIStatusError as error:
            said = " ".join(error.message.split())
            said = (said.replace(self._key, "…") if self._key else said)[:MOST_QUOTED]
            if error.status_code in (401, 403):
                raise AnnotatorError(
                    f"{self._address.server} wants a valid key in OPENAI_API_KEY."
                ) from None
            if error.status_code == 404 or error.status_code < 400:
                raise AnnotatorError(
                    f"{self._address.server} does not serve that model: {said}"
                ) from None
            raise NoGuess(f"failed by the server ({said})") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The client passes on whatever a server sends.
            return None


def _prompt(questions: Questionnaire) -> str:
    lines = [INSTRUCTION, questions.guideline]
    for field in questions.fields:
        lines.append(f"- {field.name}. {field.guideline}".strip())
        lines += [
            f"  - {name}. {text}".rstrip(". ") for name, text in (field.options or {}).items()
        ]
    return "\n".join(filter(None, lines))


def _reply_schema(questions: Questionnaire) -> dict[str, object]:
    properties = {
        own.name: {"type": "string", "enum": [*own.options]} if own.options else {"type": "boolean"}
        for own in questions.fields
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _read_reply(reply: object, questions: Questionnaire) -> Said:
    """Only the schema's own names come out of a reply. Anything else in it is dropped."""
    text = reply if isinstance(reply, str) else ""
    try:
        # A server that ignores the schema may put words or a fence around the object.
        values = json.loads(text[text.find("{") : text.rfind("}") + 1])
    except (ValueError, RecursionError):
        return {}
    given = {folded(name): folded(str(value)) for name, value in values.items()}
    said: Said = {}
    for field in questions.fields:
        value = given.get(folded(field.name))
        if chosen := [own for own in field.options or () if folded(own) == value]:
            said[field.name] = {chosen[0]: 1.0}
        elif not field.options and value in ("true", "yes", "false", "no"):
            said[field.name] = float(value in ("true", "yes"))
    return said
