"""Rebuilds the fitted weights: `python -m training [CORPUS --mirror DIR]`."""
