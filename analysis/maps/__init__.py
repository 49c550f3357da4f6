"""Disease maps: rates, their uncertainty, smoothing and local statistics."""
