"""Calibrating any simulator, from the ranges of its parameters and a score for each run."""
