"""Functions from a released scan result to sentences, figures and tables."""
