"""Reads the samples that a plan names. Nothing here needs Node or the index."""
