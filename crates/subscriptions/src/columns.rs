//! What a set of subscriptions asks of each attribute, taken together.

use indexmap::IndexMap;
use slackline_base::{
    conditions::{Condition, Unit, Value, Word},
    units::UnitError,
};

use super::Subscription;

/// One attribute, as subscriptions use it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttributeColumn {
    /// Its name.
    pub name: Word,
    /// The least and the greatest number that a condition names, if any does.
    pub extent: Option<[f64; 2]>,
    /// How those numbers are written.
    pub unit: Unit,
    /// Whether a condition asks for text.
    pub has_text: bool,
}

impl AttributeColumn {
    /// The columns of some subscriptions, in the order in which they first appear.
    pub fn all<'a>(subscriptions: impl IntoIterator<Item = &'a Subscription>) -> Vec<Self> {
        let mut columns = IndexMap::<&Word, Self, foldhash::fast::RandomState>::default();
        for (name, condition) in subscriptions.into_iter().flat_map(|it| it.when.iter()) {
            columns.entry(name).or_insert_with(|| Self::named(name.clone())).take_in(condition);
        }
        columns.into_values().collect()
    }

    /// An attribute that no condition asks about yet.
    pub(crate) fn named(name: Word) -> Self {
        Self { name, ..Self::default() }
    }

    /// Adds what one more condition asks.
    pub(crate) fn take_in(&mut self, condition: &Condition) {
        self.has_text |= matches!(condition, Condition::Is(Value::Text(_)));
        let Some(range) = condition.range() else { return };
        if self.unit == Unit::Plain {
            self.unit = range.unit();
        }
        for end in range.ends().into_iter().filter(|end| end.is_finite()) {
            let [least, greatest] = self.extent.unwrap_or([end; 2]);
            self.extent = Some([least.min(end), greatest.max(end)]);
        }
    }

    /// Reads an event's value. Where only numbers are asked for, text is a mistake.
    pub fn value(&self, text: &str) -> Result<Value, UnitError> {
        if self.extent.is_some() && !self.has_text {
            Unit::read(text).map(|(number, unit)| Value::Number(number, unit))
        } else {
            Ok(text.into())
        }
    }
}
