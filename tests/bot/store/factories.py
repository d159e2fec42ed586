"""Synthetic shows and votes, inserted without going through the repositories."""

import random
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count

from sqlalchemy import insert, select

from bot.store.schema import acts, lines, metadata, shows, votes

FIRST_NIGHT = datetime(2027, 3, 1, 20, tzinfo=UTC).timestamp()
DAY = 24 * 60 * 60
SCENE = ["The lighthouse is sulking again.", "Did you apologise?", "I sent flowers.", "It wanted a boat."]
# (kind, author, probability of a "human" guess, probability of a "boring" vote)
ACT_PROFILES = [
    ("open", "modern", 0.35, 0.4),
    ("blind", "human", 0.8, 0.25),
    ("blind", "modern", 0.25, 0.45),
    ("open", "modern", 0.35, 0.4),
    ("blind", "classic", 0.05, 0.85),
    ("pun", "search", None, 0.3),
]


def make_act_rows(act_id, answers=(), texts=SCENE, guild_id=1, created_at=FIRST_NIGHT, voters=None, **fields):
    """Return the rows of one act by table, with a vote for each (guess, boring) pair in `answers`."""
    act = {"id": act_id, "guild_id": guild_id, "channel_id": 5, "length": len(texts), "show_id": None}
    act |= {"kind": "open", "author": "modern", "state": "closed", "source": None}
    return {
        acts: [act | {"created_at": created_at, "updated_at": created_at} | fields],
        lines: [
            {"act_id": act_id, "position": index, "actor": "AB"[index % 2], "text": text}
            | {"source": "a play" if index else None}
            for index, text in enumerate(texts)
        ],
        votes: [
            {"act_id": act_id, "user_id": 900_000_000_000_000_000 + voter}
            | {"voter": f"v{voter * 0x9E3779B97F4B % 16**12:012x}"}
            | {"guess": guess, "boring": boring, "voted_at": created_at + 30 + voter % 60}
            for voter, (guess, boring) in zip(voters or count(), answers, strict=False)
        ],
    }


def make_show_rows(show_id, guild_id=1, created_at=FIRST_NIGHT):
    show = {"id": show_id, "guild_id": guild_id, "channel_id": 5, "state": "finished", "step": 7}
    return {shows: [show | {"created_at": created_at, "updated_at": created_at}]}


async def insert_rows(database, *row_sets):
    """Insert `row_sets`, each a dictionary of rows by table, in one transaction."""
    async with database.write() as connection:
        for table in metadata.sorted_tables:
            rows_by_columns = defaultdict(list)
            for row in (row for row_set in row_sets for row in row_set.get(table, [])):
                rows_by_columns[tuple(row)].append(row)
            for rows in rows_by_columns.values():
                await connection.execute(insert(table), rows)


async def select_all_rows(database):
    async with database.read() as connection:
        return {
            table.name: (await connection.execute(select(table).order_by(*table.primary_key))).all()
            for table in metadata.sorted_tables
        }


async def insert_season(database, nights, voters, acts_per_night=6, guild_id=1, seed=1):
    """Insert one show on each of `nights` consecutive days, with `voters` votes on every act."""
    rng = random.Random(seed)

    def generate_answers(human_probability, boring_probability):
        act_effect = rng.uniform(-0.2, 0.2)
        for _ in range(voters):
            guess = human_probability and (
                "human" if rng.random() < human_probability + act_effect else "machine"
            )
            yield guess, rng.random() < boring_probability - act_effect

    for night in range(nights):
        started_at, show_id = FIRST_NIGHT + night * DAY, f"{rng.getrandbits(56):014x}"
        row_sets = [make_show_rows(show_id, guild_id, started_at)]
        for step in range(acts_per_night):
            kind, author, *probabilities = ACT_PROFILES[step % len(ACT_PROFILES)]
            fields = {"texts": ["Brie Willy"], "source": "Free Willy"} if kind == "pun" else {}
            fields |= {"kind": kind, "author": author, "show_id": show_id, "guild_id": guild_id}
            fields |= {"voters": rng.sample(range(10 * voters), voters), "created_at": started_at + step * 60}
            row_sets.append(
                make_act_rows(f"{rng.getrandbits(56):014x}", generate_answers(*probabilities), **fields)
            )
        await insert_rows(database, *row_sets)
