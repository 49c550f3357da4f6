"""Interface parts shared by the pages.

One page is mounted at a time, so these parts have fixed ids and register their
callbacks once.
"""
