"""Chooses the memories for a pack, and writes it."""
