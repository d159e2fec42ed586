"""Fitting of the shipped weights."""
