"""The sentence model and the weights fitted on it."""
