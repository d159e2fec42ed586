"""Shallow parsing of openings, for matching routines and filling their slots."""
