"""The actors and their director."""
