//! The script of a rollout.
