"""Finds the statements in one message."""
