import textwrap

import pytest

from tests.engine.corpus.helpers import FIRST, SECOND, count_omissions, read_lines

SCRIPTS = {
    "single_spaced": """\
AL: Is that a goat?
BO: Yes.
BO: At 5:30, it leaves.
AL: Then we must hurry.

AL: Row, please.
BO: I am rowing.""",
    "title_and_directions": """\
Title: Goats
By Us

INT. BARN
Old Al (worried): Is that [points] a goat?
Bo : Yes. At 5:30,
  it leaves.
(He sighs.)
Old man: Then we must hurry.
Scene 2: The lake
Old Al:
Row, please.
Bo:I am rowing.""",
    "markdown": """\
# Goats

**Al:** Is that a **goat**?

**Bo**: Yes. At 5:30, it leaves.

> **Al** *(running)*: Then we must _hurry_.

---

[20:01] al_9: Row, please.

- Bo: I am rowing.
""",
    "sitcom_transcript": """\
The One With the Goat
Written by: Ann Other
Transcribed by: A Fan

[Scene: The barn, Al and Bo are there.]

Al: (pointing) Is that a goat?

Bo: Yes. At 5:30, it leaves.

(They both look at the clock. It
has stopped.)

Al and Cy: Then we must hurry.

Commercial Break

[Scene: The lake.]

Al: Row, please.

Bo: [sighs] I am rowing.

End
""",
    "cast_list_with_colons": """\
THE GOAT

CHARACTERS:
AL: A farmer
BO: His lodger

Setting: A barn

AL: Is that a goat?
BO: Yes. At 5:30, it leaves.
AL: Then we must hurry.

SCENE TWO

AL: Row, please.
BO: I am rowing.""",
    "name_and_period_above": """\
The Project Gutenberg eBook of The Goat

Title: The Goat

Author: Ann Other

*** START OF THIS PROJECT GUTENBERG EBOOK THE
GOAT ***

Contents

 ACT I
 Scene I. A barn.
 ACT II

Dramatis Personæ

ALDO. A farmer.
BO. His lodger.

FIRST CLOWN. A rower.

ACT I

SCENE I. A barn.

 Enter Aldo and Bo.

ALDO.
Is that a goat?

BO.
Yes.

 [_Looks at the clock._]

At 5:30, it leaves.

ALDO.
[_Aside._] Then we must
hurry.                                        10

 [_Exeunt._]

ACT II

ALDO.
Row, please.

FIRST CLOWN.
I am rowing.                      [Exit.

End of Project Gutenberg's The Goat

LICENSE. You may copy this.

WARRANTY. None.
""",
    "directions_before_the_period": """\
ACT I

A barn at dusk. Mrs. Gant stands by the door.

MRS. GANT [in the doorway, close to the one on her left, and
shivering] Is that a goat?

THE OLD MAN. Yes. At 5:30, it
leaves.

He goes to the window and looks out.

MRS. GANT [rising]. Then we must hurry.

ACT II

MRS. GANT. Row, please.

DR. BO, [wearily] I am rowing.
""",
    "italic_names": """\
ACT I

_Nora_. Is that a goat?

_Mrs. Linde_ (_calling from her room_). Yes. At 5:30, it leaves.

_Nora._ Then we must hurry. (_She goes out._)

ACT II

_Nora_. Row, please.

_Porter_. I am rowing.
""",
    "abbreviated_names": """\
ACT I. Scene I.
A barn.

Enter Aldo and Bolingbroke.

  Ald. Is that a goat?
  Bol. Yes. At 5:30,
    it leaves.
  Ald. Then we must hurry.                              Exeunt.

Scene II.
A lake.

  Ald. Row, please.
  1. Clown. I am rowing.
""",
    "tab_after_name": """\
\tTHE GOAT

ACT I

SCENE I\tA barn.

\t[Enter ALDO and BO]

ALDO\tIs that a goat?

BO\tYes. At 5:30,
\tit leaves.

ALDO\tThen we must hurry.

SCENE II\tA lake.

ALDO\tRow, please.

First Clown\tI am rowing.
""",
    "dash_after_name": "Al - Is that a goat?\nBo - Yes. At 5:30, it leaves.\nAl - Then we must hurry.\n\n"
    "Al - Row, please.\nBo - I am rowing.",
    "shooting_script": """\
     1    INT. BARN - NIGHT                                        1

          THE GOAT
          stands in the straw.

                              AL
                    Is that a goat?
          He points at it.

                              McBO (V.O.)
                         (checking a very large
                          watch)
                    Yes.
                              (MORE)

                                                       (CONTINUED)
\f
                                                               2.

     1    CONTINUED:                                               1

                              McBO (CONT'D)
                    At 5:30, it leaves.

          CLOSE ON AL
          Sweating.

                              AL

                    Then we must hurry.

                                                     DISSOLVE TO:

     2A   EXT./INT. BOAT - DAY                                    2A

                              AL
                    Row, please.

                              COP #2
                    I am rowing.
""",
    "name_above_without_gaps": "INT. BARN\nAL\nIs that a goat?\nBO\n(bored)\nYes. At 5:30,\nit leaves.\nAL\n"
    "Then we must hurry.\nEXT. LAKE\nAL\nRow, please.\nCY\nI am rowing.",
    "gap_below_name": "SCENE I. A barn.\n\nALDO\n\n    Is that a goat?\n\n"
    "BO\n\n    Yes. At 5:30,\n    it leaves.\n\n"
    "ALDO\n\n    Then we must hurry.\n\n    Exeunt\n\nSCENE II. A lake.\n\nALDO\n\n    Row, please.\n\n"
    "First Clown\n\n    I am rowing.",
    "title_case_name_above": "Al\nIs that a goat?\n\nBo\nYes. At 5:30, it leaves.\n\n"
    "Al\nThen we must hurry.\n\n\n"
    "Al\nRow, please.\n\nOld Cy\nI am rowing.",
}


@pytest.mark.parametrize("indent", ["", "    "])
@pytest.mark.parametrize("name", SCRIPTS)
def test_each_layout_gives_the_same_dialogues(tmp_path, name, indent):
    assert read_lines(tmp_path / "a.txt", textwrap.indent(SCRIPTS[name], indent)) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "AL: Listen.\nRemember this: the door sticks.\nBO: Fine.",
            ("Listen. Remember this: the door sticks.", "Fine."),
        ),
        ("Al: I have one\nrule: no goats.\nBo: Fine.", ("I have one rule: no goats.", "Fine.")),
        (
            "Al: One rule: no goats.\nBo: See https://a.example",
            ("One rule: no goats.", "See https://a.example"),
        ),
        ("al: hi\nbo: what\ncy: nothing", ("hi", "what", "nothing")),
        ("AL:\nYes.\n\nBO:\nYes.", ("Yes.", "Yes.")),
        ("AL: Tea?\nWaiter: Yes, sir.\nAL: Good.", ("Tea?", "Yes, sir.", "Good.")),
        ("AL\nNO\n\nBO\n42.\n\nAL\nNO", ("NO", "42.", "NO")),
        (
            "Al. I told you so,\nBo. Go home.\n\nBo. No.\n\nAl. Yes.\n\nBo. Never.",
            ("I told you so, Bo. Go home.", "No.", "Yes.", "Never."),
        ),
        ("Al. What a dull\nscene.\n\nBo. Then\nact.", ("What a dull scene.", "Then act.")),
        ("AL: Go.\nBO: Why?\nTime: that is why.\nAL: Oh.", ("Go.", "Why? Time: that is why.", "Oh.")),
    ],
)
def test_speech_that_resembles_markup_is_kept(tmp_path, script, expected):
    assert read_lines(tmp_path / "a.txt", script) == [expected]


def test_a_prologue_before_the_first_act_is_kept(tmp_path):
    assert read_lines(tmp_path / "a.txt", "AL: Ready?\nBO: No.\n\nACT ONE\n\nAL: Go.\nBO: Fine.") == [
        ("Ready?", "No."),
        ("Go.", "Fine."),
    ]


def test_omissions_are_counted_by_reason(tmp_path):
    script = (
        f"Title: A\n\nINT. BARN\nAL: Hi. (waves)\nBO: Hi.\n\nSome prose.\n\nAL: Alone.\n\nAL: {'x' * 5001}"
    )
    assert read_lines(tmp_path / "a.txt", script + "\nAL: y") == [("Hi.", "Hi.")]
    reasons = ("FRONT_MATTER", "HEADING", "DIRECTION", "UNATTRIBUTED", "UNANSWERED", "TOO_LONG")
    assert count_omissions(tmp_path / "a.txt") == dict.fromkeys(reasons, 1)


FOUNTAIN = """\
Title:
    _**THE GOAT**_
Author: Ann Other

# Act one
= Al finds a goat.

.THE BARN

!BANG
A door slams.

@McAl
Is that a *goat*? [[Or a sheep?]]

/* BO
This was cut.

INT. NOWHERE */

    BO (on the phone) ^
    (bored)
    Yes.
{blank}
    [[A note on its own line.]]
    At 5:30, it leaves.

===

AL
~La la la
Then we must **hurry**.

> BURN TO WHITE.

   ext. lake - day #2#

AL
Row, please.

R2D2
I am rowing.
"""


def test_fountain_syntax(tmp_path):
    assert read_lines(tmp_path / "a.fountain", FOUNTAIN.format(blank="  ")) == [FIRST, SECOND]
    expected = {"FRONT_MATTER": 1, "COMMENT": 4, "HEADING": 4, "ACTION": 1, "DIRECTION": 1, "LYRICS": 1}
    assert count_omissions(tmp_path / "a.fountain") == expected
