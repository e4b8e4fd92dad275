//! Every benchmark. `cargo bench -- staffing load/files` runs those whose names begin so.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a benchmark that cannot run should stop"
)]

mod features;
mod headless;
mod inputs;
mod load;
mod matching;
mod nets;
mod process;
mod real;
#[cfg(unix)]
mod runner;
mod schedule;
mod simulate;
mod staffing;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;
mod versions;
mod window;

use std::process::{Command, ExitCode};

const BENCHMARKS: &[(&str, fn())] = &[
    ("features", features::run),
    ("simulate", simulate::run),
    ("real", real::run),
    ("staffing/formulas", staffing::formula_speed),
    ("staffing/search", staffing::search_speed),
    ("staffing/error", staffing::formula_error),
    ("staffing/savings", staffing::savings),
    ("nets", nets::run),
    ("schedule/j30", || schedule::psplib("j30")),
    ("schedule/j60", || schedule::psplib("j60")),
    ("schedule/j120", || schedule::psplib("j120")),
    ("schedule/cpsat", schedule::beside_cpsat),
    ("schedule/large", schedule::large),
    #[cfg(unix)]
    ("runner/overhead", runner::overhead),
    #[cfg(unix)]
    ("runner/load", runner::load),
    ("matching", matching::run),
    ("versions", versions::run),
    ("load/files", load::files),
    ("load/large", load::large),
    ("load/memory", load::live::memory),
    ("load/window", load::live::window),
    ("window/edit", window::edit),
    ("window/start", window::start),
];

fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_asked = |name: &str| asked.is_empty() || asked.iter().any(|it| name.starts_with(it));
    let chosen = Vec::from_iter(BENCHMARKS.iter().filter(|(name, _)| is_asked(name)));
    if let [(name, benchmark)] = chosen[..] {
        println!("\n## {name}\n");
        benchmark();
        return ExitCode::SUCCESS;
    }
    // Each gets a process, since a child's peak memory is never below its parent's.
    let passes = |name: &str| {
        Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success()
    };
    let failed = Vec::from_iter(chosen.iter().map(|it| it.0).filter(|name| !passes(name)));
    if chosen.is_empty() {
        eprintln!("The benchmarks are {:?}", Vec::from_iter(BENCHMARKS.iter().map(|it| it.0)));
    } else if !failed.is_empty() {
        eprintln!("These could not run: {failed:?}");
    }
    ExitCode::from(u8::from(chosen.is_empty() || !failed.is_empty()))
}
