"""One repository class per group of tables. Each public method is one transaction."""
