"""What a log reader is, and finding the installed ones."""
