//! Diagrams, charts and tables as data, their layout, and their export as SVG, PNG, PDF and HTML.
//!
//! Nothing here knows a model or a window. Each subject describes its own picture in these terms.

pub mod chart;
pub mod diagram;
pub mod export;
pub mod findings;
pub mod image;
pub mod report;
pub mod svg;
