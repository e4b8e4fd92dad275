//! From spans to loads and advice, after Choi and Kim's monitor for CORBA applications.
//!
//! **[`Spans`] → [`Recording`] → [`Deployment`] → [`Assessment`]**
//!
//! A recording resolves each trace into replies and requests, and tallies them by time. Any stretch
//! of it can be measured as a deployment, which can also be drawn by hand. Loads, advice and the
//! plan of moves read only the deployment.

mod advice;
mod check;
mod deployment;
mod doubts;
mod live;
mod measure;
mod model;
mod plan;
mod profile;
mod recording;
mod revise;
mod score;
mod span;
mod tally;
mod timeline;
mod trace;

pub use advice::{Advice, Assessment, Change, Move, MoveKind, Remedy};
pub use deployment::{
    Arrows, Call, Deployment, Link, Node, Object, Operation, Scoring, Traced, Weights,
};
pub use live::Retention;
pub use model::{Modelled, NoModel};
pub use plan::{Plan, Step};
pub use recording::Recording;
pub use score::{CopyLoad, LinkLoad, Loads, NodeLoad, Usage};
pub use span::{Kind, Nanos, Owner, Span, Spans, Symbol};
pub use tally::Census;
pub use timeline::Timeline;
