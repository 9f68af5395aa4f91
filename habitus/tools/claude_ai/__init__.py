"""Claude.ai."""
