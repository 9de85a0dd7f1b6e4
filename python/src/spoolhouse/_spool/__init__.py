"""The DASCore spool."""
