"""Turns a conversation's events into a contract. It runs no model and does no I/O."""
