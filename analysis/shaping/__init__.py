"""Shaping a table that has been read: wide to long, choosing rows, and adding them up."""
