"""The queue of starters for each guild's next show."""

from dataclasses import asdict

from sqlalchemy import Connection, delete, func, insert, select

from bot.store.records import Suggestion
from bot.store.repositories.base import (
    Repository,
    erasing_transaction,
    exclusive_transaction,
    read_transaction,
)
from bot.store.schema import acts, suggestions
from config.errors import YesandError
from config.limits import MAX_QUEUED_SUGGESTIONS


class SuggestionRepository(Repository):
    @exclusive_transaction
    def add(self, connection: Connection, suggestion: Suggestion, user_limit: int) -> int:
        """Queue `suggestion` and return the guild's queue length. Raise if a limit is reached."""
        queue = connection.execute(select(suggestions).filter_by(guild_id=suggestion.guild_id)).all()
        if sum(row.channel_id == suggestion.channel_id for row in queue) >= MAX_QUEUED_SUGGESTIONS:
            raise YesandError(
                f"The hat is full: a channel's queue holds at most {MAX_QUEUED_SUGGESTIONS} suggestions. "
                "Try again after the next show."
            )
        if sum(row.user_id == suggestion.user_id for row in queue) >= user_limit:
            raise YesandError(
                f"You already have {user_limit} in the hat, the most for one person. Save this one for later!"
            )
        connection.execute(insert(suggestions), asdict(suggestion))
        return len(queue) + 1

    @read_transaction
    def list_queued(self, connection: Connection, guild_id: int) -> list[Suggestion]:
        """Return the queue in round-robin order by user, starting with the least recently played user."""
        query = select(suggestions).filter_by(guild_id=guild_id).order_by(suggestions.c.created_at)
        queue = [Suggestion(**row._asdict()) for row in connection.execute(query)]
        history = select(acts.c.starter_id, func.max(acts.c.created_at)).filter_by(guild_id=guild_id)
        history = history.where(acts.c.show_id.is_not(None), acts.c.state != "abandoned").group_by(
            acts.c.starter_id
        )
        last_played_at = {row[0]: row[1] for row in connection.execute(history)}

        def get_sort_key(suggestion: Suggestion) -> tuple[int, float]:
            user_queue = [other for other in queue if other.user_id == suggestion.user_id]
            return user_queue.index(suggestion), last_played_at.get(suggestion.user_id, 0)

        return sorted(queue, key=get_sort_key)

    @erasing_transaction
    def remove(self, connection: Connection, guild_id: int, suggestion_id: str) -> bool:
        """Delete the suggestion. Return False if the guild has none with that ID."""
        statement = delete(suggestions).filter_by(guild_id=guild_id, id=suggestion_id)
        return connection.execute(statement).rowcount > 0
