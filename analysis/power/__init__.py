"""The power of the clustering tests on a given map."""
