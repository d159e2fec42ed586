"""Loads dialogue corpora and splits them between the two actors."""
