"""Add the time at which a guild was found to have removed both bots."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("servers", sa.Column("removed_at", sa.Double()))
