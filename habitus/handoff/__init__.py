"""A conversation's events to a contract for the next agent. It runs no model and touches no file of the person's."""
