"""The facade over all repositories."""

from bot.store.database import Database
from bot.store.repositories.acts import ActRepository
from bot.store.repositories.ballots import BallotRepository
from bot.store.repositories.duets import DuetRepository
from bot.store.repositories.guilds import GuildRepository
from bot.store.repositories.leases import LeaseRepository
from bot.store.repositories.shows import ShowRepository
from bot.store.repositories.suggestions import SuggestionRepository
from bot.store.repositories.users import UserRepository
from bot.store.repositories.votes import VoteRepository


class Store:
    def __init__(self, database: Database) -> None:
        self.acts = ActRepository(database)
        self.ballots = BallotRepository(database)
        self.votes = VoteRepository(database)
        self.guilds = GuildRepository(database)
        self.users = UserRepository(database)
        self.shows = ShowRepository(database)
        self.suggestions = SuggestionRepository(database)
        self.duets = DuetRepository(database)
        self.leases = LeaseRepository(database)
