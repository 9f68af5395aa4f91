"""Writes, stores, checks and receives handoffs."""
