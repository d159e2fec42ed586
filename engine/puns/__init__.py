"""Food puns on film titles."""
