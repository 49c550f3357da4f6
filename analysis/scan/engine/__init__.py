"""Windows, scores and null maps. It knows arrays, and no table or setting."""
