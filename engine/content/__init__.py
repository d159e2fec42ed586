"""Content moderation: word lists, contact details and the harm classifier."""
