"""Conversations with branches for the Python API, and forking from any past conversation."""
