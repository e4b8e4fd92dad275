//! Matches events to subscriptions, and results to watches. This crate never works out a result
//! itself, and knows nothing of models or the window.
//!
//! A filter asks for a condition on each of some attributes, and an event gives a value for
//! each. Matches always come most specific first, and the earlier on a tie.

mod broker;
mod columns;
mod coverage;
pub mod edit;
mod matcher;
mod sentence;
mod skip_list;
mod subscription;
pub mod tables;
mod watch;

pub use broker::Broker;
pub use columns::AttributeColumn;
pub use coverage::Coverage;
pub use matcher::Matcher;
pub use skip_list::{Handle, IntervalSkipList};
pub use subscription::{Subscription, Subscriptions};
pub use watch::{Alert, Watch};
