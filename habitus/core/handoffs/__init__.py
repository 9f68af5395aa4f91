"""Handoffs: writing, reading and checking them, and moving them between machines."""

from habitus.core.handoffs.service import Handoffs, Reading, Summary, Written

__all__ = ["Handoffs", "Reading", "Summary", "Written"]
