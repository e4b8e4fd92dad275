//! Runs a command in the platform's shell, and stops it with all its children.
//!
//! On Unix a command outlives a runner that is killed. Its output goes straight to a file, and its
//! shell holds a lock on a receipt, in which it writes its process number and then its exit code.
//! So a later run can tell whether the command still runs, and how it ended.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
    process::{Command, ExitStatus},
    thread,
    time::Duration,
};

pub(super) use platform::stop;
use wait4::{ResUse, Wait4};

use super::{
    JobUsage,
    attempt::Attempt,
    clock::TICK,
    error::JobError,
    meter::{Meter, own_peak},
};

/// The shell, as a person would name it.
pub(super) const NAME: &str = if cfg!(windows) { "cmd /C" } else { "sh -c" };

pub(super) fn run(attempt: &Attempt, command: &str) -> Result<JobUsage, JobError> {
    let receipt = File::create(attempt.context.journal.receipt(&attempt.job.id))?;
    #[cfg(windows)]
    let command =
        &platform::one_line(command, &attempt.context.journal.batch_file(&attempt.job.id))?;
    let mut launch = platform::shell(command, receipt)?;
    launch.current_dir(attempt.context.folder);
    launch.stdout(attempt.output.try_clone()?).stderr(attempt.output.try_clone()?);
    attempt.expose()?;
    let mut meter = Meter::start(None);
    let child = launch.spawn();
    // From here only the shell holds the receipt's lock.
    drop(launch);
    let mut child = child.map_err(|error| JobError::Failed(format!("It cannot start: {error}")))?;
    let shell = child.id();
    let lost = |error| JobError::Unknown(format!("Its shell was lost from sight: {error}"));
    let ResUse { status, rusage } = loop {
        if let Some(end) = child.try_wait4().map_err(lost)? {
            break end;
        }
        if let Some(reason) = attempt.reason_to_stop() {
            platform::stop(shell);
            // A shell that ended just before the signal has still done its work.
            match child.wait4().map_err(lost)? {
                end if end.status.success() => break end,
                _ => return Err(JobError::Failed(reason)),
            }
        }
        if meter.take_turn() {
            meter.sample_family(shell);
        }
        thread::sleep((meter.elapsed() / 32).clamp(Duration::from_micros(100), TICK));
    };
    if !status.success() {
        // A shell that a signal ended has not waited for its command.
        if status.code().is_none() {
            platform::stop(shell);
        }
        return Err(JobError::Failed(describe(status)));
    }
    let cores = (rusage.utime + rusage.stime).div_duration_f64(meter.elapsed());
    meter.saw_workers(Some((cores.round() as u32).max(1)));
    // Linux counts the memory of whoever started a process towards its peak.
    if rusage.maxrss > own_peak().unwrap_or(0) {
        meter.saw_memory(Some(rusage.maxrss));
    }
    Ok(meter.finish())
}

fn describe(status: ExitStatus) -> String {
    status.code().map_or_else(|| format!("Ended by {status}"), |code| format!("Exit code {code}"))
}

/// What the receipt of a command says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Receipt {
    /// Its shell still runs, with this process number once it has written that.
    Running(Option<u32>),
    /// It ended by itself, with this exit code.
    Ended(u32),
    /// It was killed, or wrote no exit code.
    Silent,
}

impl Receipt {
    pub fn read(path: &Path) -> Self {
        let lock = File::open(path).map(|file| file.try_lock_shared());
        let text = fs::read_to_string(path).unwrap_or_default();
        let mut numbers = text.lines().map(|line| line.parse().ok());
        match (lock, numbers.next().flatten(), numbers.next().flatten()) {
            // Shells give a signal's number plus 128.
            (_, _, Some(code @ ..=128)) => Self::Ended(code),
            (Ok(Err(TryLockError::WouldBlock)), pid, _) => Self::Running(pid),
            _ => Self::Silent,
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::{io, os::unix::process::CommandExt, time::Instant};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    use super::{Command, Duration, File, TICK, thread};
    use crate::meter::{birth, family};

    /// How long a command has to tidy up before it is killed.
    const GRACE: Duration = Duration::from_secs(2);

    /// The receipt is standard input. The command is an argument, and so stays text until `eval`.
    const SCRIPT: &str =
        r#"echo $$ >&0; (eval "shift; $1") </dev/null; set -- $?; echo $1 >&0; exit $1"#;

    pub fn shell(command: &str, receipt: File) -> io::Result<Command> {
        receipt.lock()?;
        let mut shell = Command::new("sh");
        shell.args(["-c", SCRIPT, "sh", command]).stdin(receipt).process_group(0);
        Ok(shell)
    }

    /// Ends a shell's process group, and those of its descendants that have left the group.
    pub fn stop(shell: u32) {
        let pid = |number: u32| Pid::from_raw(number.try_into().ok().filter(|&it| it > 1)?);
        let with_birth = |number| Some((number, birth(number)?));
        let known: Vec<(u32, u64)> = family(shell).into_iter().filter_map(with_birth).collect();
        let survivors = || known.iter().filter(|&&(it, born)| birth(it) == Some(born));
        // A signal fails only for a process that has ended, or that is no longer the user's.
        let send = |signal| {
            let others: Vec<u32> = survivors().flat_map(|&(it, _)| family(it)).collect();
            let _ = pid(shell).map(|group| kill_process_group(group, signal));
            let strays = others.into_iter().filter_map(pid).filter(|&it| {
                rustix::process::getpgid(Some(it)).is_ok_and(|group| Some(group) != pid(shell))
            });
            for stray in strays {
                let _ = kill_process(stray, signal);
            }
        };
        send(Signal::TERM);
        let asked = Instant::now();
        while asked.elapsed() < GRACE && (known.is_empty() || survivors().next().is_some()) {
            thread::sleep(TICK);
        }
        send(Signal::KILL);
    }
}

#[cfg(windows)]
mod platform {
    use std::{io, os::windows::process::CommandExt, process::Stdio};

    use super::{Command, File, Path, fs};

    /// `cmd /C` stops at the first line break, so several lines go into a batch file to call.
    pub fn one_line(command: &str, batch_file: &Path) -> io::Result<String> {
        let lines: Vec<&str> = command.trim().lines().collect();
        if lines.len() < 2 {
            return Ok(lines.concat());
        }
        // `cmd` reads a batch file in the console's code page.
        let code_page = if command.is_ascii() { "" } else { "chcp 65001 >nul\r\n" };
        let lines = lines.join("\r\n");
        fs::write(
            batch_file,
            format!("@echo off\r\n{code_page}{lines}\r\n\r\nexit /b %errorlevel%\r\n"),
        )?;
        // `cmd` does not take the long form of a path, which following links gives.
        let path = std::path::absolute(batch_file)?.display().to_string();
        Ok(format!("\"{}\"", path.replacen(r"\\?\UNC\", r"\\", 1).replacen(r"\\?\", "", 1)))
    }

    pub fn shell(command: &str, _receipt: File) -> io::Result<Command> {
        let mut shell = Command::new("cmd");
        shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\"")).stdin(Stdio::null());
        Ok(shell)
    }

    /// Ends a shell and its descendants. That fails only if they have ended.
    pub fn stop(shell: u32) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &shell.to_string()]).output();
    }
}
