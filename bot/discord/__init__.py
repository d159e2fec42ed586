"""The Discord front end: two clients, their commands and their event listeners."""
