"""Erasure of one user's data."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, or_, select, update

from bot.store.records import IMPROV, REMOVED_TEXT
from bot.store.repositories.acts import delete_unposted_lines
from bot.store.repositories.base import Repository, erasing_transaction
from bot.store.schema import acts, duets, forgotten_users, lines, reactions, shows, suggestions, votes


class UserRepository(Repository):
    async def forget(self, user_id: int, synchronized_ids: Collection[str] = ()) -> tuple[int, int]:
        """Erase the user's votes and starters in every guild. Return (vote count, starter count).

        `synchronized_ids` are the acts whose reactions are all stored. Other open ballots get a marker.
        """
        vote_count, starter_count = await self._delete_rows(user_id, synchronized_ids)
        if starter_count:  # Vacuuming blocks writers, so it runs only if text was deleted.
            await self.database.vacuum()
        return vote_count, starter_count

    @erasing_transaction
    def _delete_rows(
        self, connection: Connection, user_id: int, synchronized_ids: Collection[str]
    ) -> tuple[int, int]:
        vote_count = connection.execute(delete(votes).filter_by(user_id=user_id)).rowcount
        # The reactions remain in Discord, so a recount must distinguish them from new ones.
        connection.execute(update(reactions).filter_by(user_id=user_id).values(forgotten=True))
        _mark_open_ballots(connection, user_id, synchronized_ids)
        starter_count = connection.execute(delete(suggestions).filter_by(user_id=user_id)).rowcount
        is_theirs = or_(acts.c.starter_id == user_id, acts.c.requester_id == user_id)
        starter_count += connection.execute(delete(acts).where(is_theirs).filter_by(state="queued")).rowcount
        unfinished = update(acts).where(is_theirs).filter_by(state="playing", closes_at=None)
        for act in connection.execute(unfinished.values(state="abandoned").returning(acts)).all():
            if act.author == IMPROV:
                delete_unposted_lines(connection, act.id)
        for table in (acts, shows, duets):
            connection.execute(update(table).filter_by(requester_id=user_id).values(requester_id=None))

        act_ids = select(acts.c.id).filter_by(starter_id=user_id)
        user_lines = update(lines).where(lines.c.act_id.in_(act_ids), lines.c.source.is_(None))
        connection.execute(user_lines.values(text=REMOVED_TEXT))
        # Improv lines restate the starter's words.
        improv_lines = update(lines).where(lines.c.act_id.in_(act_ids.filter_by(author=IMPROV)))
        connection.execute(improv_lines.values(text=REMOVED_TEXT))
        # A pun's text and note repeat most of the title that the user entered.
        pun_lines = update(lines).where(lines.c.act_id.in_(act_ids.filter_by(kind="pun")))
        connection.execute(pun_lines.values(text=REMOVED_TEXT, source=REMOVED_TEXT))
        user_acts = update(acts).filter_by(starter_id=user_id)
        connection.execute(
            user_acts.filter_by(kind="pun").values(source=REMOVED_TEXT, note=None, tagline=None)
        )
        connection.execute(user_acts.where(acts.c.suggestion.is_not(None)).values(suggestion=REMOVED_TEXT))
        starter_count += connection.execute(
            user_acts.values(starter_id=None, source_message_id=None)
        ).rowcount
        return vote_count, starter_count


def _mark_open_ballots(connection: Connection, user_id: int, excluded_ids: Collection[str]) -> None:
    query = select(acts.c.id).where(acts.c.state.in_(("playing", "voting")), acts.c.closes_at.is_not(None))
    connection.execute(delete(forgotten_users).filter_by(user_id=user_id))
    if act_ids := set(connection.scalars(query)).difference(excluded_ids):
        statement = insert(forgotten_users).values(user_id=user_id, forgotten_at=time.time())
        connection.execute(statement, [{"act_id": act_id} for act_id in act_ids])
