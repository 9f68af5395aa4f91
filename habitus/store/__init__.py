"""The encrypted SQLite store, which is the truth, and the vector index derived from it."""
