//! Traces: OTLP as protobuf, JSON or JSON Lines, Jaeger and Zipkin, each perhaps gzipped.
//!
//! Invariant: a file is read in one pass through a small window, so only its spans cost memory.

mod attributes;
mod cursor;
mod jaeger;
mod json;
mod otlp;
mod protobuf;
mod scan;
mod sniff;
mod spelling;
mod window;
mod zipkin;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use slackline_base::{
    files::{
        Counts, Fault, FileError, has_ending,
        stream::{Metered, unreadable},
        whole,
    },
    items::Items,
    progress::Progress,
};

use self::{cursor::Cursor, sniff::Syntax, window::Window};
use crate::load::{Deployment, Recording, Spans, Traced};

/// The endings that files of traces have.
pub const ENDINGS: &[&str] = &["json", "jsonl", "ndjson", "pb", "binpb", "gz"];
const MAX_SPANS: usize = 50_000_000;

/// What some files of traces held.
#[derive(Clone, Debug)]
pub struct Traces {
    /// The traces.
    pub recording: Arc<Recording>,
    /// What else was in the files, and was left out.
    pub notes: Vec<String>,
}

impl Traces {
    /// Reads files, and the traces in folders, as one recording. A trace may have spans in several.
    pub fn read(paths: &[PathBuf], progress: &Progress) -> Result<Self, FileError> {
        let files: Vec<PathBuf> = paths.iter().flat_map(|path| files_at(path)).collect();
        progress.set_total(files.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum());
        let (mut spans, mut notes) = (Spans::default(), Vec::new());
        for path in &files {
            let read = |file| read_into(&mut spans, Metered(file, progress));
            let left_out = File::open(path).map_err(unreadable).and_then(read);
            let left_out = left_out.map_err(|fault| fault.in_file(path))?;
            notes.extend(left_out.iter().map(|note| format!("{}: {note}", path.display())));
        }
        match paths.first() {
            Some(path) if spans.is_empty() => Err(nothing_in(&spans).in_file(path)),
            _ => Ok(Self { recording: Arc::new(Recording::new(spans)), notes }),
        }
    }

    /// The deployment that they show. It keeps a reference to them.
    pub fn deployment(&self, name: &str) -> Deployment {
        let traced = Traced { recording: Arc::clone(&self.recording), range: None };
        Deployment { name: name.to_owned(), ..traced.measure() }
    }
}

fn files_at(path: &Path) -> Vec<PathBuf> {
    let Ok(folder) = path.read_dir() else { return vec![path.to_owned()] };
    let mut files: Vec<PathBuf> =
        folder.flatten().map(|it| it.path()).filter(|it| recognises(it)).collect();
    files.sort();
    files
}

fn nothing_in(spans: &Spans) -> Fault {
    let invalid = "holds no valid spans. Ids must be hexadecimal and not zero, and no span may end before it starts";
    let empty = "holds no spans. Choose traces in OTLP, Jaeger or Zipkin v2 form";
    Fault::new(if spans.rejected() == 0 { empty } else { invalid })
}

/// Refuses more spans than memory may be asked to hold.
fn check_room(spans: usize) -> Result<(), Fault> {
    let fault = "is over the limit of 50,000,000 spans. Use the traces of a shorter time";
    if spans <= MAX_SPANS { Ok(()) } else { Err(Fault::new(fault)) }
}

/// Adds the spans of one file, and returns notes on what was left out.
fn read_into(spans: &mut Spans, source: impl Read) -> Result<Vec<String>, Fault> {
    let (syntax, mut source) = sniff::unwrap(source)?;
    let window = Window::new(&mut source);
    match syntax {
        Syntax::Json => json::read_file(&mut Cursor::new(window), spans),
        Syntax::Protobuf => protobuf::read_request(window, spans).map(|()| Vec::new()),
        Syntax::Frames => protobuf::read_frames(window, spans),
    }
}

/// How the body of an OTLP/HTTP request is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `application/x-protobuf`.
    Protobuf,
    /// `application/json`.
    Json,
}

/// Reads one `ExportTraceServiceRequest`.
pub fn decode(encoding: Encoding, body: &mut dyn Read) -> Result<Spans, Fault> {
    let (window, mut spans) = (Window::new(body), Spans::default());
    match encoding {
        Encoding::Protobuf => protobuf::read_request(window, &mut spans)?,
        Encoding::Json => otlp::read_request(&mut Cursor::new(window), &mut spans)?,
    }
    Ok(spans)
}

/// The system that the content of a file of traces shows.
pub fn deployment_of(name: &str, bytes: &[u8]) -> Result<Deployment, Fault> {
    let mut spans = Spans::default();
    let notes = read_into(&mut spans, bytes)?;
    Ok(Traces { recording: Arc::new(Recording::new(spans)), notes }.deployment(name))
}

/// Whether a file holds traces, going by its first bytes and its name.
pub fn recognises(path: &Path) -> bool {
    // A pipe would give its first bytes only once.
    path.is_file() && File::open(path).is_ok_and(|file| sniff::holds_traces(file, path))
}

/// A file's name without its endings.
pub fn name_of(path: &Path) -> String {
    let is_known = |path: &&Path| has_ending(path, ENDINGS);
    let stems = std::iter::successors(path.file_name().map(Path::new), |it| {
        Some(*it).filter(is_known)?.file_stem().map(Path::new)
    });
    stems.last().unwrap_or(path).to_string_lossy().into_owned()
}

/// Reads a file, if it holds traces.
pub fn read_if_recognised(path: &Path) -> Option<Result<Traces, FileError>> {
    recognises(path).then(|| Traces::read(&[path.to_owned()], &Progress::default()))
}

/// What `info` says of a file, if it holds traces.
pub fn counts(path: &Path) -> Option<Result<Counts, FileError>> {
    let counts = |Traces { recording, .. }| {
        let census = recording.census();
        let [spans, traces] = [census.spans, census.traces].map(|it| it as usize);
        whole([("spans", spans), ("traces", traces), ("services", recording.services())])
    };
    read_if_recognised(path).map(|read| read.map(counts))
}

/// What `info` says of a project's deployments.
pub fn counts_of(deployments: &Items<Deployment>) -> Counts {
    let sum = |count: fn(&Deployment) -> usize| deployments.iter().map(count).sum();
    whole([
        ("deployments", deployments.len()),
        ("nodes", sum(|it| it.nodes.len())),
        ("objects", sum(|it| it.objects.len())),
        ("calls", sum(|it| it.calls.len())),
    ])
}
