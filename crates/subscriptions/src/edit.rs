//! Every way in which a project's subscriptions and watches can change.

use slackline_base::{conditions::MAX_ATTRIBUTES, edit::EditError, items::Id};

use crate::{Subscription, Subscriptions, Watch};

const TOO_MANY: &str = "A project holds at most 1,000,000 subscriptions. Match more from a table";
const TOO_WIDE: &str = "A subscription has at most 256 attributes";

/// One change to the subscriptions or watches.
#[derive(Clone, Debug, PartialEq)]
pub enum SubscriptionEdit {
    /// Replaces each subscription with the same id in its place, and adds the others at the end.
    Put(Vec<Subscription>),
    /// Gives the subscription with the first id the second.
    Rename(Id, Id),
    /// Removes a subscription.
    Remove(Id),
    /// Removes every subscription, but no watch.
    Clear,
    /// Adds a watch, or replaces the one with its id.
    PutWatch(Watch),
    /// Removes a watch.
    RemoveWatch(Id),
}

impl SubscriptionEdit {
    /// Watches read answers, and never change one.
    pub fn may_change_answer(&self) -> bool {
        false
    }

    /// Makes the change. After an error the subscriptions may be half changed.
    pub fn apply(self, subscriptions: &mut Subscriptions) -> Result<(), EditError> {
        let Subscriptions { watches, subscribers } = subscriptions;
        match self {
            Self::Put(subscriptions) => {
                for subscription in subscriptions {
                    require_id(&subscription.id)?;
                    if subscription.when.iter().len() > MAX_ATTRIBUTES {
                        return Err(EditError::Refused(TOO_WIDE));
                    }
                    subscribers.put(subscription);
                }
                if subscribers.len() > Subscriptions::MAX {
                    return Err(EditError::Refused(TOO_MANY));
                }
            }
            Self::Rename(old, new) => {
                require_id(&new)?;
                if !subscribers.contains(&old) {
                    return Err(EditError::Missing(old));
                } else if subscribers.contains(&new) {
                    return Err(EditError::Refused("Another subscription has that id"));
                }
                let renamed = |it: &Subscription| {
                    let id = if it.id == old { &new } else { &it.id };
                    Subscription { id: id.clone(), when: it.when.clone() }
                };
                *subscribers = subscribers.iter().map(renamed).collect();
            }
            Self::Remove(id) => subscribers.retain(|it| it.id != id),
            Self::Clear => *subscribers = Default::default(),
            Self::PutWatch(watch) => {
                require_id(&watch.id)?;
                watch.check().map_err(EditError::Refused)?;
                watches.put(watch);
            }
            Self::RemoveWatch(id) => watches.retain(|it| it.id != id),
        }
        Ok(())
    }
}

fn require_id(id: &Id) -> Result<(), EditError> {
    if id.as_str().is_empty() { Err(EditError::Refused("An id cannot be empty")) } else { Ok(()) }
}

/// Checks what was read from a file. An error names the faulty watch or limit, and the remedy.
pub fn check(subscriptions: &Subscriptions) -> Result<(), String> {
    let Subscriptions { watches, subscribers } = subscriptions;
    if subscribers.len() > Subscriptions::MAX {
        return Err(TOO_MANY.to_owned());
    }
    let check = |it: &Watch| it.check().map_err(|fault| format!("watch \"{}\": {fault}", it.id));
    watches.iter().try_for_each(check)
}
