//! The commands of the subscriptions' page.

use egui::{Context, Key};
use slackline_base::{conditions::Filter, files::table, items::Items, units::count};
use slackline_subscriptions::{
    AttributeColumn, Subscription, Subscriptions, edit::SubscriptionEdit, tables::SubscriptionTable,
};
use slackline_view::chart::{Cell, Exhibit, Table};

use super::{EVENT, LIST, SubscriptionEditor, edit, event::Publication};
use crate::studio::{
    command::{Command, Entry, PLAIN, entry},
    fields,
    files::Purpose,
    frame::{FrameContext, Request},
    job::BackgroundJob,
    offers::Menu,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubscriptionAction {
    Add,
    Import,
    Export,
    Clear,
    Publish,
    /// Moves the event one step along the axis.
    Lower,
    Raise,
}

impl SubscriptionAction {
    pub fn entry(self) -> Entry {
        match self {
            Self::Add => entry("Add subscription", &[(PLAIN, Key::N)]),
            Self::Import => entry("Import subscriptions…", &[]),
            Self::Export => entry("Export subscriptions…", &[]),
            Self::Clear => entry("Delete all subscriptions", &[]),
            Self::Publish => entry("Publish the event", &[(PLAIN, Key::F5)]).while_typing(),
            Self::Lower => entry("Move the event left", &[(PLAIN, Key::OpenBracket)]),
            Self::Raise => entry("Move the event right", &[(PLAIN, Key::CloseBracket)]),
        }
    }
}

impl From<SubscriptionAction> for Command {
    fn from(action: SubscriptionAction) -> Self {
        Self::Subscription(action)
    }
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use SubscriptionAction::*;
    vec![
        (Menu::File, vec![Import.into(), Export.into()]),
        (Menu::Edit, vec![Command::Paste, Clear.into()]),
        (Menu::Insert, vec![Add.into()]),
        (Menu::Analyze, vec![Publish.into(), Lower.into(), Raise.into()]),
    ]
}

impl SubscriptionEditor {
    pub(super) fn carry_out(
        &mut self,
        action: SubscriptionAction,
        context: &Context,
        frame: &FrameContext,
    ) {
        let all = &frame.project.subscriptions.subscribers;
        use SubscriptionAction::*;
        match (action, self.index.latest()) {
            (Add, _) => {
                let new = Subscription { id: all.unused_id(), when: Filter::default() };
                self.list.reveal(new.id.clone());
                edit(frame, "Add subscription", SubscriptionEdit::Put(vec![new]));
                frame.run(Command::Tab(LIST));
                fields::focus_leading(context);
            }
            (Import, _) => {
                frame.ask(Request::Path(Purpose::Import(action.into(), &table::ENDINGS)))
            }
            (Export, _) => {
                frame.ask(Request::Export(Box::new(Exhibit::Table(as_table(all))), "csv"))
            }
            (Clear, _) => edit(frame, "Delete all subscriptions", SubscriptionEdit::Clear),
            (Publish, Some(index)) => {
                self.publication = Some(Publication::of(index, &self.trial));
                frame.run(Command::Tab(EVENT));
            }
            (Lower, Some(index)) => self.axis.nudge(-1.0, index, &mut self.trial),
            (Raise, Some(index)) => self.axis.nudge(1.0, index, &mut self.trial),
            (_, None) => {}
        }
    }

    pub(super) fn follow_import(&mut self, frame: &FrameContext) {
        let Some(news) = self.import.as_mut().and_then(BackgroundJob::poll) else { return };
        self.import = None;
        match news.flatten() {
            Ok(listing) => take_in(listing, frame),
            Err(message) => frame.ask(Request::Fail(message)),
        }
    }
}

pub fn take_in(
    SubscriptionTable { subscriptions, notes, .. }: SubscriptionTable,
    frame: &FrameContext,
) {
    let known = &frame.project.subscriptions.subscribers;
    let replaced = subscriptions.iter().filter(|it| known.contains(&it.id)).count();
    let added = count(subscriptions.len() - replaced, "subscription");
    // If the edit is refused, no confirmation may cover its message.
    let fits = known.len() + subscriptions.len() - replaced <= Subscriptions::MAX;
    edit(frame, "Import subscriptions", SubscriptionEdit::Put(subscriptions));
    if fits {
        frame.ask(Request::Confirm(format!("Added {added}, and replaced {replaced} by their ids")));
        frame.ask(Request::Notes(notes));
    }
}

/// The table that `match` and the import read.
fn as_table(all: &Items<Subscription>) -> Table {
    let columns = AttributeColumn::all(all.iter());
    let names = columns.iter().map(|column| column.name.to_string());
    let row = |Subscription { id, when }: &Subscription| {
        let cell = |it: &AttributeColumn| {
            when.get(&it.name).map_or(Cell::Empty, |it| it.to_string().into())
        };
        [id.as_str().into()].into_iter().chain(columns.iter().map(cell)).collect()
    };
    Table {
        title: "Subscriptions".to_owned(),
        headings: ["id".to_owned()].into_iter().chain(names).collect(),
        rows: all.iter().map(row).collect(),
    }
}
