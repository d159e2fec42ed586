"""Settings, input limits, text decoding and the user-facing exception."""
