"""Connects and disconnects tools, and keeps their files supplied with the pack."""
