"""Recognises exported Discord messages, which must not be used for training."""

import re

from config.errors import YesandError
from engine.corpus.normalization import make_match_key
from engine.io.tables import DELIMITERS, MAX_HEADER_LINE

# Sets of JSON keys or column headings, as match keys.
_FIELD_SIGNATURES = (
    # DiscordChatExporter.
    {"guild", "channel", "messages"},
    {"guild", "channel", "exportedat"},
    {"timestampedited", "ispinned"},
    {"authorid", "author", "date", "content"},
    {"author", "date", "content", "attachments"},
    # Discord's personal data package.
    {"id", "timestamp", "contents", "attachments"},
    # Message objects from the API.
    {"author", "discriminator", "content"},
    {"author", "mentioneveryone"},
    {"author", "channelid", "content"},
    {"guildid", "content"},
)
_JSON_KEY = re.compile(r'"([\w ]+)"\s*:')
# DiscordChatExporter's plain text and HTML.
_EXPORT_HEADER = re.compile(r"^ *Guild: .*\s+Channel: |chatlog__", re.MULTILINE)
# The author line of a message that was copied from the client or exported as plain text.
_DATE = r"(?:Today|Yesterday|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4},?)(?: at)?\s\d{1,2}:\d\d(?:\s?[AP]M)?"
_AUTHOR_LINE = re.compile(rf"^(?:.{{0,40}} [—-] {_DATE}|\[{_DATE}\] [^:\n]{{2,32}}#\d{{4}}) *$", re.MULTILINE)


def reject_discord_export(head: str, name: str) -> None:
    """Raise YesandError if `head`, the start of the file `name`, is from a Discord chat export."""
    header_rows = (re.split(f"[{DELIMITERS}]", line) for line in head.split("\n")[:MAX_HEADER_LINE])
    field_sets = [set(map(make_match_key, fields)) for fields in (set(_JSON_KEY.findall(head)), *header_rows)]
    if (
        any(signature <= fields for signature in _FIELD_SIGNATURES for fields in field_sets)
        or _EXPORT_HEADER.search(head)
        or len(_AUTHOR_LINE.findall(head)) > 1
    ):
        raise YesandError(
            f"{name} is a Discord chat export. Discord's Developer Policy forbids training models on "
            "message content, so yesand does not read it. Remove it from the corpus."
        )
