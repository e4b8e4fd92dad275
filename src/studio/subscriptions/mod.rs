//! The editor for subscriptions, and the watches that every page has.

mod actions;
mod axis;
mod event;
mod inbox;
mod list;
mod trial;
mod watches;

use std::path::PathBuf;

pub use actions::SubscriptionAction;
use egui::{Context, Pos2, Ui};
pub use inbox::Inbox;
use slackline_base::{items::Items, units::count};
use slackline_project::Edit;
use slackline_subscriptions::{Subscription, edit::SubscriptionEdit, tables::SubscriptionTable};
use slackline_view::findings::{Headline, Outlook};

use self::{
    axis::AxisView,
    event::Publication,
    list::SubscriptionList,
    trial::{SubscriptionIndex, TrialEvent},
};
use super::{
    command::Command,
    editor::{Editor, Tab, Work},
    frame::FrameContext,
    job::{Answering, BackgroundJob},
    menus,
    offers::Menu,
};
use crate::formats::open_subscriptions;

const EVENT: Tab = Tab::beside("Event");
const LIST: Tab = Tab::below("All subscriptions");

#[derive(Default)]
struct SubscriptionEditor {
    index: Answering<Items<Subscription>, SubscriptionIndex>,
    trial: TrialEvent,
    axis: AxisView,
    list: SubscriptionList,
    publication: Option<Publication>,
    import: Option<BackgroundJob<Result<SubscriptionTable, String>>>,
}

pub fn editor() -> Box<dyn Editor> {
    Box::<SubscriptionEditor>::default()
}

fn edit(frame: &FrameContext, label: &'static str, edit: SubscriptionEdit) {
    frame.change(label, vec![Edit::Subscription(edit)]);
}

impl Editor for SubscriptionEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        let subscribers = &frame.project.subscriptions.subscribers;
        self.index.follow(context, frame, subscribers.clone(), || {
            let subscribers = subscribers.clone();
            move |reporter| reporter.send(SubscriptionIndex::of(subscribers))
        });
        if let Some(index) = self.index.latest() {
            self.trial.follow(index, self.index.version);
        }
        self.follow_import(frame);
    }

    fn headline(&self, frame: &FrameContext) -> Headline {
        let all = &frame.project.subscriptions.subscribers;
        let best = self.trial.best().first().and_then(|id| all.get(id));
        let (matching, total) = (self.trial.matching(), count(all.len(), "subscription"));
        match best {
            _ if all.is_empty() => Headline::new(
                Outlook::Plain,
                "There are no subscriptions yet.",
                "A subscription asks for ranges or values. An event goes to each one that it meets.",
            ),
            _ if self.index.latest().is_none() => {
                Headline::new(Outlook::Waiting, format!("Indexing {total}."), "")
            }
            None => Headline::new(
                Outlook::Bad,
                format!("The event meets none of {total}."),
                self.trial.event.to_string(),
            ),
            Some(Subscription { id, when }) => Headline::new(
                Outlook::Good,
                format!("The event meets {matching} of {total}."),
                format!("The most specific is {id} ({}).", event::describe(when)),
            ),
        }
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        menus::button(ui, frame, SubscriptionAction::Publish);
    }

    fn work(&self) -> Option<Work> {
        let importing = self.import.as_ref().map(|job| job.progress().fraction());
        importing.map(|done| Work { label: "Importing", done }).or(self.index.work("Indexing"))
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        actions::commands()
    }

    fn is_enabled(&self, command: Command, frame: &FrameContext) -> bool {
        use SubscriptionAction::{Add, Import};
        matches!(command, Command::Paste | Command::Subscription(Add | Import))
            || !frame.project.subscriptions.subscribers.is_empty()
    }

    fn run(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        match command {
            Command::Subscription(action) => self.carry_out(action, context, frame),
            Command::Cancel => self.import = None,
            _ => {}
        }
    }

    fn take_path(&mut self, _import: Command, path: PathBuf, context: &Context, _: &FrameContext) {
        self.import = Some(BackgroundJob::once(context, move |progress| {
            progress.set_total(path.metadata().map_or(0, |file| file.len()));
            open_subscriptions(&path, progress).map_err(|error| error.to_string())
        }));
    }

    fn paste(&mut self, text: &str, _: Option<Pos2>, frame: &FrameContext) {
        match SubscriptionTable::read(text.as_bytes()) {
            Ok(listing) => actions::take_in(listing, frame),
            Err(fault) => frame.refuse(format!("The pasted table: {fault}")),
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        vec![EVENT, LIST, Tab::WATCHES]
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        let Some(index) = self.index.latest() else { return };
        match tab {
            EVENT => event::show(ui, frame, index, &mut self.trial, self.publication.as_ref()),
            _ => self.list.show(ui, frame, &index.columns, self.trial.delivered()),
        }
    }

    fn centre(&mut self, ui: &mut Ui, frame: &FrameContext) -> &'static str {
        match self.index.latest() {
            Some(index) if !index.subscribers.is_empty() => {
                self.axis.show(ui, frame, index, &mut self.trial)
            }
            Some(_) => welcome(ui, frame),
            None => "",
        }
    }
}

fn welcome(ui: &mut Ui, frame: &FrameContext) -> &'static str {
    ui.vertical_centered(|ui| {
        ui.add_space(0.3 * ui.available_height());
        ui.weak("Add a subscription, or import a table with an id column and a column for each attribute.");
        ui.weak("A cell is a range such as 20..25 or ..40000, one value, or empty for any.");
        menus::button(ui, frame, SubscriptionAction::Add);
        menus::button(ui, frame, SubscriptionAction::Import);
    });
    "A table that was copied from a spreadsheet can be pasted here"
}
