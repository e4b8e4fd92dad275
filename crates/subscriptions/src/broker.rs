//! Delivery in both directions: events to subscribers, and subscriptions to publishers.

use foldhash::HashMap;
use slackline_base::{
    conditions::{Event, Vocabulary},
    items::Id,
};

use super::{Matcher, Subscription, matcher::FilterHandle};

/// Holds subscriptions, and matches events to them.
///
/// ```
/// use slackline_subscriptions::{Broker, Subscription};
///
/// let wants = |id: &str, when: &str| Subscription { id: id.into(), when: when.parse().unwrap() };
/// let broker = Broker::from_iter(&[wants("anyone", "age: 20..60"), wants("junior", "age: 20..25")]);
/// let mut told = 0;
/// let best = broker.publish(&"age: 25".parse().unwrap(), 1, |_subscriber| told += 1);
/// assert_eq!((best, told), (vec![&"junior".into()], 2));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Broker {
    vocabulary: Vocabulary,
    matcher: Matcher<Id>,
    handles: HashMap<Id, FilterHandle>,
}

impl<'a> FromIterator<&'a Subscription> for Broker {
    /// Loads in bulk. If two have the same id, the later one is kept.
    fn from_iter<I: IntoIterator<Item = &'a Subscription>>(subscriptions: I) -> Self {
        let filters: Vec<_> =
            subscriptions.into_iter().map(|it| (it.id.clone(), &it.when)).collect();
        let mut vocabulary = Vocabulary::default();
        let (matcher, handles) = Matcher::load(&filters, &mut vocabulary);
        let mut broker = Self { vocabulary, matcher, handles: HashMap::default() };
        broker.handles.reserve(handles.len());
        filters.into_iter().zip(handles).for_each(|((id, _), handle)| broker.keep(id, handle));
        broker
    }
}

impl Broker {
    /// Adds a subscription as the latest, in place of any with its id.
    pub fn subscribe(&mut self, Subscription { id, when }: &Subscription) {
        let handle = self.matcher.insert(id.clone(), when, &mut self.vocabulary);
        self.keep(id.clone(), handle);
    }

    fn keep(&mut self, id: Id, handle: FilterHandle) {
        if let Some(replaced) = self.handles.insert(id, handle) {
            self.matcher.remove(replaced);
        }
    }

    /// Removes a subscription. Returns whether it was there.
    pub fn unsubscribe(&mut self, id: &Id) -> bool {
        let Some(handle) = self.handles.remove(id) else { return false };
        self.matcher.remove(handle);
        true
    }

    /// The subscriptions that an event meets, most specific first, found as they are asked for.
    pub fn matches<'a>(&'a self, event: &Event) -> impl Iterator<Item = &'a Id> + use<'a> {
        self.matcher.owners(self.vocabulary.row(event))
    }

    /// Hands every subscriber that an event matches to `deliver`, and returns to the publisher the
    /// `top` most specific.
    pub fn publish<'a>(
        &'a self,
        event: &Event,
        top: usize,
        mut deliver: impl FnMut(&'a Id),
    ) -> Vec<&'a Id> {
        let mut matches = self.matches(event).inspect(|id| deliver(id));
        let best = matches.by_ref().take(top).collect();
        matches.for_each(drop);
        best
    }
}
