"""Claude Cowork."""
