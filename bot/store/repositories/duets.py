"""The thread and requester of each duet. Its lines are not stored."""

from dataclasses import asdict

from sqlalchemy import Connection, insert, select

from bot.store.records import DuetRecord
from bot.store.repositories.base import Repository, read_transaction, write_transaction
from bot.store.schema import duets


class DuetRepository(Repository):
    @write_transaction
    def add(self, connection: Connection, duet: DuetRecord) -> None:
        connection.execute(insert(duets), asdict(duet))

    @read_transaction
    def get(self, connection: Connection, thread_id: int) -> DuetRecord | None:
        row = connection.execute(select(duets).filter_by(thread_id=thread_id)).first()
        return DuetRecord(**row._asdict()) if row else None
