//! Ordered collections of things with ids, cheap to snapshot.
//!
//! A clone shares everything with its original, and a change copies only the list of pointers and
//! the one item. Undo and background work both rest on that.

use std::{borrow::Cow, fmt, sync::Arc};

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use unicode_normalization::UnicodeNormalization;

/// The stable name of an item. Renaming the item leaves it alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(Arc<str>);

impl Id {
    /// The id as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: AsRef<str>> From<T> for Id {
    fn from(text: T) -> Self {
        Self(text.as_ref().into())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Something that [`Items`] can hold.
pub trait Item: Clone {
    /// What people call one.
    const NOUN: &'static str;
    /// What comes before the number in a generated id.
    const PREFIX: &'static str = Self::NOUN;

    /// Its id.
    fn id(&self) -> &Id;

    /// Its id, to fill in where a file left it out.
    fn id_mut(&mut self) -> &mut Id;
}

/// Implements [`Item`] for a struct with an `id` field.
#[macro_export]
macro_rules! item {
    ($type:ty, $noun:literal $(, $prefix:literal)?) => {
        impl $crate::items::Item for $type {
            const NOUN: &'static str = $noun;
            $(const PREFIX: &'static str = $prefix;)?

            fn id(&self) -> &$crate::items::Id {
                &self.id
            }

            fn id_mut(&mut self) -> &mut $crate::items::Id {
                &mut self.id
            }
        }
    };
}

/// Gives a `label` method to structs with a `name` and an `id` field.
#[macro_export]
macro_rules! labelled {
    ($($type:ty),+) => {$(
        impl $type {
            /// Its name on one line, or its id if it has no name.
            pub fn label(&self) -> String {
                $crate::items::label(&self.name, &self.id)
            }
        }
    )+};
}

/// Lets the [`Items`] of a type be indexed by that type's own index.
#[macro_export]
macro_rules! indexed_by {
    ($type:ty, $index:ty) => {
        impl std::ops::Index<$index> for $crate::items::Items<$type> {
            type Output = $type;

            fn index(&self, position: $index) -> &$type {
                &self[position.index()]
            }
        }
    };
}

pub use {indexed_by, item, labelled};

/// Items in a stable order, found by id. In a file they are a list.
#[derive(Clone, Debug)]
pub struct Items<T> {
    by_id: Arc<IndexMap<Id, Arc<T>, foldhash::fast::RandomState>>,
    /// New ids have higher numbers, so that none is that of an item that was removed.
    last_number: u32,
}

/// The prefix and the number of an id such as `pool3`.
pub fn numbered(id: &str) -> Option<(&str, u32)> {
    let prefix = id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((prefix, id[prefix.len()..].parse().ok()?))
}

/// The number in an item's id, if the id has the form of a generated one. Otherwise 0.
fn number_of<T: Item>(item: &T) -> u32 {
    match numbered(item.id().as_str()) {
        Some((prefix, number)) if prefix == T::PREFIX => number,
        _ => 0,
    }
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self { by_id: Arc::default(), last_number: 0 }
    }
}

impl<T: Item> Items<T> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + DoubleEndedIterator + Clone {
        self.by_id.values().map(|item| &**item)
    }

    /// The one with this id.
    pub fn get(&self, id: &Id) -> Option<&T> {
        self.by_id.get(id).map(|item| &**item)
    }

    /// The one with this id, to change. Its id must stay.
    pub fn get_mut(&mut self, id: &Id) -> Option<&mut T> {
        Arc::make_mut(&mut self.by_id).get_mut(id).map(Arc::make_mut)
    }

    /// Whether one has this id.
    pub fn contains(&self, id: &Id) -> bool {
        self.by_id.contains_key(id)
    }

    /// Where in the order the one with this id stands.
    pub fn position(&self, id: &Id) -> Option<usize> {
        self.by_id.get_index_of(id)
    }

    /// Replaces the item with the same id in its place, or adds it at the end.
    pub fn put(&mut self, item: T) {
        self.last_number = self.last_number.max(number_of(&item));
        Arc::make_mut(&mut self.by_id).insert(item.id().clone(), Arc::new(item));
    }

    /// Adds an item under its own id if that is free, and else under a new one. Returns the id.
    pub fn add(&mut self, mut item: T) -> Id {
        if item.id().as_str().is_empty() || self.contains(item.id()) {
            *item.id_mut() = self.unused_id();
        }
        let id = item.id().clone();
        self.put(item);
        id
    }

    /// Adds a pasted item. It keeps its id unless that is taken, or was once generated here.
    pub fn add_copy(&mut self, mut item: T) -> Id {
        if (1..=self.last_number).contains(&number_of(&item)) {
            *item.id_mut() = self.unused_id();
        }
        self.add(item)
    }

    /// Removes the ones that `keep` rejects.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        Arc::make_mut(&mut self.by_id).retain(|_, item| keep(item));
    }

    /// Changes the ones that `pick` accepts. Their ids must stay.
    pub fn update(&mut self, mut pick: impl FnMut(&T) -> bool, mut change: impl FnMut(&mut T)) {
        for item in Arc::make_mut(&mut self.by_id).values_mut().filter(|item| pick(item)) {
            change(Arc::make_mut(item));
        }
    }

    /// All of them, to change. Their ids must stay.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        Arc::make_mut(&mut self.by_id).values_mut().map(Arc::make_mut)
    }

    /// An id that none of them has, or has had.
    pub fn unused_id(&self) -> Id {
        self.unused_ids().next().unwrap_or_default()
    }

    /// Any number of such ids.
    pub fn unused_ids(&self) -> impl Iterator<Item = Id> + '_ {
        (u64::from(self.last_number).max(self.len() as u64) + 1..)
            .map(|number| Id::from(format!("{}{number}", T::PREFIX)))
            .filter(|id| !self.contains(id))
    }

    /// The prefix of its generated ids, and the highest number that has been used with it.
    pub fn numbering(&mut self) -> (&'static str, &mut u32) {
        (T::PREFIX, &mut self.last_number)
    }
}

impl<T> std::ops::Index<usize> for Items<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.by_id[position]
    }
}

impl<T: PartialEq> PartialEq for Items<T> {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Arc<T>, &Arc<T>)| Arc::ptr_eq(a, b) || a == b;
        Arc::ptr_eq(&self.by_id, &other.by_id)
            || self.by_id.len() == other.by_id.len()
                && self.by_id.values().zip(other.by_id.values()).all(same)
    }
}

impl<T: Item> FromIterator<T> for Items<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let by_id: IndexMap<Id, Arc<T>, _> =
            items.into_iter().map(|item| (item.id().clone(), Arc::new(item))).collect();
        let last_number = by_id.values().map(|item| number_of(&**item)).max().unwrap_or(0);
        Self { by_id: Arc::new(by_id), last_number }
    }
}

impl<T: Item + Serialize> Serialize for Items<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, T: Item + Deserialize<'de>> Deserialize<'de> for Items<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut list = Vec::<T>::deserialize(deserializer)?;
        let mut taken = std::collections::HashSet::new();
        for id in list.iter().map(T::id).filter(|id| !id.as_str().is_empty()) {
            if !taken.insert(id.clone()) {
                let two = crate::units::count(2, T::NOUN).replacen('2', "two", 1);
                let message = format!("{two} have the id \"{id}\". Give each its own");
                return Err(de::Error::custom(message));
            }
        }
        let made_up = (1..).map(|number: u64| Id::from(format!("{}{number}", T::NOUN)));
        let unnamed = list.iter_mut().map(T::id_mut).filter(|id| id.as_str().is_empty());
        for (id, free) in unnamed.zip(made_up.filter(|id| !taken.contains(id))) {
            *id = free;
        }
        Ok(list.into_iter().collect())
    }
}

/// For serde: leaves defaults out of files.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A name on one line, or the id where there is no name.
pub fn label(name: &str, id: &Id) -> String {
    if name.trim().is_empty() { id.to_string() } else { spaced(name) }
}

/// Text with each letter and its accents as one character. macOS may write them apart.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// A [`composed`] name with one plain space between its words.
pub fn spaced(name: &str) -> String {
    composed(name).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A name as it is compared: the same in any letter case and with any white space.
pub fn folded(name: &str) -> String {
    spaced(name).to_lowercase()
}

/// Whether two names are the same once [`folded`].
pub fn alike(a: &str, b: &str) -> bool {
    folded(a) == folded(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Default)]
    struct Thing {
        id: Id,
    }

    item!(Thing, "thing");

    #[test]
    fn new_ids_never_run_out_while_older_items_make_way() {
        let mut things: Items<Thing> =
            (0..200).map(|number| Thing { id: format!("old{number}").into() }).collect();
        for _ in 0..200 {
            let (oldest, id) = (things[0].id.clone(), things.add(Thing::default()));
            things.retain(|it| it.id != oldest);
            assert!(id.as_str().starts_with("thing") && things.len() == 200, "{id}");
        }
    }
}
