"""Scenes and puns: synchronous, seeded, and unaware of Discord."""
