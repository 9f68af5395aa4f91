"""The keys of the store and of a group of machines."""
