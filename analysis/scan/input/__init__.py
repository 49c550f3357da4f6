"""From the user's tables to the engine's arrays."""
