"""How each tool is given the pack, the hooks and the MCP server."""
