"""One folder for each AI tool: reading its logs, connecting it, and answering its hooks."""
