"""One reader per file format. Each takes a line stream, a default source name and a FileReport."""
