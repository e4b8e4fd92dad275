//! The command line: a thin shell that reads files, calls the engines and prints.

mod analyze;
mod calibrate;
mod check;
mod compare;
mod completions;
mod convert;
mod desktop;
mod doubts;
mod erlang;
mod experiment;
mod info;
mod load;
#[path = "match.rs"]
mod matching;
mod model;
mod monitor;
mod outputs;
mod printout;
mod replay;
mod report;
mod rollout;
mod run;
mod schedule;
mod simulate;
mod size;
mod source;
mod sweep;
mod waiting;
mod watches;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::printout::{Failure, Printout};

const EXAMPLES: &str = "Examples:
  slackline                                   Open the studio
  slackline simulate order.ron                Does it meet its deadline?
  slackline size order.ron                    What is the cheapest staffing that does?
  slackline schedule manifest.json            Does a dbt run fit its window?
  slackline load traces.pb.gz                 Which host carries the load?

Each command's --help has examples of its own.";

/// The end of a command's help.
macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  slackline ", $line),+) };
}

/// Will this workflow or pipeline meet its deadline? Without a command, opens the studio.
#[derive(Debug, Parser)]
#[command(name = "slackline", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<ProgramCommand>,
    /// A project to open in the studio, or any file that it imports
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

// Only the chosen command's arguments are built. Doc comments on their structs would replace these.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum ProgramCommand {
    /// Count what a file holds
    #[command(after_help = examples!("info model.bpmn"))]
    Info(info::InfoCommand),
    /// Write a file as .ron, .bpmn, .json (Prosimos), .pnml, .py (Airflow), .svg, .png or .pdf
    #[command(after_help = examples!("convert order.ron order.svg", "convert model.bpmn --params model.json model.ron", "convert jobs.csv dag.py"))]
    Convert(convert::ConvertCommand),
    /// Size or judge one M/M/c queue
    #[command(after_help = examples!("erlang --arrival-rate 20 --service-rate 5 --within 0.7s --share 90%"))]
    Erlang(erlang::ErlangCommand),
    /// Find loads, waits and the critical path by formula
    #[command(after_help = examples!("analyze model.bpmn --params model.json --deadline 2h"))]
    Analyze(analyze::AnalyzeCommand),
    /// Estimate case times, waits and loads by simulation
    #[command(after_help = examples!("simulate order.ron", "simulate order.ron --cases 10000 --seed 7 --json"))]
    Simulate(simulate::SimulateCommand),
    /// Find the cheapest servers that meet the deadline
    #[command(after_help = examples!("size order.ron --deadline 5s --share 90%", "size order.ron --lock Billing --explore -o staffing.html", "size order.ron --budget 26"))]
    Size(size::SizeCommand),
    /// Vary one parameter for a curve, or two for a heat map
    #[command(after_help = examples!("sweep order.ron --vary arrivals=4/s..9/s -o curve.svg", "sweep order.ron --vary arrivals --vary Billing=2..5"))]
    Sweep(sweep::SweepCommand),
    /// Set scenarios beside their model, on the same cases
    #[command(after_help = examples!("compare order.ron --with \"servers of Billing=3\""))]
    Compare(compare::CompareCommand),
    /// Write one HTML file with the diagram, the answer, plots and assumptions
    #[command(after_help = examples!("report order.ron -o order.html"))]
    Report(report::ReportCommand),
    /// Fit times, probabilities, pools and calendars to an event log
    #[command(after_help = examples!("calibrate model.bpmn log.csv -o model.ron"))]
    Calibrate(calibrate::CalibrateCommand),
    /// Find deadlocks and other faults in a net, workflow or pipeline
    #[command(after_help = examples!("check net.pnml", "check order.ron"))]
    Check(check::CheckCommand),
    /// List what keeps a verdict unknown, or mark it as checked
    #[command(after_help = examples!("doubts model.ron", "doubts model.ron --checked 1,3"))]
    Doubts(doubts::DoubtsCommand),
    /// Find a pipeline's shortest schedule within its resources
    #[command(after_help = examples!("schedule jobs.csv --capacity cpu=8 --time-limit 2s"))]
    Schedule(schedule::ScheduleCommand),
    /// Run a pipeline's jobs under admission control
    #[command(after_help = examples!("run jobs.csv --capacity cpu=8 --dry-run", "run party.ron --database postgresql://localhost/warehouse --resume"))]
    Run(run::RunCommand),
    /// Rank the subscriptions that match each event
    #[command(after_help = examples!("match subscriptions.csv events.csv --top 3"))]
    Match(matching::MatchCommand),
    /// Tell which version each read of a rollout script gets
    #[command(after_help = examples!("replay script.csv --protocol snapshot"))]
    Replay(replay::ReplayCommand),
    /// Simulate commits that happen while cases are running, under three policies
    #[command(after_help = examples!("rollout course.ron"))]
    Rollout(rollout::RolloutCommand),
    /// Find what carries the load in traces, and what to move
    #[command(after_help = examples!("load traces.jsonl.gz --as-published"))]
    Load(load::LoadCommand),
    /// Receive OTLP/HTTP traces, and report their loads when stopped
    #[command(after_help = examples!("monitor --listen 127.0.0.1:4318"))]
    Monitor(monitor::MonitorCommand),
    /// Run one of the papers' experiments
    #[command(after_help = examples!("experiment strategies -o strategies.html"))]
    Experiment(experiment::ExperimentCommand),
    /// Print a script that completes commands in a shell
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/slackline"))]
    Completions(completions::CompletionsCommand),
    /// Add the studio to a Linux desktop's launcher
    #[command(after_help = examples!("desktop ~/.local/share"))]
    Desktop(desktop::DesktopCommand),
}

impl ProgramCommand {
    fn takes_parameters(&self) -> bool {
        use ProgramCommand::*;
        matches!(
            self,
            Convert(_)
                | Analyze(_)
                | Simulate(_)
                | Size(_)
                | Sweep(_)
                | Compare(_)
                | Report(_)
                | Calibrate(_)
                | Check(_)
                | Doubts(_)
                | Rollout(_)
        )
    }
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let json = arguments.json;
    let printed = run(arguments, &matches).and_then(|printout| {
        match std::io::stdout().write_all(printout.render(json).as_bytes()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Failure::input(error))
            }
            _ => Ok(printout.exit_code()),
        }
    });
    printed.unwrap_or_else(|failure| {
        printout::tell("error", &failure.message);
        failure.code
    })
}

fn run(arguments: Arguments, matches: &ArgMatches) -> Result<Printout, Failure> {
    let Arguments { command, file, params, threads, .. } = arguments;
    if let Some((name, matches)) = matches.subcommand() {
        outputs::check(name, matches)?;
    }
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
    if params.is_some() && !command.takes_parameters() {
        printout::tell("note", "This command has no use for --params, and leaves it out.");
    }
    use ProgramCommand::*;
    match command {
        Info(info) => info.run(),
        Convert(convert) => convert.run(params),
        Doubts(doubts) => doubts.run(params),
        Erlang(erlang) => erlang.run(),
        Analyze(analyze) => analyze.run(params),
        Simulate(simulate) => simulate.run(params),
        Size(size) => size.run(params),
        Sweep(sweep) => sweep.run(params),
        Compare(compare) => compare.run(params),
        Report(report) => report.run(params),
        Calibrate(calibrate) => calibrate.run(params),
        Check(check) => check.run(params),
        Schedule(schedule) => schedule.run(),
        Run(run) => run.run(),
        Match(matching) => matching.run(),
        Replay(replay) => replay.run(),
        Rollout(rollout) => rollout.run(params),
        Load(load) => load.run(),
        Monitor(monitor) => monitor.run(),
        Experiment(experiment) => experiment.run(),
        Completions(completions) => Ok(completions.run()),
        Desktop(desktop) => desktop.run(),
    }
}

fn open_studio(file: Option<PathBuf>, params: Option<PathBuf>) -> Result<Printout, Failure> {
    // A file that cannot be opened is reported here, where whoever typed its name is looking.
    let opened = file
        .map(|file| crate::formats::open(&file, params.as_deref()).map(|opened| (file, opened)));
    let opened = opened.transpose()?;
    #[cfg(feature = "gui")]
    let result = crate::studio::run(opened);
    #[cfg(not(feature = "gui"))]
    let result = Err::<(), _>((opened, "this build has no window").1);
    result.map(|()| Printout::default()).map_err(|cause| {
        Failure::input(format_args!(
            "The studio cannot open: {cause}.\n\
             Commands such as analyze and simulate need no display. See slackline --help."
        ))
    })
}
