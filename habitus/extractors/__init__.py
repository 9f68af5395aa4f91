VERSION = "learned-3"
"""Raised whenever the rules or the weights change, so that `status` can offer `reextract`."""
