"""Helpers for end-to-end tests: inspecting channels, reading exports and running common steps."""

import csv
import io
import json
from collections import Counter, defaultdict

from bot.export.request import ExportFormat, ExportTable
from bot.export.tables import write_table
from bot.store.database import open_database
from bot.store.records import ExportFilter
from config.settings import Settings

OPENING = "Doctor, my cat has started paying rent."
ANNOUNCEMENT_TEXT = "It's showtime"
RESULTS_TEXT = "That's our show"
ABORTED_TEXT = "have to stop there"
CLOSING_TEXT = "Time's up"
CLOSED_TEXT = "Voting closed"
SHORT_SHOW = {"show_scenes": 1, "show_blind_rounds": 0, "show_puns": 0}
COLUMN_BY_EMOJI = {"🧑": "human", "🤖": "machine", "🥱": "boring", "🎉": "not_boring"}


def get_lines(channel):
    """Return the actors' lines, including deleted ones: the bots' plain-text messages."""
    return [
        message
        for message in channel.history
        if message.author in channel.guild.bots and message.content and not message.interaction
    ]


def find_cards(channel, text):
    """Return the messages with an embed that contain `text`, including deleted ones."""
    return [message for message in channel.history if message.embeds and text in message.text]


def is_ballot(message):
    return bool(message.embeds) and any(
        text in message.text for text in ("Voting closes", CLOSING_TEXT, CLOSED_TEXT)
    )


def pause_at_line(discord, channel, count, *, after=False):
    """Return a gate that blocks the next line once `channel` has `count` lines."""

    def is_next_line(call):
        in_channel = call.path["channel_id"] == str(channel.id)
        return in_channel and call.body.get("content") and len(get_lines(channel)) >= count

    return discord.faults.add_gate("create_message", is_next_line, after=after)


def count_expected_votes(reactions):
    """Return the vote counts for a message's `reactions`, computed independently of the product's code."""
    answers_by_user = defaultdict(set)
    for (emoji, _), users in reactions.items():
        for user in users.values():
            if not user.bot and emoji[0] in COLUMN_BY_EMOJI and "\u200d" not in emoji:
                answers_by_user[user].add(COLUMN_BY_EMOJI[emoji[0]])
    counts = Counter()
    for answers in answers_by_user.values():
        for question in ({"human", "machine"}, {"boring", "not_boring"}):
            if len(answers & question) == 1:
                counts.update(answers & question)
    return dict(counts)


def get_vote_counts(row):
    """Return the non-zero counts of an exported tally `row`, in the format of `count_expected_votes`."""
    return {column: int(row[column]) for column in COLUMN_BY_EMOJI.values() if int(row[column] or 0)}


def read_attached_table(message):
    (data,) = message.files.values()
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def open_test_database(yesand):
    """Open the installation's existing database. `create=False` also leaves its write-ahead log untouched."""
    settings = Settings(home=yesand.home, database_url=yesand.settings.get("database_url"))
    return open_database(settings, create=False)


async def export_rows(yesand, table="tallies"):
    """Return the rows that `yesand export` would print, without starting a process."""
    stream = io.StringIO()
    async with open_test_database(yesand) as database:
        await write_table(database, ExportFilter(), ExportTable(table), ExportFormat.json, stream)
    return json.loads(stream.getvalue())


async def wait_for_tally(yesand, **expected):
    """Wait until the latest act's stored vote counts equal `expected`, and return its exported row."""
    actual = None

    async def get_matching_row():
        nonlocal actual
        rows = await export_rows(yesand)
        actual = rows and get_vote_counts(rows[-1])
        return actual == expected and rows[-1]

    try:
        return await yesand.discord.wait_until(get_matching_row)
    except TimeoutError:
        raise AssertionError(f"Expected the stored tally {expected}, got {actual}") from None


async def play_scene(discord, channel=None, opening=OPENING):
    """Run /scene as a new user, and return the ballot once it has its reactions."""
    channel = channel or discord.channel
    response = await discord.add_user("Viv").run_command(channel, "scene", first=opening)
    return await discord.wait_for_ballot(channel, after=response)


async def configure_alerts(discord, guild=None):
    """Add a moderator and an alert channel, and return both."""
    moderator, channel = discord.add_user("Mo", moderator=True), discord.add_channel("alerts", guild)
    await moderator.run_command(channel, "setup alerts", channel=channel)
    return moderator, channel
