"""The repository base class, and decorators that run a method in a transaction."""

from collections.abc import Callable, Coroutine
from typing import Any, Concatenate

from sqlalchemy import Connection

from bot.store.database import Database


class Repository:
    def __init__(self, database: Database) -> None:
        self.database = database


class TransactionDecorator:
    """Converts `method(self, connection, ...)` to a coroutine method that supplies `connection`."""

    def __init__(self, **options: bool) -> None:
        self._options = options

    def __call__[R: Repository, **P, T](
        self, method: Callable[Concatenate[R, Connection, P], T]
    ) -> Callable[Concatenate[R, P], Coroutine[Any, Any, T]]:
        async def wrapper(repository: R, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await repository.database.run_transaction(
                lambda connection: method(repository, connection, *args, **kwargs), **self._options
            )

        return wrapper


read_transaction = TransactionDecorator(write=False)
write_transaction = TransactionDecorator(write=True)
# For a read-modify-write that another process could run concurrently.
exclusive_transaction = TransactionDecorator(write=True, exclusive=True)
# For a deletion of text that users entered, which must also leave the files on disk.
erasing_transaction = TransactionDecorator(write=True, exclusive=True, erase=True)
