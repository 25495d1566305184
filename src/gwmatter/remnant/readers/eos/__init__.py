"""Tables of neutron stars, one or a weighted set."""
