//! A real run, as tables.
