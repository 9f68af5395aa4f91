"""The MCP server. Each group of tools is a module with a `register`, listed in `server.GROUPS`."""
