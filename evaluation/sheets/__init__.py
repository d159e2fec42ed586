"""Offline blind judging: writing sheets and their key, and reading and scoring the answers."""
