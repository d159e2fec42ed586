"""The ballot lifecycle: posting, counting, closing and announcing results."""
