//! Watches to test with.

use slackline_subscriptions::Subscriptions;

pub fn watching(sentences: &[&str]) -> Subscriptions {
    let mut subscriptions = Subscriptions::default();
    sentences.iter().for_each(|it| drop(subscriptions.watches.add(it.parse().unwrap())));
    subscriptions
}
