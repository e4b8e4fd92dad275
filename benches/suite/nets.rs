//! The whole `check` process beside Spin's search alone, on the contest nets above 500,000 states.
//!
//! It needs Unix, Spin, gcc, Python and `SLACKLINE_CORPUS`.

use std::collections::HashMap;

use crate::{
    process,
    support::{corpus, peer},
};

/// Spin's places are bytes.
const SPIN_TOKENS: u64 = 255;

pub fn run() {
    let folder = corpus("pnml");
    let mut logs = Vec::new();
    println!("| Net | States | Slackline | Memory | Spin | Ratio |\n|---|---|---|---|---|---|");
    for row in csv::Reader::from_path(folder.join("expected.csv")).unwrap().deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        let (name, number) = (&row["file"], |column: &str| row[column].parse().unwrap_or(0u64));
        if number("states") <= 500_000 {
            continue;
        }
        let path = folder.join(name);
        let mut runs = [(); 3].map(|()| process::slackline(&["check", path.to_str().unwrap()]));
        runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let (ours, megabytes) = (&runs[1], runs.iter().map(|it| it.megabytes).fold(0.0, f64::max));
        for column in ["states", "edges", "deadlock"] {
            assert_eq!(ours.answer[column].to_string(), row[column], "{name}");
        }
        print!("| {name} | {} | {:.3} s | {megabytes:.0} MB |", row["states"], ours.wall);
        if number("max_tokens_in_place") > SPIN_TOKENS {
            println!(" – | – |");
            continue;
        }
        let spin = peer::python("spin_peer.py", [&path]);
        assert_eq!(spin["states"], ours.answer["states"], "{name}");
        let seconds = spin["wall_s"].as_f64().unwrap();
        println!(" {seconds:.2} s | {:.0} |", seconds / ours.wall);
        logs.push((seconds / ours.wall).ln());
    }
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    println!("\nGeometric mean over {} nets: {mean:.0} times as fast as Spin", logs.len());
}
