import re

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.show.messages.markdown import escape, join_truncated, unescape


@settings(max_examples=500, derandomize=True)
@given(st.text("\\*_~|`[]()<>#-+@&:1. \nab"))
def test_escape_disables_all_markup_and_is_reversible(text):
    escaped = escape(text)
    assert not re.search(r"[\\*_~|`\[\]<>\n]|^[#+-]|^\d+\. |@(?!\u200b)", re.sub(r"\\.", "x", escaped))
    assert unescape(escaped).replace("\u200b", "") == " ".join(text.split())


def test_join_truncated_keeps_whole_items():
    assert join_truncated(["<@11>", "<@22>", "<@33>"], ", ", 14) == "<@11>, <@22>, and 1 more"
