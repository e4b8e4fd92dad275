//! Runs the program, and measures the whole process.

use std::{
    io::Seek,
    process::{Command, Stdio},
    time::Instant,
};

use wait4::Wait4;

use crate::support::program::PROGRAM;

pub struct Run {
    pub answer: serde_json::Value,
    pub wall: f64,
    pub megabytes: f64,
    cpu: f64,
}

impl Run {
    pub fn executions_per_second(&self) -> f64 {
        self.answer["executions"].as_f64().unwrap() / self.cpu
    }
}

pub fn slackline(arguments: &[&str]) -> Run {
    let (mut answer, started) = (tempfile::tempfile().unwrap(), Instant::now());
    let mut command = Command::new(PROGRAM);
    command.args(arguments).arg("--json").stdout(answer.try_clone().unwrap()).stderr(Stdio::null());
    let usage = command.spawn().unwrap().wait4().unwrap().rusage;
    let (wall, cpu) = (started.elapsed().as_secs_f64(), (usage.utime + usage.stime).as_secs_f64());
    answer.rewind().unwrap();
    Run {
        answer: serde_json::from_reader(answer).unwrap(),
        wall,
        megabytes: usage.maxrss as f64 / 1e6,
        cpu,
    }
}
