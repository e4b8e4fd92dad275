//! `match`: the subscriptions that each event meets, printed as the events are read.

use std::{
    io::{ErrorKind, IsTerminal, Write},
    mem::ManuallyDrop,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use serde::Serialize;
use slackline_base::{conditions::Event, items::Id, progress::Progress};
use slackline_subscriptions::{
    Broker,
    tables::{EventReader, SubscriptionTable},
};

use super::{
    printout::{Failure, Printout, tell},
    waiting::with_progress,
};
use crate::formats::open_subscriptions;

/// The most events that are matched at a time, and the most ids that are then held.
const BATCH_EVENTS: usize = 4096;
const BATCH_IDS: usize = 1 << 22;

#[derive(Debug, clap::Args)]
pub struct MatchCommand {
    /// A table with an id and a condition for each attribute, such as 20..25, or a project
    subscriptions: PathBuf,
    /// A table with the same columns and one value a cell, or - for standard input
    events: PathBuf,
    /// List only the N most specific matches of each event [default: all]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Also count all the subscribers that receive each event
    #[arg(long)]
    count: bool,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize)]
struct Matched<'a> {
    id: &'a Id,
    matches: Vec<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subscribers: Option<usize>,
}

impl MatchCommand {
    /// It prints for itself, so the printout is empty.
    pub fn run(self) -> Result<Printout, Failure> {
        let work = |progress: &Progress| {
            let streamed = self.stream(progress);
            progress.check().map_err(|_| Failure::interrupted()).and(streamed)
        };
        // On a terminal the lines show the progress, and a bar would run through them.
        if std::io::stdout().is_terminal() {
            work(&Progress::default())?;
        } else {
            with_progress("Matching", work)?;
        }
        Ok(Printout::default())
    }

    fn stream(&self, progress: &Progress) -> Result<(), Failure> {
        let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
        progress.set_total(size(&self.subscriptions) + size(&self.events));
        let SubscriptionTable { subscriptions, columns, notes } =
            open_subscriptions(&self.subscriptions, progress)?;
        let mut events = EventReader::open(&self.events, &columns, progress)?;
        warn(&self.subscriptions, notes);
        let most_ids = self.top().min(subscriptions.len()).max(1);
        let batch_size = (BATCH_IDS / most_ids).clamp(1, BATCH_EVENTS);
        // The program is about to end, so freeing millions of subscriptions would only waste time.
        let broker = ManuallyDrop::new(Broker::from_iter(subscriptions.leak().iter()));

        let [opening, between, closing] =
            if self.json { ["{\"events\": [", ",", "\n]}\n"] } else { [""; 3] };
        // Nothing is printed until a batch is whole, so a short table with a fault prints only that.
        let (mut text, mut separator) = (opening.to_owned(), "");
        while progress.check().is_ok() {
            let batch: Vec<(Id, Event)> =
                events.by_ref().take(batch_size).collect::<Result<_, _>>()?;
            let render = |event| self.matched(&broker, event).render(self.json);
            for entry in batch.par_iter().map(render).collect::<Vec<_>>() {
                text.extend([std::mem::replace(&mut separator, between), &entry]);
            }
            let is_last = batch.len() < batch_size;
            if is_last {
                text += closing;
            }
            if !print(&std::mem::take(&mut text))? || is_last {
                break;
            }
        }
        warn(&self.events, events.notes());
        Ok(())
    }

    fn top(&self) -> usize {
        self.top.map_or(usize::MAX, NonZeroUsize::get)
    }

    fn matched<'a>(&self, broker: &'a Broker, (id, event): &'a (Id, Event)) -> Matched<'a> {
        let mut subscribers = 0;
        let matches = if self.count {
            broker.publish(event, self.top(), |_| subscribers += 1)
        } else {
            broker.matches(event).take(self.top()).collect()
        };
        Matched { id, matches, subscribers: self.count.then_some(subscribers) }
    }
}

impl Matched<'_> {
    fn render(&self, json: bool) -> String {
        if json {
            return format!("\n  {}", serde_json::to_string(self).unwrap_or_default());
        }
        let ids: Vec<&str> = self.matches.iter().map(|id| id.as_str()).collect();
        let ids = if ids.is_empty() { "no match".to_owned() } else { ids.join(", ") };
        let count = self.subscribers.map(|count| format!(" ({count} in all)")).unwrap_or_default();
        let mut printout = Printout::default();
        printout.line(format_args!("{}: {ids}{count}", self.id));
        printout.render(false)
    }
}

/// Returns whether the output is still being read. It is no failure if a reader such as `head` stops.
fn print(text: &str) -> Result<bool, Failure> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::input(error)),
        written => Ok(written.is_ok()),
    }
}

fn warn(file: &Path, notes: Vec<String>) {
    notes.iter().for_each(|note| tell("warning", format_args!("{}: {note}", file.display())));
}
