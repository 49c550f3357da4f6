"""Kulldorff's spatial scan statistic, in three stages: prepare, search, report."""
