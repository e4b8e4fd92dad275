//! The experiments of the papers, run afresh.

mod queues;
mod strategies;
mod subscriptions;

use slackline_base::progress::{Cancelled, Progress};
use slackline_project::Project;
use slackline_simulation::{
    network::Network,
    queueing::Analysis,
    simulator::{Outcome, Settings, simulate},
};
use slackline_view::{
    chart::{Axis, Scale},
    findings::Findings,
};

/// One experiment.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in a menu.
    pub title: &'static str,
    /// Runs it.
    pub run: fn(&Progress) -> Result<Findings, Cancelled>,
}

impl Experiment {
    /// Every experiment.
    pub const ALL: &[Self] = &[
        Self {
            name: "table-1",
            title: "Fewest servers: Table 1, corrected",
            run: queues::table_one,
        },
        Self {
            name: "servers-by-rate",
            title: "Servers against arrival rate",
            run: queues::servers_by_rate,
        },
        Self {
            name: "time-by-servers",
            title: "Mean time against servers",
            run: queues::time_by_servers,
        },
        Self {
            name: "loop",
            title: "A loop against its equivalent sequence",
            run: queues::loop_and_sequence,
        },
        Self {
            name: "strategies",
            title: "NDS, MNS, RNS and the cheapest fix",
            run: strategies::run,
        },
        Self { name: "subscriptions", title: "Searching subscriptions", run: subscriptions::run },
    ];
}

fn rate_axis() -> Axis {
    Axis::new("Arrival rate", Scale::Rate)
}

/// The network of a project's first workflow.
fn network_of(project: &Project) -> Option<Network> {
    project.lower(project.workflows.iter().next()?).network
}

/// The outcome of a simulation that takes some tenths of a second. None if a pool is overloaded.
fn simulated(network: &Network, progress: &Progress) -> Result<Option<Outcome>, Cancelled> {
    let analysis = Analysis::of(network);
    let settings = Settings::shared([(network, &analysis)], 2e7, 16, 1);
    if !analysis.is_stable() {
        return progress.check().map(|()| None);
    }
    let outcome = simulate(network, &analysis, &settings, &progress.unwatched(), drop);
    progress.check().map(|()| outcome.ok())
}
