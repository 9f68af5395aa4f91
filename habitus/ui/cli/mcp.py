"""`mcp`."""

from habitus.ui.mcp.server import serve


def mcp() -> None:
    """Run the MCP server on stdin and stdout. `habitus connect` registers it with a tool."""
    serve()
