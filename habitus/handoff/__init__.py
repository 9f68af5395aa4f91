"""The handoff: what the next agent needs to carry on a conversation's work."""
