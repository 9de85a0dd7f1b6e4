"""The DASCore spool. Only `spool`, `patches` and `dascore_reader` import DASCore."""
