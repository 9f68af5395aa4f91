"""The login service: watching, scheduling, and installing it."""
