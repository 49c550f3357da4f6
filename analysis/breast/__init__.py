"""The Wisconsin breast cancer model: a simulation of tumours, screening and deaths."""
