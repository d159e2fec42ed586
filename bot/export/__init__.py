"""Vote exports and reports, for `/tally` and `yesand export`. The queries are in `bot.store`."""
