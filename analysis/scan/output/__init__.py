"""From a finished search to tables."""
