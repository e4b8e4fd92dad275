//! Results as readings for the watches, and what the watches say of them.
