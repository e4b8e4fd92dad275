//! Autosave, and finding what a run that was killed left behind.
//!
//! Each run has a copy of its unsaved project and a file that names the original. It holds a lock
//! on the second, which the system releases however the run ends. A copy whose lock is free is an
//! orphan.

use std::{
    fs::{self, File},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, Sender, channel},
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use slackline_base::files::FileError;
use slackline_project::Project;

use super::document::OpenDocument;
use crate::formats;

/// The most work that a kill can lose.
const INTERVAL: Duration = Duration::from_millis(700);

/// The unsaved project and its file, or none when all is saved.
type Unsaved = Option<(Project, Option<PathBuf>)>;

pub struct Autosave {
    changes: Option<Sender<Unsaved>>,
    failures: Receiver<String>,
    writer: Option<JoinHandle<()>>,
    /// The unsaved revision that was last sent.
    sent: Option<u64>,
    /// The copy that the open document was recovered from. It goes when that work is saved or let go.
    recovered: Option<Orphan>,
}

impl Autosave {
    pub fn start(folder: PathBuf) -> Self {
        let ((changes, incoming), (report, failures)) = (channel(), channel());
        let writer = std::thread::Builder::new()
            .spawn(move || write_changes(&folder, &incoming, &report))
            .ok();
        Self { changes: Some(changes), failures, writer, sent: None, recovered: None }
    }

    /// Notes the document's state. Returns why autosave does not work, once.
    pub fn follow(&mut self, document: &OpenDocument) -> Option<String> {
        let unsaved = document.is_unsaved().then(|| document.history.revision());
        if std::mem::replace(&mut self.sent, unsaved) != unsaved {
            let path = document.path().map(Path::to_owned);
            self.send(unsaved.map(|_| (document.project().clone(), path)));
        }
        if unsaved.is_none()
            && let Some(orphan) = self.recovered.take()
        {
            orphan.discard();
        }
        self.failures.try_recv().ok()
    }

    /// Takes charge of the copy that the open document came from.
    pub fn replace(&mut self, orphan: Orphan) {
        self.recovered = Some(orphan);
    }

    /// Removes the copy: the user has let that work go.
    pub fn discard(&mut self) {
        if let Some(orphan) = self.recovered.take() {
            orphan.discard();
        }
        self.sent = None;
        self.send(None);
    }

    fn send(&self, unsaved: Unsaved) {
        // The writer ends early only after reporting why.
        if let Some(changes) = &self.changes {
            let _ = changes.send(unsaved);
        }
    }
}

impl Drop for Autosave {
    /// Waits for the last change to be written, which matters most when a panic is unwinding.
    fn drop(&mut self) {
        self.changes = None;
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

fn write_changes(folder: &Path, changes: &Receiver<Unsaved>, failures: &Sender<String>) {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let copy = folder.join(format!("{started}-{}.ron", std::process::id()));
    let (mut lock, mut failed) = (None, false);
    while let Ok(mut latest) = changes.recv() {
        let due = Instant::now() + INTERVAL;
        while let Ok(newer) = changes.recv_timeout(due.saturating_duration_since(Instant::now())) {
            latest = newer;
        }
        let Some((project, original)) = latest else {
            remove(&copy, lock.take());
            continue;
        };
        if let Err(error) = write_copy(&copy, &mut lock, &project, original.as_deref())
            && !failed
        {
            failed = true;
            let _ = failures.send(format!("Autosave does not work, so save often. {error}"));
        }
    }
}

fn write_copy(
    copy: &Path,
    lock: &mut Option<File>,
    project: &Project,
    original: Option<&Path>,
) -> Result<(), Box<dyn std::error::Error>> {
    let file = match lock {
        Some(file) => file,
        None => {
            fs::create_dir_all(copy.parent().unwrap_or(copy))?;
            let file = File::create(copy.with_extension("lock"))?;
            file.lock()?;
            lock.insert(file)
        }
    };
    let original = original.map(std::path::absolute).transpose()?.unwrap_or_default();
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(original.to_string_lossy().as_bytes())?;
    Ok(formats::save(copy, project, None)?)
}

/// Removes a copy and its lock. If that fails, the copy is merely offered for recovery again.
fn remove(copy: &Path, lock: Option<File>) {
    let _ = fs::remove_file(copy);
    drop(lock);
    let _ = fs::remove_file(copy.with_extension("lock"));
}

/// Unsaved work from a run that has ended.
pub struct Orphan {
    copy: PathBuf,
    lock: File,
    pub original: Option<PathBuf>,
}

impl Orphan {
    /// The newest in a folder.
    pub fn find(folder: &Path) -> Option<Self> {
        let mut copies: Vec<PathBuf> =
            folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        copies.retain(|path| path.extension().is_some_and(|ending| ending == "ron"));
        copies.sort();
        copies.into_iter().rev().find_map(|copy| {
            let mut lock =
                File::options().read(true).write(true).open(copy.with_extension("lock")).ok()?;
            lock.try_lock().ok()?;
            let mut original = String::new();
            lock.read_to_string(&mut original).ok()?;
            Some(Self { copy, lock, original: (!original.is_empty()).then(|| original.into()) })
        })
    }

    pub fn open(&self) -> Result<OpenDocument, FileError> {
        Ok(OpenDocument::recovered(formats::open(&self.copy, None)?.project, self.original.clone()))
    }

    pub fn discard(self) {
        remove(&self.copy, Some(self.lock));
    }
}
