//! From spans to loads and advice, after Choi and Kim's monitor for CORBA applications.
//!
//! **[`Spans`] → [`Recording`] → [`Deployment`] → [`Assessment`]**
//!
//! A recording resolves each trace into replies and requests, and tallies them by time. Any stretch
//! of it can be measured as a deployment, which can also be drawn by hand. Loads, advice and the
//! plan of moves read only the deployment.

mod advice;
mod call_tree;
mod check;
mod deployment;
mod doubts;
mod measure;
mod model;
mod moves;
mod plan;
mod recording;
mod retention;
mod revise;
mod score;
mod span;
mod sums;
mod timeline;
mod trace;

pub use advice::{Assessment, LoadAdvice, Remedy};
pub use deployment::{
    Arrows, Call, Deployment, HostIndex, HostLink, HostNode, Object, ObjectIndex, Operation,
    Scoring, Traced, Weights,
};
pub use model::{Modelled, NoModel};
pub use moves::{LoadChange, MoveKind, ObjectMove};
pub use plan::{MovePlan, PlannedMove};
pub use recording::Recording;
pub use retention::Retention;
pub use score::{CopyLoad, LinkLoad, Loads, NodeLoad, Workload};
pub use span::{Nanos, Spans};
pub(crate) use span::{Owner, SpanKind, Symbol, TraceSpan};
pub use sums::SpanCensus;
pub use timeline::Timeline;
