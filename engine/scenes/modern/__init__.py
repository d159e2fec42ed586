"""The modern actor: retrieves lines for the whole scene, adapts them and ranks them."""
