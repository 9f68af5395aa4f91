"""Says how two statements are related."""
