"""Reads logs into the journal."""
