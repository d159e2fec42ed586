"""Statistics, judging sheets, metrics and reports. Input is plain rows, never SQL or Discord objects."""
