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
    import::Traces,
    load::Retention,
    receiver::{Receiver, Settings, parse_address},
};

use super::{
    load::Question,
    report::{Failure, Report, tell},
    waiting::with_progress,
};

const POLL: Duration = Duration::from_millis(50);
/// How often the watches look at the loads. Each alert is told when it begins to fire.
const LOOK: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct Monitor {
    /// Where to receive OTLP/HTTP. With port 0 the system picks one
    #[arg(long, value_name = "ADDRESS", default_value_t = Settings::default().address, value_parser = parse_address)]
    listen: SocketAddr,
    /// How long to keep traces, up to 1 h [default: 15 min]
    #[arg(long, value_name = "TIME", value_parser = parse_retention)]
    keep: Option<Duration>,
    /// Stop after this long [default: at Ctrl+C]
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Seconds>,
    #[command(flatten)]
    question: Question,
}

fn parse_retention(text: &str) -> Result<Duration, String> {
    Retention::length(text.parse::<Seconds>().map_err(|error| error.to_string())?)
        .map_err(String::from)
}

impl Monitor {
    pub fn run(self) -> Result<Report, Failure> {
        let usual = Settings::default();
        let settings = Settings {
            address: self.listen,
            retention: self.keep.unwrap_or(usual.retention),
            ..usual
        };
        let mut receiver = Receiver::start(settings).map_err(Failure::input)?;
        with_progress("Receiving", |progress| self.listen(&receiver, progress));
        receiver.stop();

        let (traffic, recording, mut notes) =
            (receiver.traffic(), receiver.recording(), Vec::new());
        let census = recording.census();
        if let Some(reason) = traffic.last_refusal {
            notes
                .push(format!("Refused {}. The last: {reason}", count(traffic.refused, "request")));
        }
        if let older @ 1.. = traffic.spans.saturating_sub(census.spans - census.rejected) {
            notes.push(format!(
                "{} came earlier than traces are kept: left out. See --keep.",
                count(older, "span")
            ));
        }
        let mut project = Project::default();
        let mut deployment = Traces { recording, notes: Vec::new() }.deployment("Monitor");
        deployment.id = project.deployments.unused_id();
        self.question.answer(&mut project, None, deployment, notes)
    }

    fn listen(&self, receiver: &Receiver, progress: &Progress) {
        // Signals are caught from here on, so whoever waits for this line may send one.
        tell("listening", receiver.url());
        receiver.caveat().into_iter().for_each(|caveat| tell("warning", caveat));
        let (started, length) = (Instant::now(), self.length.unwrap_or(Seconds::MAX).0);
        progress.set_total((length / POLL.as_secs_f64()) as u64);
        let (mut firing, mut looked) = (HashSet::new(), started);
        while progress.check().is_ok() && started.elapsed().as_secs_f64() < length {
            std::thread::sleep(POLL);
            progress.advance(1);
            if looked.elapsed() >= LOOK {
                let traces = || Traces { recording: receiver.recording(), notes: Vec::new() };
                let alerts = self.question.alerts(|| traces().deployment(""));
                let about = |it: &Alert| (it.watch.id.clone(), it.reading.element.clone());
                let new = alerts.iter().filter(|it| !firing.contains(&about(it)));
                new.for_each(|alert| tell("alert", alert));
                (firing, looked) = (alerts.iter().map(about).collect(), Instant::now());
            }
        }
    }
}
