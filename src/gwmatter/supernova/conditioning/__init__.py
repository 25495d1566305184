"""From strain to likelihood maps."""
