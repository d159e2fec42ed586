"""A fresh PostgreSQL database on the server named by YESAND_TEST_POSTGRES."""

import os
import uuid
from contextlib import asynccontextmanager

import asyncpg
from yarl import URL

POSTGRES_URL = os.environ.get("YESAND_TEST_POSTGRES")


async def execute_statement(statement):
    connection = await asyncpg.connect(POSTGRES_URL)
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


@asynccontextmanager
async def create_postgres_database():
    """Yield the postgres:// URL of a new database, and drop it on exit."""
    name = f"yesand_test_{uuid.uuid4().hex}"
    await execute_statement(f"CREATE DATABASE {name}")
    try:
        yield str(URL(POSTGRES_URL).with_scheme("postgres").with_path(f"/{name}", keep_query=True))
    finally:
        await execute_statement(f"DROP DATABASE {name} WITH (FORCE)")
