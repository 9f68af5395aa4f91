"""habitus: one memory of who you are and how you work, shared by all your AI tools."""

__version__ = "0.1.0"
