"""Table definitions. Times are Unix seconds. IDs are random strings, so rows copy between databases."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

servers = Table(
    "servers",
    metadata,
    Column("guild_id", BigInteger, primary_key=True, autoincrement=False),
    Column("salt", Text, nullable=False),  # The hash key for this guild's voter pseudonyms.
    Column("alert_channel_id", BigInteger),
    Column("cooldown_seconds", Double),
    Column("removed_at", Double),  # When the guild was found to have removed both bots.
)

rules = Table(
    "rules",
    metadata,
    Column("guild_id", BigInteger, primary_key=True),
    Column("kind", Text, primary_key=True),  # channel, mature, word, line or user
    Column("value", Text, primary_key=True),
)

schedules = Table(
    "schedules",
    metadata,
    Column("guild_id", BigInteger, primary_key=True, autoincrement=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("clock", Text, nullable=False),  # 20:00:00
    Column("zone", Text, nullable=False),
    Column("days", Text, nullable=False),  # mon,wed
    Column("changed_at", Double, nullable=False),
)

shows = Table(
    "shows",
    metadata,
    Column("id", Text, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("local_date", Text),  # Null for a show that was started manually.
    Column("state", Text, nullable=False),  # running, finished, stopped, skipped or failed
    Column("step", Integer, nullable=False),  # The last step that started, or 99 for the results.
    Column("note", Text),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("requester_id", BigInteger),  # The moderator who ran /show start.
    Column("results_message_id", BigInteger),
    UniqueConstraint("guild_id", "local_date", name="one_show_per_date"),
)

# An act is anything that ends in a ballot: an open scene, a blind round or a pun.
acts = Table(
    "acts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("show_id", Text, ForeignKey("shows.id")),
    Column("kind", Text, nullable=False),  # open, blind or pun
    Column("author", Text, nullable=False),  # human, an actor kind or a pun writer
    Column("state", Text, nullable=False),  # queued, playing, voting, closed or abandoned
    Column("length", Integer, nullable=False),
    Column("starter_id", BigInteger),  # The author of the starter or pun title.
    Column("opening_key", Text),  # The hash of a held-out opening.
    Column("source", Text),  # The opening's film or conversation, or a pun's original title.
    Column("food", Text),
    Column("note", Text),  # The pun writer's attribution or caveat.
    Column("duel_id", Text),
    Column("ballot_id", BigInteger),  # The ID of the message that users react to.
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("closes_at", Double),
    Column("recounted_late", Boolean, nullable=False, default=False),
    Column("result_owed", Boolean, nullable=False, default=False),  # Closed but not yet announced.
    Column("requester_id", BigInteger),  # The user who asked for the act.
    Column("source_message_id", BigInteger),  # The message that the starter was taken from.
    Column("suggestion", Text),  # A starter that the actors took as the topic, so that it is not a line.
    Column("tagline", Text),
    Index("acts_by_server", "guild_id", "created_at"),
    Index("acts_by_state", "state"),
    Index("acts_by_show", "show_id"),
    Index("acts_by_opening", "opening_key"),
    Index("acts_by_starter", "starter_id"),
    Index("acts_by_requester", "requester_id"),
)

lines = Table(
    "lines",
    metadata,
    Column("act_id", Text, ForeignKey("acts.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("actor", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("source", Text),
)

# Inserted before a message is sent, so that a retry or a restart reuses its nonce.
posts = Table(
    "posts",
    metadata,
    Column("nonce", Text, primary_key=True),
    Column("act_id", Text, ForeignKey("acts.id", ondelete="CASCADE"), nullable=False),
    Column("actor", Text, nullable=False),
    Column("message_id", BigInteger),
    Index("posts_by_act", "act_id"),
    Index("posts_by_message", "message_id"),
)

# The input from which `votes` is derived. Deleted when the ballot closes.
reactions = Table(
    "reactions",
    metadata,
    Column("act_id", Text, ForeignKey("acts.id", ondelete="CASCADE"), primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("emoji", Text, primary_key=True),
    Column("burst", Boolean, primary_key=True),
    Column("forgotten", Boolean, nullable=False, default=False),
)

# Users who may have had unstored reactions on an open ballot when they were forgotten. Deleted at the close.
forgotten_users = Table(
    "forgotten_users",
    metadata,
    Column("act_id", Text, ForeignKey("acts.id", ondelete="CASCADE"), primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("forgotten_at", Double, nullable=False),
)

votes = Table(
    "votes",
    metadata,
    Column("act_id", Text, ForeignKey("acts.id", ondelete="CASCADE"), primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("voter", Text, nullable=False),  # The pseudonym used in exports.
    Column("guess", Text),  # human, machine or null
    Column("boring", Boolean),
    Column("voted_at", Double, nullable=False),
    Index("votes_by_user", "user_id"),
)

used_openings = Table(
    "used_openings",
    metadata,
    Column("guild_id", BigInteger, primary_key=True),
    Column("opening_key", Text, primary_key=True),
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("guild_id", BigInteger, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("user_id", BigInteger, nullable=False),
    Column("opening", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("suggestions_by_server", "guild_id"),
)

duets = Table(
    "duets",
    metadata,
    Column("thread_id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False),
    Column("requester_id", BigInteger),
)

leases = Table(
    "leases",
    metadata,
    Column("shard_id", Integer, primary_key=True, autoincrement=False),
    Column("shard_count", Integer, nullable=False),
    Column("holder", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
