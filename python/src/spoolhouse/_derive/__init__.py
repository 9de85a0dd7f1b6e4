"""Runs the function of a derived product. Node decides which windows are due, and commits them."""
