"""What a shell command does. Standard library only."""
