//! Workflows: the drawing and its edits, soundness, versions, and the
//! answer to whether the deadline is met.

pub mod answer;
pub mod diagram;
pub mod edit;
pub mod lower;
pub mod model;
pub mod soundness;
pub mod versions;

pub use model::{
    Activity, Alternative, AttributeLaw, Draw, DrawError, Endless, Flow, FlowKind, Kind, Node,
    Variant, Workflow, check_graph, odds, probabilities,
};
