"""Rebuilds the weights of the learned score: `python -m training CORPUS`."""
