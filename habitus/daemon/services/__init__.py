"""One module for each way that a system starts a program at login."""
