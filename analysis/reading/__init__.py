"""Readers: files to tables and boundaries."""
