"""Copies of a selection's samples, in formats that other programs read."""
