//! Runs a pipeline's jobs for real.
