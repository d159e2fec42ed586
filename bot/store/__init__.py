"""Persistence in SQLite or PostgreSQL. No other package contains SQL."""
