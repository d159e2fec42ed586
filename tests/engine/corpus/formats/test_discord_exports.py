import json

import pytest

from config.errors import YesandError
from tests.engine.corpus.helpers import read_lines

MESSAGE = {"id": "1", "timestampEdited": None, "isPinned": False, "content": "Hi.", "author": {"name": "al"}}
RULE = "=" * 62
EXPORTS = {
    "exporter.json": json.dumps({"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": []}, indent=2),
    "exporter_messages.jsonl": json.dumps(MESSAGE),
    "exporter.csv": 'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","al","2024-01-01","Hi.","",""',
    "resaved.csv": "General\n\nAuthor;Date;Content;Attachments\nal;2024-01-01;Hi.;",
    "exporter.txt": f"{RULE}\nGuild: Goats\nChannel: general\n{RULE}\n\n[1/2/2024 3:14 PM] al\nHi.",
    "exporter_fragment.txt": "[02-Jan-24 03:14 PM] al#0001\nHi.\n\n[02-Jan-24 03:15 PM] bo#0002\nHello.",
    "exporter.html": "<html><style>.chatlog__message-group { margin: 0 }</style>",
    "package.csv": "ID,Timestamp,Contents,Attachments\n1,2024-01-01,Hi.,",
    "package.json": json.dumps([{"ID": 1, "Timestamp": "2024-01-01", "Contents": "Hi.", "Attachments": ""}]),
    "api.json": json.dumps([{"channel_id": "2", "content": "Hi.", "author": {"username": "al"}}]),
    "copied.txt": "al — Today at 3:14 PM\nHi.\nbo — 01/02/2024 15:15\nHello.",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_rejected_with_the_policy(tmp_path, name):
    with pytest.raises(YesandError, match=f"{name} is a Discord chat export.*Policy forbids training"):
        read_lines(tmp_path / name, EXPORTS[name])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "AL: Join my Discord guild.\nBO: Which channel?"),
        ("a.csv", "author,date,content\nAl,Monday,Join my Discord guild.\nBo,Monday,Which channel?"),
    ],
)
def test_similar_files_are_read(tmp_path, name, text):
    assert read_lines(tmp_path / name, text) == [("Join my Discord guild.", "Which channel?")]
