"""Add requesters, suggestions, taglines, message IDs for removal, and markers for forgotten users."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("acts", sa.Column("requester_id", sa.BigInteger()))
    op.add_column("acts", sa.Column("source_message_id", sa.BigInteger()))
    op.add_column("acts", sa.Column("suggestion", sa.Text()))
    op.add_column("acts", sa.Column("tagline", sa.Text()))
    op.create_index("acts_by_requester", "acts", ["requester_id"])
    op.add_column("shows", sa.Column("requester_id", sa.BigInteger()))
    op.add_column("shows", sa.Column("results_message_id", sa.BigInteger()))
    op.create_table(
        "duets",
        sa.Column("thread_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("requester_id", sa.BigInteger()),
    )
    op.create_table(
        "forgotten_users",
        sa.Column("act_id", sa.Text(), sa.ForeignKey("acts.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), primary_key=True),
        sa.Column("forgotten_at", sa.Double(), nullable=False),
    )
