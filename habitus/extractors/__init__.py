"""Turns typed messages into statements, and statements into memories. It does no I/O but to load its own data."""
