//! The desk for pipelines.

use egui::Context;

use super::{
    command::{Entry, entry},
    desk::Desk,
    scene::Scene,
};
use crate::{answer::Headline, items::Id, project::Edit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {}

impl Action {
    pub fn entry(self) -> Entry {
        entry("", &[])
    }
}

struct Empty;

pub fn desk(_: Id) -> Box<dyn Desk> {
    Box::new(Empty)
}

/// The edit that adds an empty one.
pub fn add(_id: Id, _name: String) -> Vec<Edit> {
    Vec::new()
}

impl Desk for Empty {
    fn follow(&mut self, _: &Context, _: &Scene) {}

    fn headline(&self, _: &Scene) -> Headline {
        Headline::default()
    }
}
