//! Versions, variants and rollouts, in the desk of a workflow.
