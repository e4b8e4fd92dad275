//! The protocol against an independent checker, equivalence against brute force, and diffs.

mod checker;
mod diff;
mod equivalence;
mod protocol;
mod shape;
