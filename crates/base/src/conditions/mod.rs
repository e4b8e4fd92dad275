//! Conditions on attributes, as subscriptions, watches and variants state them.

mod attributes;
mod condition;
mod point;
mod specificity;
mod value;

pub use attributes::{Attributes, Event, Filter, MAX_ATTRIBUTES};
pub use condition::{Condition, ConditionError, Range};
pub use point::{Interval, Point, Vocabulary};
pub use specificity::Specificity;
pub use value::{Unit, Value, Word};
