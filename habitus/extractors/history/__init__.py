"""Builds memories from all the statements and verdicts."""
