"""Show rules, written against the chat protocols in `protocols`."""
