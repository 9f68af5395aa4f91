"""One module for each tool. They are registered in the `habitus.targets` entry points."""
