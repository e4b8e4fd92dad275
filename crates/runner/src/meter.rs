//! What a job takes, as far as the system reports it. Only Linux reports on other processes.

use std::{
    collections::HashMap,
    fs,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

/// What one successful attempt took. A figure is absent where nothing reported it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobUsage {
    /// Its duration.
    pub seconds: f64,
    /// The most parallel workers of a statement at once, or the cores that a command kept busy.
    pub workers: Option<u32>,
    /// The most private memory of all its processes at once.
    pub memory_bytes: Option<u64>,
    /// What it read from and wrote to storage.
    pub io_bytes: Option<u64>,
}

/// Samples the processes of one attempt: often at first, and less so the longer it runs.
#[derive(Debug)]
pub(super) struct Meter {
    began: Instant,
    due: Duration,
    usage: JobUsage,
    /// The bytes that each process has moved.
    traffic: HashMap<u32, u64>,
    /// What of that was moved before the attempt.
    earlier_traffic: u64,
}

impl Meter {
    const PAUSES: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(500)];

    /// `reused` is a process that did other work before, whose traffic so far does not count.
    pub fn start(reused: Option<u32>) -> Self {
        Self {
            began: Instant::now(),
            due: Self::PAUSES[0],
            usage: JobUsage::default(),
            traffic: HashMap::new(),
            earlier_traffic: reused.and_then(traffic).unwrap_or(0),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Whether it is time for a sample. If it is, the next one is scheduled.
    pub fn take_turn(&mut self) -> bool {
        let elapsed = self.elapsed();
        let is_due = elapsed >= self.due;
        if is_due {
            self.due = elapsed + (elapsed / 16).clamp(Self::PAUSES[0], Self::PAUSES[1]);
        }
        is_due
    }

    /// Looks at a command. A parent inherits the traffic of the children that it has waited for.
    pub fn sample_family(&mut self, root: u32) {
        let family = family(root);
        self.saw_memory(total(&family, private_memory));
        self.saw_traffic(total(&family, traffic));
    }

    /// Looks at a server's process and its workers, whose traffic goes with them when they end.
    pub fn sample_team(&mut self, team: &[u32]) {
        self.saw_memory(total(team, private_memory));
        self.traffic.extend(team.iter().filter_map(|&pid| Some((pid, traffic(pid)?))));
        let moved = self.traffic.values().copied().reduce(u64::saturating_add);
        self.saw_traffic(moved.map(|bytes| bytes.saturating_sub(self.earlier_traffic)));
    }

    pub fn saw_workers(&mut self, workers: Option<u32>) {
        self.usage.workers = self.usage.workers.max(workers);
    }

    pub fn saw_memory(&mut self, bytes: Option<u64>) {
        self.usage.memory_bytes = self.usage.memory_bytes.max(bytes);
    }

    pub fn saw_traffic(&mut self, bytes: Option<u64>) {
        self.usage.io_bytes = self.usage.io_bytes.max(bytes);
    }

    pub fn finish(&self) -> JobUsage {
        JobUsage { seconds: self.elapsed().as_secs_f64(), ..self.usage }
    }
}

fn total(processes: &[u32], figure: fn(u32) -> Option<u64>) -> Option<u64> {
    processes.iter().copied().filter_map(figure).reduce(u64::saturating_add)
}

/// The sum of some numbers in one of a process's files.
fn read(pid: u32, file: &str, labels: &[&str]) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    let number = |label: &&str| {
        let line = text.lines().find_map(|line| line.strip_prefix(label))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    labels.iter().map(number).sum()
}

fn private_memory(pid: u32) -> Option<u64> {
    read(pid, "status", &["RssAnon:"]).map(|kilobytes| kilobytes << 10)
}

fn traffic(pid: u32) -> Option<u64> {
    read(pid, "io", &["read_bytes:", "write_bytes:"])
}

/// The most memory that this process has had.
pub(super) fn own_peak() -> Option<u64> {
    read(std::process::id(), "status", &["VmHWM:"]).map(|kilobytes| kilobytes << 10)
}

/// Whether a process here is PostgreSQL's. A server in a container numbers its own.
pub(super) fn is_postgres(pid: u32) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|title| title.starts_with(b"postgres: "))
}

/// A process and all its descendants.
pub(super) fn family(root: u32) -> Vec<u32> {
    let (mut family, mut next) = (vec![root], 0);
    while let Some(parent) = family.get(next) {
        for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            family.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
        next += 1;
    }
    family
}

/// When a process started, which tells it from a later one with its number. None once it has ended.
#[cfg(unix)]
pub(super) fn birth(pid: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    fields.nth(18)?.parse().ok()
}
