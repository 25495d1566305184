"""Strain, noise curves, simulated waveforms and maps, as others save them."""
