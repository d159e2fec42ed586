"""The show as people meet it: command line, Discord, show rules and storage."""
