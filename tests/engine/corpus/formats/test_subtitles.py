import pytest

from tests.engine.corpus.helpers import FIRST, SECOND, count_omissions, read_lines

SUBTITLES = {
    "hearing_impaired.srt": """\

1
00:00:01,000 --> 00:00:02,000
Subtitles by A. Fan

2
00:00:03,000 --> 00:00:04,000 X1:100 X2:200
{\\an8}<font color="#ffff00">AL: Is that a goat?</font>

3
00:00:04,000 --> 00:00:05,000
[GOAT BLEATING
LOUDLY]

4
00:00:05,000 --> 00:00:06,000
<i>-(sighs) Yes. At 5:30,</i>
<i>it leaves.</i>
-Then we must hurry.

5
00:00:07,000 --> 00:00:09,000
♪ Row, row, row
your boat ♪
6
00:01:05.000 --> 00:01:06.000
– Row, please. – I am rowing.
""",
    "voices.vtt": """\
WEBVTT - The Goat
Kind: captions

STYLE
::cue { color: white }

NOTE Checked
twice

opening
00:01.000 --> 00:02.000 line:0
<v Al>Is that a <b>goat</b>?</v> <v.loud Bo>Yes.

00:02.000 --> 00:03.000
<v Bo>At 5:30,&nbsp;it leaves.

NOTE Another

00:03.000 --> 00:04.000
&gt;&gt; Then we must hurry.

01:00:03.000 --> 01:00:04.000
Row, please.
- I am rowing.
""",
    "roll_up.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n \nIs<00:01.500><c> that a goat?</c>\n\n"
    "00:02.000 --> 00:02.010\nIs that a goat?\n \n\n"
    "00:02.010 --> 00:03.000\nIs that a goat?\nYes. At 5:30, it leaves.\n\n"
    "00:03.000 --> 00:04.000\nYes. At 5:30, it leaves.\nThen we must hurry.\n\n"
    "00:30.000 --> 00:31.000\nRow, please.\n\n00:31.000 --> 00:32.000\nI am rowing.\n",
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_each_style_gives_the_same_dialogues(tmp_path, name):
    assert read_lines(tmp_path / name, SUBTITLES[name]) == [FIRST, SECOND]


def test_a_repeated_or_numeric_cue_is_a_turn(tmp_path):
    texts = ("Hello.", "Hello.", "42")
    cues = (f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate(texts))
    assert read_lines(tmp_path / "a.srt", "".join(cues)) == [texts]


@pytest.mark.parametrize(("name", "header", "separator"), [("a.srt", "", ","), ("a.vtt", "WEBVTT\n\n", ".")])
def test_a_cue_with_invalid_timing_is_reported(tmp_path, name, header, separator):
    cues = "1\n00:00:01#000 --> 00:00:02#000\nOne.\n\n2\n00:00:02#000 -> soon\nTwo.\n\n"
    cues += "3\n00:00:03#000 --> 00:00:04#000\nThree.\n"
    assert read_lines(tmp_path / name, header + cues.replace("#", separator)) == [("One.", "Three.")]
    assert count_omissions(tmp_path / name) == {"MALFORMED": 1}
