"""The loop that answers clicks, with a made-up outliner and channel."""

from unittest.mock import Mock

import pytest

from annotator.objects import clicking_process
from annotator.objects.prompts import Click, ClickWork, Outlined, Prompt


class WindowGone(BaseException):
    """Ends the loop, which no other exception does."""


def test_a_prompt_that_is_repeated_is_outlined_once(monkeypatch):
    first = Prompt("a.png", (Click(1, 1, True),))
    second = Prompt("a.png", (Click(5, 5, True),))
    posts = [ClickWork("", {n: own}, []) for n, own in enumerate([first, first, second])]

    def take_all(wait):
        if wait and not posts:
            raise WindowGone
        return {ClickWork: posts.pop(0)} if wait else {}

    outliner = Mock(**{"outline.side_effect": ["first outline", "second outline"]})
    monkeypatch.setattr(clicking_process, "_load", lambda _: outliner)
    channel = Mock(take_all=take_all)
    with pytest.raises(WindowGone):
        clicking_process.serve(channel)
    sent = [call.args[0] for call in channel.send.call_args_list]
    outlines = [own.outline for own in sent if isinstance(own, Outlined)]
    assert outlines == ["first outline", "first outline", "second outline"]
