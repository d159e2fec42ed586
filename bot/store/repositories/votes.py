"""Reactions on open ballots, and the votes derived from them."""

import hashlib
import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import batched

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from bot.store.records import LeaderboardEntry, Reaction, VoteCounts, VoteParser
from bot.store.repositories.base import Repository, exclusive_transaction, read_transaction
from bot.store.schema import acts, forgotten_users, reactions, servers, votes

USERS_PER_QUERY = 5000  # Both databases limit the number of parameters in a statement.


class VoteRepository(Repository):
    @exclusive_transaction
    def apply_reactions(
        self,
        connection: Connection,
        act_id: str,
        changes: Mapping[Reaction, bool],
        parse_vote: VoteParser,
        received_at: float = math.inf,
    ) -> None:
        """Add (True) or remove (False) each reaction in `changes` and update the votes. Idempotent.

        `received_at` is the time of the earliest change. Users forgotten since then get no vote from them.
        """
        self._apply_changes(connection, act_id, changes, parse_vote, received_at)

    @exclusive_transaction
    def replace_reactions(
        self, connection: Connection, act_id: str, current: Collection[Reaction], parse_vote: VoteParser
    ) -> None:
        """Make the stored reactions equal to `current`. Those marked as forgotten keep the mark."""
        changed = _select_reactions(connection, act_id).symmetric_difference(current)
        self._apply_changes(
            connection,
            act_id,
            {reaction: reaction in current for reaction in changed},
            parse_vote,
            received_at=0,
        )

    @read_transaction
    def get_reactions(self, connection: Connection, act_id: str) -> set[Reaction]:
        return _select_reactions(connection, act_id)

    @read_transaction
    def count_votes(self, connection: Connection, act_id: str) -> VoteCounts:
        answers = (votes.c.guess == "human", votes.c.guess == "machine", ~votes.c.boring, votes.c.boring)
        query = select(*(func.count().filter(answer) for answer in answers)).where(votes.c.act_id == act_id)
        return VoteCounts._make(connection.execute(query).one())

    @read_transaction
    def get_leaderboard(
        self, connection: Connection, guild_id: int, show_id: str | None = None
    ) -> list[LeaderboardEntry]:
        """Return each user's results in closed blind rounds, best first, optionally within `show_id`.

        Rounds that were recounted late are excluded, since their answer may have been public.
        """
        correct_count = func.count().filter((votes.c.guess == "human") == (acts.c.author == "human"))
        query = (
            select(votes.c.user_id, correct_count, func.count())
            .join(acts)
            .filter_by(guild_id=guild_id, kind="blind", state="closed", recounted_late=False)
            .where(votes.c.guess.is_not(None))
            .group_by(votes.c.user_id)
        )
        if show_id:
            query = query.where(acts.c.show_id == show_id)
        entries = map(LeaderboardEntry._make, connection.execute(query))
        return sorted(entries, key=lambda entry: (-entry.correct_count, entry.guess_count, entry.user_id))

    def _apply_changes(
        self,
        connection: Connection,
        act_id: str,
        changes: Mapping[Reaction, bool],
        parse_vote: VoteParser,
        received_at: float,
    ) -> None:
        query = select(servers.c.salt).join(acts, acts.c.guild_id == servers.c.guild_id)
        salt = connection.scalar(query.filter_by(id=act_id, state="voting"))
        if salt is None:  # The ballot is not open.
            return
        if removed := [reaction._asdict() for reaction, is_added in changes.items() if not is_added]:
            key: dict[str, object] = {name: bindparam(name) for name in Reaction._fields}
            connection.execute(delete(reactions).filter_by(act_id=act_id, **key), removed)
        if added := [reaction._asdict() for reaction, is_added in changes.items() if is_added]:
            markers = connection.execute(select(forgotten_users).filter_by(act_id=act_id))
            forgotten_ids = {row.user_id for row in markers if row.forgotten_at >= received_at}
            # A reaction that is added again after /forgetme is a new vote, so it overwrites the mark.
            statement = self.database.insert(reactions).values(act_id=act_id)
            upsert = statement.on_conflict_do_update(
                index_elements=reactions.primary_key, set_={"forgotten": statement.excluded.forgotten}
            )
            connection.execute(
                upsert, [row | {"forgotten": row["user_id"] in forgotten_ids} for row in added]
            )
        for user_ids in batched({reaction.user_id for reaction in changes}, USERS_PER_QUERY, strict=False):
            _recompute_votes(connection, act_id, user_ids, salt, parse_vote)


def _select_reactions(connection: Connection, act_id: str) -> set[Reaction]:
    query = select(reactions.c.user_id, reactions.c.emoji, reactions.c.burst).filter_by(act_id=act_id)
    return {Reaction(*row) for row in connection.execute(query).all()}


def _recompute_votes(
    connection: Connection, act_id: str, user_ids: Collection[int], salt: str, parse_vote: VoteParser
) -> None:
    query = select(reactions.c.user_id, reactions.c.emoji).filter_by(act_id=act_id, forgotten=False)
    emoji_by_user = defaultdict(list)
    for user_id, emoji in connection.execute(query.where(reactions.c.user_id.in_(user_ids))).all():
        emoji_by_user[user_id].append(emoji)
    now = time.time()
    rows = [
        {"act_id": act_id, "user_id": user_id, "voter": _compute_pseudonym(user_id, salt), "voted_at": now}
        | vote._asdict()
        for user_id, emoji in emoji_by_user.items()
        if (vote := parse_vote(emoji)) != (None, None)
    ]
    connection.execute(delete(votes).where(votes.c.act_id == act_id, votes.c.user_id.in_(user_ids)))
    if rows:
        connection.execute(insert(votes), rows)


def _compute_pseudonym(user_id: int, salt: str) -> str:
    # The prefix prevents spreadsheets from parsing the digest as a number.
    return "v" + hashlib.blake2s(str(user_id).encode(), key=salt.encode(), digest_size=6).hexdigest()
