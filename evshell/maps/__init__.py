"""Belief maps: layers onto one grid, blocks of cells through the engine, GeoTIFFs out."""
