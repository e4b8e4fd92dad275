//! The tests of diagrams that need no model.

mod geometry;
mod routes;
