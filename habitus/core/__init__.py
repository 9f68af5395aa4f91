"""What habitus does, behind the one facade that every interface uses."""
