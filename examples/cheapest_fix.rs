//! Simulates a workflow, and finds its cheapest staffing if it misses its deadline.
//!
//! ```sh
//! cargo run --release --no-default-features --example cheapest_fix -- samples/help-desk.ron
//! ```

use std::{error::Error, path::PathBuf};

use slackline::{
    formats,
    progress::Progress,
    samples::Sample,
    simulation::{Settings, Verdict, simulate, survey},
    staffing::Search,
};

fn main() -> Result<(), Box<dyn Error>> {
    let project = match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(path) => formats::open(&path, None)?.project,
        None => Sample::HELP_DESK.project()?,
    };
    let workflow = project.workflows.iter().next().ok_or("the project has no workflow")?;
    let network = project.lower(workflow).into_result().map_err(|it| it[0].to_string())?;

    // Another thread may read this, or cancel the work through it.
    let (progress, settings) = (Progress::default(), Settings::default());
    let loads = survey(&network, &progress)?;
    if loads.is_stable() {
        let outcome = simulate(&network, &loads, &settings, &progress, drop)?;
        println!("A case takes {} on average.", outcome.mean.as_time());
        if outcome.verdict() == Some(Verdict::Met) {
            return Ok(());
        }
    }

    let proposal = Search::new(&network, settings.seed, &progress)?.cheapest(drop)?;
    for (pool, servers) in network.pools.iter().zip(&proposal.staffing.servers) {
        println!("{}: {} → {servers}", pool.label(), pool.servers);
    }
    Ok(())
}
