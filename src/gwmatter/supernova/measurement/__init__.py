"""What a detected signal says: its ridge, its star, its energy and its equation of state."""
