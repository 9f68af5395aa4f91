"""The one process per store that loads the model and opens Chroma, and the way to reach it."""
