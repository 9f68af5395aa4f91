"""Whether a line is borne out by the quotes that it cites."""


def flaw_in(text, quotes, embed):
    return None
