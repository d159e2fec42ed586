"""Checks the channels and the database after a fault run against its event log."""

import math
from collections import Counter

from sqlalchemy import select

from bot.store import schema
from tests.benchmarks.harness import get_percentile
from tests.loopback.helpers import (
    ANNOUNCEMENT_TEXT,
    CLOSED_TEXT,
    RESULTS_TEXT,
    count_expected_votes,
    export_rows,
    find_cards,
    get_lines,
    get_vote_counts,
    is_ballot,
    open_test_database,
)

# The time from a new connection until the client has loaded its guilds.
RECONNECTING_SECONDS = 3
INTRODUCTIONS = ("Lights up", "🕵️ Blind round")


async def read_tables(yesand, *tables):
    async with open_test_database(yesand) as database, database.read() as connection:
        return [(await connection.execute(select(table))).all() for table in tables]


async def list_unfinished(yesand):
    acts, shows = await read_tables(yesand, schema.acts, schema.shows)
    active = [act for act in acts if act.state not in ("closed", "abandoned") or act.result_owed]
    return [(row.id, row.state) for row in active + [show for show in shows if show.state == "running"]]


async def audit_run(yesand, fixtures, event_log):
    acts, shows = await read_tables(yesand, schema.acts, schema.shows)
    rows = {row["item"].split("-", 1)[1]: row for row in await export_rows(yesand)}
    closed = {act.ballot_id: (act, rows.get(act.id)) for act in acts if act.state == "closed"}
    channels = [channel for fixture in fixtures for channel in (fixture.channel, fixture.thread)]
    metrics = Counter({"Faults": event_log.faults.total()})
    metrics.update({f"  {kind}": count for kind, count in event_log.faults.most_common()})
    metrics["Hard kills"] = event_log.kills
    metrics["Shows announced"] = sum(
        len(find_cards(fixture.channel, ANNOUNCEMENT_TEXT)) for fixture in fixtures
    )
    metrics["Shows played to the results"] = sum(
        len(find_cards(fixture.channel, RESULTS_TEXT)) for fixture in fixtures
    )
    metrics["Lines posted"] = sum(len(get_lines(channel)) for channel in channels)
    metrics["Reactions added or removed"] = sum(map(len, event_log.reactions.values()))
    metrics["Ballots closed"] = len(closed)

    violations = [
        *yesand.discord.violations,
        *(f"Could ping: {call}" for call in yesand.discord.unsafe_mentions),
    ]
    violations += [
        f"A traceback in {run.log_path.name}" for run in yesand.processes if "Traceback" in run.log
    ]
    violations += check_tallies(yesand.discord, closed, event_log, metrics)
    for channel in channels:
        violations += check_ballots(channel, closed, metrics)
        violations += check_scenes(channel, closed)
    for fixture in fixtures:
        violations += check_shows(
            fixture.channel, [show for show in shows if show.channel_id == fixture.channel.id]
        )
    starters = Counter(
        line.content for channel in channels for line in get_lines(channel) if "Parcel number" in line.content
    )
    violations += [f"Played {count} times: {text}" for text, count in starters.items() if count > 1]
    return metrics, violations


def check_tallies(discord, closed, event_log, metrics):
    """Compare each tally with the reactions at the ballot's first edit, with no tolerance."""
    delays = []
    for ballot_id, (act, row) in closed.items():
        ballot = discord.messages[ballot_id]
        expected = count_votes_at(ballot.first_edited_at or math.inf, act, event_log.reactions[ballot])
        if ballot.first_edited_at and ballot.first_edited_at < act.closes_at:
            yield f"Act {act.id} closed before its time"
        if act.recounted_late:
            metrics["  closed in an outage, and flagged as recounted late"] += 1
            metrics["    of which equal to the reactions at the close anyway"] += (
                get_vote_counts(row) == expected
            )
            permission_outages = event_log.permission_outages[ballot.channel.parent or ballot.channel]
            if not overlaps_close(permission_outages + event_log.outages, act, ballot):
                yield f"Act {act.id} closed at {act.closes_at:.2f}, and was flagged without an outage"
        elif get_vote_counts(row) == expected:
            metrics["  equal to the reactions at the close"] += 1
            delays += [ballot.first_edited_at - act.closes_at] if ballot.first_edited_at else []
        elif ballot.deleted:
            metrics["  deleted before they could be recounted"] += 1
        else:
            yield f"Act {act.id} closed at {act.closes_at:.2f} with {get_vote_counts(row)}, not {expected}"
    for name, fraction in (("median", 0.5), ("95%", 0.95), ("worst", 1)) if delays else ():
        metrics[f"Milliseconds from the time shown to the close: {name}"] = round(
            get_percentile(delays, fraction) * 1000
        )


def overlaps_close(spans, act, ballot):
    """Return whether any of `spans` overlaps the time from just before the deadline until the result."""
    result_at = ballot.edited_at if CLOSED_TEXT in ballot.text else act.closes_at + 60
    return any(start < result_at and act.closes_at - RECONNECTING_SECONDS < end for start, end in spans)


def count_votes_at(close, act, history):
    reactions = next((reactions for timestamp, reactions in reversed(history) if timestamp < close), {})
    columns = ("boring", "not_boring") if act.kind == "pun" else ("human", "machine", "boring", "not_boring")
    return {answer: count for answer, count in count_expected_votes(reactions).items() if answer in columns}


def check_ballots(channel, closed, metrics):
    for ballot in filter(is_ballot, channel.messages):
        if ballot.id not in closed:
            yield f"A ballot in #{channel.name} was never counted: {ballot.nonce}"
        elif CLOSED_TEXT not in ballot.text:
            metrics["Closed ballots whose card Discord would not let us edit"] += 1
    reveals = Counter(message.reply_to for message in find_cards(channel, "It was") if message.reply_to)
    yield from (f"Revealed {count} times: {ballot.nonce}" for ballot, count in reveals.items() if count > 1)


def check_scenes(channel, closed):
    """Check that the lines between an introduction and its ballot equal the stored transcript."""
    lines, scene = set(get_lines(channel)), []
    for message in channel.history:
        if message in lines:
            if message.author is not channel.guild.bots[len(scene) % 2]:
                yield f"Out of turn in #{channel.name}: {message.nonce} {message}"
            scene.append(message.content.replace("\\", "").replace("\u200b", ""))
        elif message.embeds and any(title in message.text for title in INTRODUCTIONS):
            scene = []
        elif message.id in closed and closed[message.id][0].kind != "pun":
            stored = [line[3:].replace("\\", "") for line in closed[message.id][1]["transcript"].splitlines()]
            if scene != stored:
                yield f"#{channel.name} shows {scene} where the records have {stored}"


def check_shows(channel, shows):
    for text in (ANNOUNCEMENT_TEXT, RESULTS_TEXT):
        posted = Counter(
            next((show.id for show in shows if show.id in card.nonce), None)
            for card in find_cards(channel, text)
        )
        yield from (
            f"Show {show} has {n} cards saying {text!r}" for show, n in posted.items() if n > 1 or not show
        )
    if len([show for show in shows if show.local_date]) > 1:
        yield f"#{channel.name} had two scheduled shows on one date"
