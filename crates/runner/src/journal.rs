//! The record of a pipeline's runs: a folder with a lock, one file of JSON lines for each run, and
//! the jobs' output.
//!
//! Invariant: before a job does anything that cannot be undone, a line that says so is on the disk.
//! So a job without such a line has left no trace, however the runner or the machine stopped.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use slackline_base::items::Id;
use slackline_pipeline::{Job, JobTask};

use super::{
    JobUsage, RunError,
    clock::wall_clock,
    error::JobError,
    postgres::{Backend, Identity},
};

/// How many runs are kept. A measured distribution has at most this many values.
const RUNS_KEPT: usize = 30;
/// How much of a job's output is shown, in bytes.
const TAIL: u64 = 16 << 10;

/// One line of a run's file. Times are seconds since 1970.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum JournalEvent {
    /// The run began, or was resumed, with so many `jobs`. `database` is its address.
    Opened { at: f64, database: Option<String>, identity: Option<Identity>, jobs: Option<usize> },
    /// An attempt began. `text` is the fingerprint of its SQL or command.
    Started { job: Id, at: f64, text: u64 },
    /// It got a connection.
    Connected { job: Id, backend: Backend },
    /// Its only transaction is about to commit.
    Committing { job: Id, transaction: i64 },
    /// It is about to do what no rollback undoes.
    Exposed { job: Id },
    /// It succeeded. There is no `usage` if nobody saw it end.
    Done { job: Id, at: f64, usage: Option<JobUsage> },
    /// It is known to have failed. Its output says why.
    Failed { job: Id, at: f64 },
}

/// FNV-1a, which unlike the standard hashers is the same in every version.
pub(super) fn fingerprint(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The fingerprint of a job's SQL or command, which shows whether that has changed.
pub(super) fn text_of(job: &Job) -> u64 {
    match &job.task {
        JobTask::Nothing => 0,
        JobTask::Sql(text) | JobTask::Command(text) => fingerprint(text),
    }
}

/// A file name that no other id has, even where names ignore letter case or accents.
fn file_name(id: &Id) -> String {
    let is_plain = |it: &char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let mut plain: String = id.as_str().to_lowercase().chars().filter(is_plain).collect();
    plain.truncate(plain.floor_char_boundary(60));
    match &*plain {
        "" => format!("_.{:016x}", fingerprint(id.as_str())),
        _ if plain == id.as_str() && plain.is_ascii() => plain,
        _ => format!("{plain}.{:016x}", fingerprint(id.as_str())),
    }
}

/// Where the runs of one pipeline are recorded. Making one touches no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Journal {
    folder: PathBuf,
}

impl Journal {
    /// The usual place for a pipeline of this file: `FILE.runs/PIPELINE`, links followed.
    pub fn beside(file: &Path, pipeline: &Id) -> Self {
        let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        Self::within(&file.with_added_extension("runs"), pipeline)
    }

    /// In a folder of the user's choice.
    pub fn within(folder: &Path, pipeline: &Id) -> Self {
        Self { folder: folder.join(file_name(pipeline)) }
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file that holds what a job printed in the last run.
    pub fn output(&self, job: &Id) -> PathBuf {
        self.folder.join("output").join(file_name(job) + ".log")
    }

    /// Opens that file to add to it. Only its owner may read it.
    pub(super) fn open_output(&self, job: &Id) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(self.output(job))
    }

    /// The end of that file, from the start of a line.
    pub(super) fn tail(&self, job: &Id) -> String {
        let read = || {
            let mut file = File::open(self.output(job))?;
            let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
            let mut bytes = Vec::new();
            file.take(TAIL).read_to_end(&mut bytes)?;
            let cut = memchr::memchr(b'\n', bytes.trim_ascii_end()).filter(|_| start > 0);
            io::Result::Ok(bytes.split_off(cut.map_or(0, |at| at + 1)))
        };
        String::from_utf8_lossy(&read().unwrap_or_default()).into_owned()
    }

    /// The batch file of a command of several lines.
    #[cfg(windows)]
    pub(super) fn batch_file(&self, job: &Id) -> PathBuf {
        self.folder.join("output").join(file_name(job) + ".cmd")
    }

    /// The file in which a command's shell notes how it ended.
    pub(super) fn receipt(&self, job: &Id) -> PathBuf {
        self.folder.join("output").join(file_name(job) + ".exit")
    }

    fn run_file(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number:06}.jsonl"))
    }

    pub(super) fn blame(&self, error: io::Error) -> RunError {
        RunError::Journal { folder: self.folder.clone(), cause: error.to_string() }
    }

    /// The numbers of the recorded runs, oldest first.
    pub(super) fn runs(&self) -> Vec<u64> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let number = |entry: fs::DirEntry| {
            entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse::<u32>().ok().map(u64::from)
        };
        let mut numbers: Vec<u64> = names.filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// The lines of a run, without a last one that a crash cut short.
    pub(super) fn read(&self, number: u64) -> Result<Vec<JournalEvent>, RunError> {
        let file = self.run_file(number);
        let bytes = fs::read(&file).map_err(|error| self.blame(error))?;
        let lines = bytes[..whole_lines(&bytes)].split_inclusive(|byte| *byte == b'\n');
        let event = |(index, line): (usize, &[u8])| {
            serde_json::from_slice(line)
                .map_err(|_| RunError::Damaged { file: file.clone(), line: index + 1 })
        };
        lines.enumerate().map(event).collect()
    }

    /// Takes the lock, which the system frees however this process ends.
    pub(super) fn lock(&self) -> Result<Lock, RunError> {
        let open = || {
            fs::create_dir_all(self.folder.join("output"))?;
            File::options().create(true).append(true).read(true).open(self.folder.join("lock"))
        };
        let file = open().map_err(|error| self.blame(error))?;
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::WouldBlock) => Err(RunError::Overlap("on this machine".to_owned())),
            Err(TryLockError::Error(error)) => Err(self.blame(error)),
        }
    }

    /// Whether a run holds the lock.
    pub(super) fn is_locked(&self) -> bool {
        let Ok(file) = File::open(self.folder.join("lock")) else { return false };
        let attempt = file.try_lock_shared().map(|()| Lock(file));
        matches!(attempt, Err(TryLockError::WouldBlock))
    }

    /// Opens the last run to add to it.
    pub(super) fn reopen(&self, _: &Lock, number: u64) -> io::Result<JournalWriter> {
        let path = self.run_file(number);
        let length = whole_lines(&fs::read(&path)?);
        File::options().write(true).open(&path)?.set_len(length as u64)?;
        File::options().append(true).open(path).map(JournalWriter)
    }

    /// Begins a run, and forgets the output of the last one and the oldest runs.
    pub(super) fn begin(&self, _: &Lock) -> io::Result<JournalWriter> {
        let runs = self.runs();
        let path = self.run_file(runs.last().map_or(1, |last| last + 1));
        let file = File::options().create_new(true).append(true).open(path)?;
        #[cfg(unix)]
        File::open(&self.folder)?.sync_all()?;
        for old in runs.iter().rev().skip(RUNS_KEPT - 1) {
            fs::remove_file(self.run_file(*old))?;
        }
        for entry in fs::read_dir(self.folder.join("output"))? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "log" || it == "exit") {
                fs::remove_file(path)?;
            }
        }
        Ok(JournalWriter(file))
    }
}

fn whole_lines(bytes: &[u8]) -> usize {
    memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)
}

/// Proof that no other run of the pipeline is under way.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // A child between fork and exec has a copy of the file, which would hold the lock a moment.
        let _ = self.0.unlock();
    }
}

/// Adds lines to a run, from any thread.
#[derive(Debug)]
pub(super) struct JournalWriter(File);

impl JournalWriter {
    /// Adds a line that outlives this process.
    pub fn append(&self, event: &JournalEvent) -> io::Result<()> {
        let mut line = serde_json::to_vec(event)?;
        line.push(b'\n');
        (&self.0).write_all(&line)
    }

    /// Adds a line that outlives a power cut, as do all before it.
    pub fn append_durably(&self, event: &JournalEvent) -> io::Result<()> {
        self.append(event).and_then(|()| self.flush())
    }

    /// Records how a job ended, if that is known.
    pub fn close(&self, job: &Id, outcome: &Result<Option<JobUsage>, JobError>) -> io::Result<()> {
        let (job, at) = (job.clone(), wall_clock());
        match outcome {
            Ok(usage) => self.append(&JournalEvent::Done { job, at, usage: *usage }),
            Err(JobError::Failed(_)) => self.append(&JournalEvent::Failed { job, at }),
            Err(JobError::Unknown(_)) => Ok(()),
        }
    }

    pub fn flush(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}
