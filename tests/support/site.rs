//! A folder with a project in it, and the program at work there.

#![allow(dead_code, reason = "the benchmark uses a part")]

use std::{
    fs,
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use slackline::formats;
use slackline_base::units::Seconds;
use slackline_pipeline::{Job, JobTask, Pipeline, Resource};
use slackline_project::Project;

use crate::support::{open_project, program::PROGRAM, sample};

pub fn command(id: &str, text: &str) -> Job {
    Job { task: JobTask::Command(text.to_owned()), ..Job::taking(id, Seconds(0.1)) }
}

pub fn sql(id: &str, text: &str) -> Job {
    Job { task: JobTask::Sql(text.to_owned()), ..Job::taking(id, Seconds(0.1)) }
}

pub trait With {
    fn after(self, other: &str) -> Self;
    fn needs(self, resource: &str, tokens: u32) -> Self;
}

impl With for Job {
    fn after(mut self, other: &str) -> Self {
        self.after.push(other.into());
        self
    }

    fn needs(mut self, resource: &str, tokens: u32) -> Self {
        self.needs.insert(resource.into(), tokens);
        self
    }
}

pub fn pipeline(capacities: &[(&str, u32)], jobs: impl IntoIterator<Item = Job>) -> Pipeline {
    Pipeline {
        id: "load".into(),
        resources: capacities.iter().map(|&(name, it)| Resource::named(name, it)).collect(),
        jobs: jobs.into_iter().collect(),
        ..Pipeline::default()
    }
}

pub fn project(pipeline: Pipeline) -> Project {
    Project { pipelines: [pipeline].into_iter().collect(), ..Project::default() }
}

pub fn party() -> Pipeline {
    sample("party").pipelines[0].clone()
}

#[track_caller]
pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(30), "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Site {
    pub folder: tempfile::TempDir,
    /// All that the program sees besides PATH, and HOME, which is the folder.
    pub variables: Vec<(&'static str, String)>,
}

impl Site {
    pub fn new(pipeline: Pipeline) -> Self {
        let site = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        site.save(pipeline);
        site
    }

    pub fn of(jobs: impl IntoIterator<Item = Job>) -> Self {
        Self::new(pipeline(&[], jobs))
    }

    pub fn save(&self, pipeline: Pipeline) {
        formats::save(&self.path("p.ron"), &project(pipeline), None).unwrap();
    }

    pub fn open(&self, name: &str) -> Pipeline {
        open_project(&self.path(name)).pipelines[0].clone()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn output(&self, job: &str) -> String {
        self.read(&format!("p.ron.runs/load/output/{job}.log"))
    }

    /// The process number that a job writes to a file.
    pub fn pid(&self, name: &str) -> i32 {
        wait_for(name, || self.read(name).ends_with('\n'));
        self.read(name).trim().parse().unwrap()
    }

    pub fn start_program(&self, arguments: &[&str]) -> Child {
        let mut program = Command::new(PROGRAM);
        program.args(arguments).current_dir(&self.folder).env_clear();
        program.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        program.envs(self.variables.iter().cloned());
        program.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn start(&self, flags: &[&str]) -> Child {
        self.start_program(&[&["run", "p.ron", "--json"], flags].concat())
    }

    pub fn run(&self, flags: &[&str]) -> Ended {
        Ended::of(self.start(flags))
    }
}

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
    pub json: Value,
}

impl Ended {
    pub fn of(program: Child) -> Self {
        let ended = program.wait_with_output().unwrap();
        let [output, errors] =
            [ended.stdout, ended.stderr].map(|it| String::from_utf8(it).unwrap());
        let json = serde_json::from_str(&output).unwrap_or_default();
        Self { code: ended.status.code(), output, errors, json }
    }

    pub fn jobs(&self) -> &[Value] {
        self.json["jobs"].as_array().unwrap_or_else(|| panic!("{}", self.errors))
    }

    pub fn job(&self, name: &str) -> &Value {
        self.jobs().iter().find(|job| job["name"] == name).unwrap()
    }

    pub fn cause(&self, name: &str) -> &str {
        self.job(name)["cause"].as_str().unwrap()
    }

    /// Checks the jobs' statuses, in their order, and the exit code that goes with them.
    #[track_caller]
    pub fn is(&self, statuses: &str) -> &Self {
        let word = |job: &Value| match job["unknown"] == true {
            true => "unknown".to_owned(),
            false => job["status"].as_str().unwrap().to_owned(),
        };
        let found: Vec<String> = self.jobs().iter().map(word).collect();
        assert_eq!(found.join(" "), statuses, "{}", self.errors);
        assert_eq!(self.code, Some(i32::from(found.iter().any(|it| it != "done"))));
        self
    }

    #[track_caller]
    pub fn is_refused(&self, words: &str) {
        assert!(self.code == Some(2) && self.errors.contains(words), "{self:?}");
    }
}

pub fn is_alive(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

pub fn interrupt(program: &Child) {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(program), Signal::INT).unwrap();
}

pub fn kill(mut program: Child) {
    program.kill().unwrap();
    program.wait().unwrap();
}
