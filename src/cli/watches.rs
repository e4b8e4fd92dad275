//! The arguments that check a command's result against the project's watches.

use serde_json::{Value, json};
use slackline_base::reading::Reading;
use slackline_subscriptions::{Alert, Subscriptions, Watch};

use super::printout::{Printout, tell};

#[derive(Debug, clap::Args)]
pub struct Guard {
    /// One more watch, like "utilization of any pool above 85%" or "finish after 6 h"
    #[arg(long = "watch", value_name = "SENTENCE")]
    watches: Vec<Watch>,
    /// Exit with 1 if a watch fires
    #[arg(long)]
    fail_on_watch: bool,
}

impl Guard {
    /// The alerts of its own watches. Without any, no readings are asked for.
    pub fn alerts(&self, readings: impl FnOnce() -> Vec<Reading>) -> Vec<Alert> {
        if self.watches.is_empty() {
            return Vec::new();
        }
        self.added_to(Subscriptions::default()).alerts(readings())
    }

    fn added_to(&self, mut all: Subscriptions) -> Subscriptions {
        self.watches.iter().for_each(|watch| drop(all.watches.add(watch.clone())));
        all
    }

    /// Publishes a result's readings, and adds the alerts to its printout.
    pub fn judge(
        &self,
        mut printout: Printout,
        subscriptions: &Subscriptions,
        readings: impl IntoIterator<Item = Reading>,
    ) -> Printout {
        let (all, readings) = (self.added_to(subscriptions.clone()), Vec::from_iter(readings));
        // With no watch the command always passes, which the user should know.
        if self.fail_on_watch && all.watches.is_empty() {
            let warning = "There is no watch to fail on. Add one to the project, or with --watch.";
            tell("warning", warning);
        }
        let first_given = if self.fail_on_watch { 0 } else { subscriptions.watches.len() };
        let is_idle = |watch: &&Watch| !readings.iter().any(|reading| watch.looks_at(reading));
        for watch in all.watches.iter().skip(first_given).filter(is_idle) {
            tell("warning", format_args!("This result has no figure for the watch \"{watch}\"."));
        }
        let is_watched = all.watches.iter().any(|watch| !is_idle(&watch));
        if self.fail_on_watch && is_watched && printout.is_in_doubt() {
            tell("warning", "The watched figures are in doubt, so the watches cannot pass.");
            printout = printout.missed();
        }
        let alerts = all.alerts(readings);
        printout.set("alerts", alerts.iter().map(entry).collect());
        if alerts.is_empty() {
            return printout;
        }
        printout.table(alerts.iter().map(|alert| [format!("Alert: {alert}")]));
        if self.fail_on_watch { printout.missed() } else { printout }
    }
}

fn entry(Alert { watch, reading }: &Alert) -> Value {
    json!({
        "watch": watch.label(),
        "measure": reading.measure,
        "element": reading.name,
        "value": reading.value,
        "scenario": reading.scenario,
    })
}
