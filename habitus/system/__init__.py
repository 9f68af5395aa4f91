"""The clock, files, folders, git and processes. Hooks import these, so they need only the standard library."""
