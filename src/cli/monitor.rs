//! `monitor`: receives traces and tells of alerts until it is stopped, then answers as `load` does.

use std::{
    collections::HashSet,
    net::SocketAddr,
    time::{Duration, Instant},
};

use slackline_base::{
    progress::Progress,
    units::{Seconds, count},
};
use slackline_project::Project;
use slackline_subscriptions::Alert;
use slackline_traces::{
    load::{Retention, Traced},
    receiver::{Receiver, ReceiverSettings, parse_address},
};

use super::{
    load::LoadOptions,
    printout::{Failure, Printout, tell},
    waiting::with_progress,
};

const POLL: Duration = Duration::from_millis(50);
/// How often the watches look at the loads. Each alert is told when it begins to fire.
const LOOK: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct MonitorCommand {
    /// Where to receive OTLP/HTTP. With port 0 the system picks one
    #[arg(long, value_name = "ADDRESS", default_value_t = ReceiverSettings::default().address, value_parser = parse_address)]
    listen: SocketAddr,
    /// How long to keep traces, up to 1 h [default: 15 min]
    #[arg(long, value_name = "TIME", value_parser = parse_retention)]
    keep: Option<Duration>,
    /// Stop after this long [default: at Ctrl+C]
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Seconds>,
    #[command(flatten)]
    options: LoadOptions,
}

fn parse_retention(text: &str) -> Result<Duration, String> {
    Retention::length(text.parse::<Seconds>().map_err(|error| error.to_string())?)
        .map_err(String::from)
}

impl MonitorCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let retention = self.keep.unwrap_or(Retention::USUAL);
        let settings =
            ReceiverSettings { address: self.listen, retention, ..ReceiverSettings::default() };
        let mut receiver = Receiver::start(settings).map_err(Failure::input)?;
        with_progress("Receiving", |progress| self.listen(&receiver, progress));
        receiver.stop();

        let (traffic, recording) = (receiver.traffic(), receiver.recording());
        let (census, mut notes) = (recording.census(), Vec::from_iter(traffic.refusals()));
        let older = traffic.spans.saturating_sub(census.spans - census.rejected);
        if older > 0 {
            let spans = count(older, "span");
            notes.push(format!("{spans} came earlier than traces are kept: left out. See --keep."));
        }
        let mut project = Project::default();
        let mut deployment = Traced { recording, range: None }.measure();
        (deployment.id, deployment.name) = (project.deployments.unused_id(), "Monitor".to_owned());
        self.options.answer(&mut project, None, deployment, notes)
    }

    fn listen(&self, receiver: &Receiver, progress: &Progress) {
        // Signals are caught from here on, so whoever waits for this line may send one.
        tell("listening", receiver.url());
        if let Some(caveat) = receiver.caveat() {
            tell("warning", caveat);
        }
        let (started, length) = (Instant::now(), self.length.unwrap_or(Seconds::MAX).0);
        progress.set_total((length / POLL.as_secs_f64()) as u64);
        let (mut firing, mut looked) = (HashSet::new(), started);
        while progress.check().is_ok() && started.elapsed().as_secs_f64() < length {
            std::thread::sleep(POLL);
            progress.advance(1);
            if looked.elapsed() >= LOOK {
                let traced = Traced { recording: receiver.recording(), range: None };
                let alerts = self.options.alerts(|| traced.measure());
                let about = |it: &Alert| (it.watch.id.clone(), it.reading.element.clone());
                let new = alerts.iter().filter(|it| !firing.contains(&about(it)));
                new.for_each(|alert| tell("alert", alert));
                (firing, looked) = (alerts.iter().map(about).collect(), Instant::now());
            }
        }
    }
}
