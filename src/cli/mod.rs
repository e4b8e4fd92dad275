//! The command line: a thin shell that reads files, calls the engines and prints.

mod analyze;
mod calibrate;
mod check;
mod erlang;
mod experiment;
mod load;
mod matching;
mod monitor;
mod replay;
mod rollout;
mod run;
mod schedule;
mod source;

mod files;
mod model;
mod report;
mod share;
mod simulate;
mod size;
mod waiting;
mod watches;
mod what_if;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};

use self::report::{Failure, Report};

const EXAMPLES: &str = "Examples:
  slackline                                   Open the studio
  slackline simulate order.ron                Does it meet its deadline?
  slackline analyze model.bpmn --params model.json --json
  slackline calibrate model.bpmn log.csv -o model.ron
  slackline convert order.ron order.svg
  slackline erlang --arrival-rate 20 --service-rate 5 --within 0.7s --share 90%";

/// Will this workflow meet its deadline? Without a command, opens the studio.
#[derive(Debug, Parser)]
#[command(name = "slackline", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A project or BPMN file to open in the studio
    file: Option<PathBuf>,
    /// Prosimos parameters for a BPMN file
    #[arg(long, global = true, value_name = "P.json")]
    params: Option<PathBuf>,
    /// Print one JSON object, in seconds and fractions
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Count what a file holds
    Info(files::Info),
    /// Write a file as .ron, .bpmn, .json (Prosimos), .pnml, .py (Airflow), .svg, .png or .pdf
    Convert(files::Convert),
    /// Size or judge one M/M/c queue
    Erlang(erlang::Erlang),
    /// Find loads, waits and the critical path by formula
    Analyze(analyze::Analyze),
    /// Estimate case times, waits and loads by simulation
    Simulate(simulate::Simulate),
    /// Find the cheapest servers that meet the deadline
    Size(size::Size),
    /// Vary one parameter for a curve, or two for a heat map
    Sweep(what_if::Sweep),
    /// Set scenarios beside their model, on the same cases
    Compare(what_if::Compare),
    /// Write one HTML file with the diagram, the answer, plots and assumptions
    Report(share::Share),
    /// Fit times, probabilities, pools and calendars to an event log
    Calibrate(calibrate::Calibrate),
    /// Find deadlocks and other faults in a net, workflow or pipeline
    Check(check::Check),
    /// Find a pipeline's shortest schedule within its resources
    Schedule(schedule::Schedule),
    /// Run a pipeline's jobs under admission control
    Run(run::Run),
    /// Rank the subscriptions that match each event
    Match(matching::Match),
    /// Tell which version each read of a rollout script gets
    Replay(replay::Replay),
    /// Simulate commits that happen while cases are running, under three policies
    Rollout(rollout::Rollout),
    /// Find what carries the load in traces, and what to move
    Load(load::Load),
    /// Receive OTLP/HTTP traces, and report their loads when stopped
    Monitor(monitor::Monitor),
    /// Run one of the papers' experiments
    Experiment(experiment::Experiment),
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let json = arguments.json;
    let printed = run(arguments).and_then(|report| {
        match std::io::stdout().write_all(report.render(json).as_bytes()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Failure::input(error))
            }
            _ => Ok(report.exit_code()),
        }
    });
    printed.unwrap_or_else(|failure| {
        report::tell("error", &failure.message);
        failure.code
    })
}

fn run(Arguments { command, file, params, threads, .. }: Arguments) -> Result<Report, Failure> {
    if let Some(threads) = threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .map_err(Failure::input)?;
    }
    let Some(command) = command else { return open_studio(file, params) };
    if let Some(file) = file {
        return Err(Failure::input(format_args!("Put {} after the command.", file.display())));
    }
    let params = params.as_deref();
    match command {
        Command::Info(info) => info.run(),
        Command::Convert(convert) => convert.run(params),
        Command::Erlang(erlang) => erlang.run(),
        Command::Analyze(analyze) => analyze.run(params),
        Command::Simulate(simulate) => simulate.run(params),
        Command::Size(size) => size.run(params),
        Command::Sweep(sweep) => sweep.run(params),
        Command::Compare(compare) => compare.run(params),
        Command::Report(report) => report.run(params),
        Command::Calibrate(calibrate) => calibrate.run(params),
        Command::Check(check) => check.run(params),
        Command::Schedule(schedule) => schedule.run(params),
        Command::Run(run) => run.run(params),
        Command::Match(matching) => matching.run(params),
        Command::Replay(replay) => replay.run(params),
        Command::Rollout(rollout) => rollout.run(params),
        Command::Load(load) => load.run(params),
        Command::Monitor(monitor) => monitor.run(params),
        Command::Experiment(experiment) => experiment.run(params),
    }
}

fn open_studio(file: Option<PathBuf>, params: Option<PathBuf>) -> Result<Report, Failure> {
    // A file that cannot be opened is reported here, where whoever typed its name is looking.
    let opened = file
        .map(|file| crate::formats::open(&file, params.as_deref()).map(|opened| (file, opened)));
    let opened = opened.transpose()?;
    #[cfg(feature = "gui")]
    let result = crate::studio::run(opened);
    #[cfg(not(feature = "gui"))]
    let result = Err::<(), _>((opened, "this build has no window").1);
    result.map(|()| Report::default()).map_err(|cause| {
        Failure::input(format_args!(
            "The studio cannot open: {cause}.\n\
             Commands such as analyze and simulate need no display. See slackline --help."
        ))
    })
}
