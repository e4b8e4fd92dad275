//! Tables of subscriptions and of events.
