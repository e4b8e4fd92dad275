//! Events and filters: a value, or a condition, for each of some named attributes.

use std::{fmt, str::FromStr};

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Condition, ConditionError, Value, Word};

/// A `T` for each of some named attributes, in the order given. No name comes twice.
///
/// A file has it as a map, and one line of text as `age: 20..25; city: Busan`.
#[derive(Clone, Debug, PartialEq)]
pub struct Attributes<T>(Box<[(Word, T)]>);

/// What a publisher says.
pub type Event = Attributes<Value>;

/// What a subscriber asks for. An attribute that it does not name may be anything.
pub type Filter = Attributes<Condition>;

/// The most attributes that a file or a line of text may give.
pub const MAX_ATTRIBUTES: usize = 256;

impl<T> Attributes<T> {
    /// What it has for an attribute.
    pub fn get(&self, name: &Word) -> Option<&T> {
        self.iter().find(|(own, _)| *own == name).map(|(_, it)| it)
    }

    /// Each name, with what it has.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Word, &T)> + Clone {
        self.0.iter().map(|(name, it)| (name, it))
    }

    /// Whether it names no attribute.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets an attribute in its place, adds it at the end, or with `None` removes it.
    pub fn set(&mut self, name: impl Into<Word>, to: Option<T>) {
        let (name, mut pairs) = (name.into(), std::mem::take(&mut self.0).into_vec());
        let place = pairs.iter().position(|(own, _)| *own == name);
        let replaced = place.map_or(pairs.len()..pairs.len(), |place| place..place + 1);
        pairs.splice(replaced, to.map(|to| (name, to)));
        self.0 = pairs.into();
    }

    fn distinct(pairs: Vec<(Word, T)>) -> Result<Self, ConditionError> {
        if pairs.len() > MAX_ATTRIBUTES {
            return Err(ConditionError::TooMany);
        }
        let is_repeat = |&place: &usize| pairs[..place].iter().any(|it| it.0 == pairs[place].0);
        match (0..pairs.len()).find(is_repeat) {
            Some(place) => Err(ConditionError::Repeated(pairs[place].0.to_string())),
            None => Ok(Self(pairs.into())),
        }
    }

    fn read(
        text: &str,
        parse: impl Fn(&str) -> Result<T, ConditionError>,
    ) -> Result<Self, ConditionError> {
        let pair = |part: &str| match part.find([':', '=', '<', '>']).map(|at| part.split_at(at)) {
            Some((name, rest)) if !name.trim().is_empty() => {
                Ok((name.into(), parse(rest.strip_prefix([':', '=']).unwrap_or(rest))?))
            }
            _ => Err(ConditionError::Unnamed(part.trim().to_owned())),
        };
        let parts = text.split(';').filter(|part| !part.trim().is_empty());
        Self::distinct(parts.map(pair).collect::<Result<_, _>>()?)
    }
}

impl Filter {
    /// Whether an event meets every condition.
    #[inline]
    pub fn accepts(&self, event: &Event) -> bool {
        self.iter().all(|(name, condition)| condition.accepts(event.get(name)))
    }
}

impl<T> Default for Attributes<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

impl<N: Into<Word>, T> FromIterator<(N, T)> for Attributes<T> {
    /// If a name comes twice, the later value is kept.
    fn from_iter<I: IntoIterator<Item = (N, T)>>(given: I) -> Self {
        let mut pairs = smallvec::SmallVec::<[(Word, T); 8]>::new();
        for (name, it) in given {
            let name = name.into();
            pairs.retain(|(own, _)| *own != name);
            pairs.push((name, it));
        }
        Self(pairs.into_iter().collect())
    }
}

impl FromStr for Filter {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        Self::read(text, str::parse)
    }
}

impl FromStr for Event {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        Self::read(text, |value| Ok(value.into()))
    }
}

impl<T: fmt::Display> fmt::Display for Attributes<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.iter().map(|(name, it)| format!("{name}: {it}")).collect();
        f.pad(&parts.join("; "))
    }
}

impl<T: Serialize> Serialize for Attributes<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Attributes<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let map = IndexMap::<String, T>::deserialize(deserializer)?;
        let pairs = map.into_iter().map(|(name, it)| (name.into(), it)).collect();
        Self::distinct(pairs).map_err(de::Error::custom)
    }
}
