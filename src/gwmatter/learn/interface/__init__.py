"""What the parts of a run promise each other."""
