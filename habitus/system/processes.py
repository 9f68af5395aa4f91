"""What every process that habitus starts has in common."""

import subprocess

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""As `creationflags`: on Windows, a child of the daemon would otherwise open a console."""
