"""From tables and boundaries to counts by located area."""
