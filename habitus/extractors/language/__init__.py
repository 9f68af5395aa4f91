"""Splits and reads sentences by rule, in each language."""
