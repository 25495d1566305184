"""Detector strain in HDF5, frames or text."""
