//! The desk for subscriptions.

use egui::Context;

use super::{
    command::{Entry, entry},
    desk::Desk,
    scene::Scene,
};
use crate::answer::Headline;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {}

impl Action {
    pub fn entry(self) -> Entry {
        entry("", &[])
    }
}

struct Empty;

pub fn desk() -> Box<dyn Desk> {
    Box::new(Empty)
}

impl Desk for Empty {
    fn follow(&mut self, _: &Context, _: &Scene) {}

    fn headline(&self, _: &Scene) -> Headline {
        Headline::default()
    }
}
