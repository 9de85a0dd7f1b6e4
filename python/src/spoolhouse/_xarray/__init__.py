"""Event cuts and whole sessions, as xarray's arrays."""
