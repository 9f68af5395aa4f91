"""Errors that a person can act on."""


class HabitusError(Exception):
    """Its message is one line that names the cause and the cure, and is shown without a traceback."""


class ModelUnavailableError(HabitusError):
    """The embedding model is not on this machine and could not be fetched."""
