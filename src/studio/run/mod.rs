//! A real run of a pipeline, in its desk.
