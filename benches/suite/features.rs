//! Each feature through the library, the command line and the window, from the file to the answer:
//! on a small input, on a usual one, and on one ten times that.

use std::{hint::black_box, path::Path, time::Instant};

use egui::{Event, Key, Modifiers};
use slackline::formats;
use slackline_base::progress::Progress;
use slackline_mining::{calibration::calibrate, logs};
use slackline_petri::answer::NetAnswer;
use slackline_pipeline::{ScheduleEffort, schedule};
use slackline_project::report::report_on;
use slackline_simulation::{queueing::Analysis, simulator::Settings, staffing::Search};
use slackline_subscriptions::{
    Broker,
    tables::{EventReader, SubscriptionTable},
};
use slackline_traces::load::{Assessment, MovePlan};
use slackline_workflow::answer::versions::RolloutAnswer;

use crate::{
    headless::{Window, milliseconds},
    inputs, process,
    support::{network, open_project, simulate},
};

struct Feature {
    /// `FILE` is the input, `TABLE` the table beside it, and `OUT.…` a file to write.
    command: &'static str,
    /// What the sizes count.
    unit: &'static str,
    sizes: [usize; 3],
    make: fn(&Path, usize),
    library: fn(&Path, &Progress),
    /// The commands that follow the opening of the file, up to the answer. A path is typed.
    asking: &'static [&'static str],
    /// The commands that then show the rest of it.
    browsing: &'static [&'static str],
}

const WORKFLOW: Feature = Feature {
    command: "simulate FILE",
    unit: "activities",
    sizes: [8, 30, 300],
    make: inputs::workflow,
    library: |path, _| drop(simulate(&open_project(path), &Settings::default()).unwrap()),
    asking: &[],
    browsing: &[],
};

const FEATURES: [Feature; 11] = [
    Feature {
        browsing: &["Figures", "Resources", "Show waiting time", "Play cases", "Table view"],
        ..WORKFLOW
    },
    Feature {
        command: "analyze FILE",
        library: |path, progress| {
            let network = network(&open_project(path));
            Analysis::of(&network).case_time(&network, progress).unwrap();
        },
        asking: &["Cancel background work"],
        ..WORKFLOW
    },
    Feature {
        command: "size FILE",
        sizes: [4, 12, 120],
        library: |path, progress| {
            Search::new(&network(&open_project(path)), 1, progress)
                .unwrap()
                .cheapest(drop)
                .unwrap();
        },
        asking: &["Find cheapest fix"],
        ..WORKFLOW
    },
    Feature {
        command: "report FILE -o OUT.html",
        sizes: [3, 8, 80],
        library: |path, progress| {
            let project = open_project(path);
            let report = report_on(&project, project.models().next().unwrap(), progress).unwrap();
            formats::write_report(&path.with_extension("html"), &report).unwrap();
        },
        asking: &["Export a report", "OUT.html"],
        ..WORKFLOW
    },
    Feature {
        command: "convert FILE OUT.pdf",
        library: |path, _| {
            let (project, to) = (open_project(path), path.with_extension("pdf"));
            let model = project.models().next().unwrap();
            formats::export(&to, &project, model, &Default::default()).unwrap();
        },
        asking: &["Cancel background work", "Export as PDF", "OUT.pdf"],
        ..WORKFLOW
    },
    Feature {
        command: "calibrate FILE TABLE -o OUT.ron",
        unit: "rows",
        sizes: [1000, 100_000, 1_000_000],
        make: inputs::logged,
        library: |path, _| {
            let (project, log) =
                (open_project(path), logs::read(&path.with_extension("csv"), &Default::default()));
            calibrate(&project, &project.workflows[0], &log.unwrap()).unwrap();
        },
        asking: &["Calibrate to an event log", "TABLE"],
        ..WORKFLOW
    },
    Feature {
        command: "rollout FILE",
        sizes: [8, 30, 300],
        make: inputs::versioned,
        library: |path, progress| {
            let project = open_project(path);
            let (workspace, workflow) = (project.workspace(), &project.workflows[0]);
            RolloutAnswer::of(workspace, &project.repository, workflow, None, 1, progress, |_| {})
                .unwrap();
        },
        asking: &["Rollout"],
        browsing: &["Versions"],
        ..WORKFLOW
    },
    Feature {
        command: "check FILE",
        unit: "machines",
        sizes: [3, 8, 80],
        make: inputs::net,
        library: |path, progress| {
            drop(NetAnswer::of(&open_project(path).nets[0], Default::default(), progress, |_| {}))
        },
        asking: &[],
        browsing: &[
            "Transitions",
            "Invariants",
            "Select all",
            "Nudge down",
            "Token game",
            "Step forward",
        ],
    },
    Feature {
        command: "schedule FILE",
        unit: "jobs",
        sizes: [10, 300, 3000],
        make: inputs::pipeline,
        library: |path, progress| {
            drop(schedule(
                &open_project(path).pipelines[0].plan().unwrap(),
                &ScheduleEffort::default(),
                progress,
                drop,
            ))
        },
        asking: &[],
        browsing: &[
            "Jobs",
            "Resources",
            "Remedies",
            "Schedule",
            "Select all",
            "Nudge down",
            "Token game",
            "Step forward",
        ],
    },
    Feature {
        command: "match FILE TABLE --top 10",
        unit: "subscriptions",
        sizes: [100, 10_000, 100_000],
        make: inputs::subscriptions,
        library: |path, progress| {
            let SubscriptionTable { subscriptions, columns, .. } =
                formats::open_subscriptions(path, progress).unwrap();
            let broker = Broker::from_iter(&subscriptions);
            for event in EventReader::open(&path.with_extension("csv"), &columns, progress).unwrap()
            {
                black_box(broker.matches(&event.unwrap().1).take(10).count());
            }
        },
        asking: &[],
        browsing: &["Publish the event", "Move the event left", "Add subscription"],
    },
    Feature {
        command: "load FILE",
        unit: "spans",
        sizes: [1000, 100_000, 1_000_000],
        make: |path, spans| crate::load::write(path, spans as u64, true),
        library: |path, progress| {
            let deployment = &open_project(path).deployments[0];
            black_box((
                Assessment::of(deployment),
                deployment.plan(MovePlan::USUAL_MOVES, progress).unwrap(),
            ));
        },
        asking: &[],
        browsing: &["Over time", "Operations", "Try the plan", "Undo", "Model this"],
    },
];

fn timed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    milliseconds(started.elapsed())
}

/// The best of as many runs as fit in about a third of a second, or of one.
fn best(mut once: impl FnMut() -> f64) -> f64 {
    let first = once();
    (0..(300.0 / first).min(10.0) as u32).fold(first, |best, _| best.min(once()))
}

impl Feature {
    /// The time until all work has ended, and the slowest frame after the first, with its cause.
    fn in_window(
        &self,
        file: &Path,
        path_for: impl Fn(&str) -> Option<String>,
    ) -> (f64, (f64, &str)) {
        let (started, mut window) = (Instant::now(), Window::open(file));
        let mut slowest = (0.0, "");
        let mut note =
            |cause, frame: f64| slowest = if frame > slowest.0 { (frame, cause) } else { slowest };
        for &step in self.asking {
            match path_for(step) {
                Some(path) => {
                    window.frame(vec![Event::Text(path)]);
                    note(step, window.key(Modifiers::NONE, Key::Enter));
                }
                None => note(step, window.command(step)),
            }
        }
        note("the answer", window.settle());
        let answered = milliseconds(started.elapsed());
        for &step in self.browsing {
            note(step, window.command(step).max(window.settle()));
        }
        (answered, slowest)
    }

    fn measure(&self, size: usize) {
        let (folder, name) =
            (tempfile::tempdir().unwrap(), self.command.split(' ').next().unwrap());
        let file = folder.path().join(if self.unit == "spans" { "input.pb" } else { "input.ron" });
        (self.make)(&file, size);
        let path_for = |word: &str| {
            let path = match word {
                "FILE" => file.clone(),
                "TABLE" => file.with_extension("csv"),
                _ => folder.path().join(word.strip_prefix("OUT.").and(Some(word))?),
            };
            Some(path.to_str()?.to_owned())
        };
        let (window, (frame, cause)) = self.in_window(&file, path_for);
        let library = best(|| timed(|| (self.library)(&file, &Progress::default())));
        let words =
            Vec::from_iter(self.command.split(' ').map(|it| path_for(it).unwrap_or(it.to_owned())));
        let command =
            best(|| process::slackline(&Vec::from_iter(words.iter().map(|it| &**it))).wall * 1e3);
        println!(
            "| {name} | {size} {} | {library:.0} | {command:.0} | {window:.0} | {frame:.1}, {cause} |",
            self.unit
        );
    }
}

/// `SLACKLINE_FEATURES` may name the commands to run, between commas.
pub fn run() {
    let only = std::env::var("SLACKLINE_FEATURES").unwrap_or_default();
    println!("| Feature | Input | Library, ms | Command, ms | Window, ms | Slowest frame, ms |");
    println!("|---|---|---|---|---|---|");
    for feature in
        FEATURES.iter().filter(|it| only.split(',').any(|name| it.command.starts_with(name)))
    {
        feature.sizes.into_iter().for_each(|size| feature.measure(size));
    }
}
