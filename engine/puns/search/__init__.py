"""The default writer: phonetic search for foods that resemble a span of the title."""
