"""The `yesand` command line."""
