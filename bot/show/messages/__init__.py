"""User-facing text and Markdown formatting."""
