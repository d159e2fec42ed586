"""One module per group of commands. They import heavy modules inside functions, to keep --help fast."""
