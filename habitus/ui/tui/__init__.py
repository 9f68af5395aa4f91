"""`habitus review`: see what habitus believes and why, and change it with one key."""
