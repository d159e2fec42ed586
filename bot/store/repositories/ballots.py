"""Ballot state transitions, which are stored in the act's row."""

from sqlalchemy import Connection, delete, select, update

from bot.store.repositories.base import Repository, exclusive_transaction, write_transaction
from bot.store.schema import acts, forgotten_users, reactions, votes


class BallotRepository(Repository):
    @write_transaction
    def set_close_time(self, connection: Connection, act_id: str, closes_at: float) -> None:
        statement = update(acts).where(acts.c.id == act_id, acts.c.state != "closed")
        connection.execute(statement.values(closes_at=closes_at))

    @write_transaction
    def open(self, connection: Connection, act_id: str, message_id: int) -> None:
        """Move a playing act to voting, with `message_id` as its ballot message."""
        statement = update(acts).filter_by(id=act_id, state="playing")
        connection.execute(statement.values(state="voting", ballot_id=message_id))

    @write_transaction
    def cancel(self, connection: Connection, act_id: str) -> None:
        """Abandon a playing act whose ballot message could not be posted."""
        connection.execute(update(acts).filter_by(id=act_id, state="playing").values(state="abandoned"))

    @exclusive_transaction
    def close(self, connection: Connection, act_id: str, recounted_late: bool) -> None:
        """Move a voting act to closed, which makes its votes final, and delete its reactions.

        A `recounted_late` flag that is already set, as by a restore, stays set.
        """
        is_late = acts.c.recounted_late | recounted_late
        statement = update(acts).filter_by(id=act_id, state="voting")
        statement = statement.values(state="closed", recounted_late=is_late, result_owed=True)
        act = connection.execute(statement.returning(acts.c.kind, acts.c.opening_key)).first()
        connection.execute(delete(reactions).filter_by(act_id=act_id))
        connection.execute(delete(forgotten_users).filter_by(act_id=act_id))
        if act and act.kind == "blind":
            _delete_repeat_votes(connection, act_id, act.opening_key)

    @write_transaction
    def mark_announced(self, connection: Connection, act_id: str) -> None:
        connection.execute(update(acts).filter_by(id=act_id).values(result_owed=False))


def _delete_repeat_votes(connection: Connection, act_id: str, opening_key: str) -> None:
    """Delete the votes of users who have voted on `opening_key` in another act, since they are not blind.

    Of two blind ballots that are open at the same time, the first to close keeps the vote.
    """
    is_revealed = (acts.c.state == "closed") | (acts.c.kind == "open")
    other_acts = select(acts.c.id).where(acts.c.opening_key == opening_key, acts.c.id != act_id, is_revealed)
    other_votes = votes.alias()
    repeat_voters = select(other_votes.c.user_id).where(other_votes.c.act_id.in_(other_acts))
    connection.execute(delete(votes).where(votes.c.act_id == act_id, votes.c.user_id.in_(repeat_voters)))
