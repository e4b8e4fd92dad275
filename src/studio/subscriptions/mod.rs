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

/// The alerts that watches have raised.
#[derive(Default)]
pub struct Inbox {}

impl Inbox {
    /// Takes a page's new readings, if it has any. Returns whether the marks have changed.
    pub fn follow(
        &mut self,
        _: &super::desk::Page,
        _: Option<Vec<crate::subscriptions::Reading>>,
        _: &Scene,
    ) -> bool {
        false
    }

    /// How many watches fire on a page now.
    pub fn firing(&self, _: &super::desk::Page) -> usize {
        0
    }

    pub fn mark(
        &self,
        _: &super::desk::Page,
        _: &crate::diagram::Diagram,
        _: &mut crate::diagram::Overlay,
    ) {
    }

    pub fn show(&mut self, _: &mut egui::Ui, _: &Scene) {}
}
