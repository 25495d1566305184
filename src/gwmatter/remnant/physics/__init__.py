"""Binaries, stars and the classes of remnant."""
