"""Small operations on text, and removing secrets from it. Standard library only."""
