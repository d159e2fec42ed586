"""Acts, their lines, and the messages posted for them."""

import time
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, case, delete, insert, or_, select, update

from bot.store.records import IMPROV, Act, Suggestion, make_nonce
from bot.store.repositories.base import (
    Repository,
    erasing_transaction,
    exclusive_transaction,
    read_transaction,
    write_transaction,
)
from bot.store.repositories.guilds import ensure_guild
from bot.store.schema import acts, lines, posts, suggestions, used_openings
from engine.scenes.lines import Line, Role

_IS_PENDING = acts.c.state.in_(("queued", "playing"))


class ActRepository(Repository):
    @write_transaction
    def add(self, connection: Connection, act: Act, opening: Sequence[Line], suggestion_id: str = "") -> None:
        """Insert `act` with its `opening` lines, and delete the suggestion that it came from."""
        ensure_guild(self.database, connection, act.guild_id)
        connection.execute(insert(acts), asdict(act))
        self._insert_lines(connection, act.id, opening, 0)
        if suggestion_id:
            connection.execute(delete(suggestions).filter_by(id=suggestion_id))

    @read_transaction
    def get(self, connection: Connection, act_id: str) -> Act | None:
        return next(iter(_select_acts(connection, acts.c.id == act_id)), None)

    @read_transaction
    def find_by_message(self, connection: Connection, guild_id: int, message_id: int) -> Act | None:
        has_message = acts.c.id.in_(select(posts.c.act_id).filter_by(message_id=message_id))
        return next(iter(_select_acts(connection, acts.c.guild_id == guild_id, has_message)), None)

    @read_transaction
    def list_unfinished(self, connection: Connection) -> list[Act]:
        """Return the acts that are queued, playing, voting, or closed but not announced."""
        return _select_acts(connection, or_(_IS_PENDING, acts.c.state == "voting", acts.c.result_owed))

    @read_transaction
    def list_queued(self, connection: Connection, guild_id: int) -> list[Act]:
        """Return the guild's queued acts that are not part of a show."""
        is_queued = acts.c.state == "queued"
        return _select_acts(connection, acts.c.guild_id == guild_id, is_queued, acts.c.show_id.is_(None))

    @read_transaction
    def list_by_show(self, connection: Connection, show_id: str) -> list[Act]:
        return _select_acts(connection, acts.c.show_id == show_id)

    @read_transaction
    def list_by_duel(self, connection: Connection, act: Act) -> list[Act]:
        """Return the acts in the same duel as `act`, including it."""
        return _select_acts(connection, acts.c.guild_id == act.guild_id, acts.c.duel_id == act.duel_id)

    @write_transaction
    def mark_playing(self, connection: Connection, act_id: str, author: str) -> bool:
        """Set the state to playing, by `author`. Return False if the act is removed or not pending."""
        started_at = case((acts.c.state == "queued", time.time()), else_=acts.c.updated_at)
        statement = update(acts).where(acts.c.id == act_id, _IS_PENDING)
        return (
            connection.execute(
                statement.values(state="playing", author=author, updated_at=started_at)
            ).rowcount
            > 0
        )

    @exclusive_transaction
    def replace_lines(self, connection: Connection, act: Act, new_lines: Sequence[Line]) -> bool:
        """Store `new_lines` and the opening fields of `act`. Return False if it is no longer playing."""
        statement = update(acts).filter_by(id=act.id, state="playing")
        statement = statement.values(
            suggestion=act.suggestion, opening_key=act.opening_key, source=act.source
        )
        if not connection.execute(statement).rowcount:
            return False
        connection.execute(delete(lines).filter_by(act_id=act.id))
        self._insert_lines(connection, act.id, new_lines, 0)
        return True

    @write_transaction
    def abandon(self, connection: Connection, act_id: str, *, suggest_again: bool = False) -> None:
        """Abandon a pending act, unless `closes_at` is set, in which case its ballot may be posted.

        With `suggest_again`, the starter of a show's scene returns to the suggestion queue.
        """
        statement = update(acts).where(acts.c.id == act_id, _IS_PENDING, acts.c.closes_at.is_(None))
        act = connection.execute(statement.values(state="abandoned").returning(acts)).first()
        if act and act.author == IMPROV:
            delete_unposted_lines(connection, act_id)
        if suggest_again and act and act.show_id and act.starter_id:
            user_lines = select(lines.c.text).filter_by(act_id=act_id, source=None).order_by(lines.c.position)
            suggestion = Suggestion(
                guild_id=act.guild_id,
                channel_id=act.channel_id,
                user_id=act.starter_id,
                opening=[act.suggestion] if act.suggestion else list(connection.scalars(user_lines)),
            )
            connection.execute(insert(suggestions), asdict(suggestion))

    @erasing_transaction
    def remove(self, connection: Connection, act_id: str) -> list[tuple[Role, int]]:
        """Delete the act with its lines and votes. Return the (role, message ID) of each of its posts."""
        query = select(posts.c.actor, posts.c.message_id).filter_by(act_id=act_id)
        messages = [
            (row.actor, row.message_id) for row in connection.execute(query.where(posts.c.message_id > 0))
        ]
        connection.execute(delete(acts).filter_by(id=act_id))
        return messages

    @read_transaction
    def get_lines(self, connection: Connection, act_id: str) -> list[Line]:
        query = select(lines.c.actor, lines.c.text, lines.c.source).filter_by(act_id=act_id)
        return [Line(*row) for row in connection.execute(query.order_by(lines.c.position))]

    @write_transaction
    def add_lines(self, connection: Connection, act_id: str, new_lines: Sequence[Line], start: int) -> None:
        """Insert `new_lines` from position `start`. A position that is already stored keeps its line."""
        self._insert_lines(connection, act_id, new_lines, start)

    @read_transaction
    def get_recent_puns(self, connection: Connection, guild_id: int, limit: int) -> set[str]:
        query = select(lines.c.text).join(acts).filter_by(guild_id=guild_id, kind="pun")
        return set(connection.scalars(query.order_by(acts.c.created_at.desc()).limit(limit)))

    @read_transaction
    def get_recent_routines(
        self, connection: Connection, guild_id: int, limit: int
    ) -> list[tuple[float, str]]:
        """Return (time played, source) for each routine in the guild's last `limit` improv scenes."""
        scenes = select(acts.c.id, acts.c.updated_at).filter_by(guild_id=guild_id, author=IMPROV)
        recent = (
            scenes.where(acts.c.state != "queued").order_by(acts.c.updated_at.desc()).limit(limit).subquery()
        )
        query = select(recent.c.updated_at, lines.c.source).join_from(
            recent, lines, lines.c.act_id == recent.c.id
        )
        return [
            (row[0], row[1])
            for row in connection.execute(query.where(lines.c.source.is_not(None)).distinct())
        ]

    @write_transaction
    def reserve_post(self, connection: Connection, act_id: str, nonce: str, actor: Role) -> int | None:
        """Record `nonce` before its message is sent. Return the message ID if it is already confirmed."""
        existing = connection.execute(select(posts.c.message_id).filter_by(nonce=nonce)).first()
        if existing is None:
            connection.execute(insert(posts), {"nonce": nonce, "act_id": act_id, "actor": actor})
            connection.execute(update(acts).filter_by(id=act_id).values(updated_at=time.time()))
        return existing.message_id if existing else None

    @write_transaction
    def confirm_post(self, connection: Connection, nonce: str, message_id: int) -> None:
        connection.execute(update(posts).filter_by(nonce=nonce).values(message_id=message_id))

    @read_transaction
    def get_posts(self, connection: Connection, act_id: str) -> dict[str, int | None]:
        """Return message IDs by nonce. The ID is None if delivery is unconfirmed."""
        rows = connection.execute(select(posts.c.nonce, posts.c.message_id).filter_by(act_id=act_id))
        return {row.nonce: row.message_id for row in rows}

    @read_transaction
    def get_used_openings(self, connection: Connection, guild_id: int) -> set[str]:
        return set(connection.scalars(select(used_openings.c.opening_key).filter_by(guild_id=guild_id)))

    @write_transaction
    def claim_opening(self, connection: Connection, guild_id: int, opening_key: str) -> bool:
        """Mark the opening as used in the guild. Return False if it already was."""
        statement = self.database.insert(used_openings).values(guild_id=guild_id, opening_key=opening_key)
        return connection.execute(statement.on_conflict_do_nothing()).rowcount > 0

    def _insert_lines(
        self, connection: Connection, act_id: str, new_lines: Sequence[Line], start: int
    ) -> None:
        rows = [
            {"act_id": act_id, "position": position, **asdict(line)}
            for position, line in enumerate(new_lines, start)
        ]
        if rows:
            connection.execute(self.database.insert(lines).on_conflict_do_nothing(), rows)


def delete_unposted_lines(connection: Connection, act_id: str) -> None:
    """Delete the act's generated lines for which no message was ever sent."""
    nonces = set(connection.scalars(select(posts.c.nonce).filter_by(act_id=act_id)))
    generated = select(lines.c.position).filter_by(act_id=act_id).where(lines.c.source.is_not(None))
    unposted = [index for index in connection.scalars(generated) if make_nonce(act_id, index) not in nonces]
    connection.execute(delete(lines).filter_by(act_id=act_id).where(lines.c.position.in_(unposted)))


def _select_acts(connection: Connection, *conditions: ColumnElement[bool]) -> list[Act]:
    rows = connection.execute(select(acts).where(*conditions).order_by(acts.c.created_at, acts.c.id))
    return [Act(**row._asdict()) for row in rows]
