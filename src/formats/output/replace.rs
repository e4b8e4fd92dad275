//! Puts bytes in the place of a file.
//!
//! Invariant: a file is replaced whole or not at all, and what Slackline reads is never replaced
//! by something of another kind, whatever the names say.

use std::{
    fs::File,
    io::{self, BufRead, Read, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use quick_xml::events::Event;
use slackline_base::files::{
    Fault, FileError, has_ending,
    input::MAX_SIZE,
    table::{self, is_workbook},
};
use slackline_mining::logs::{self, LogLayout};
use slackline_pipeline::import::is_job_table;

/// The most links that are followed in a row, as on Linux.
const MAX_LINKS: usize = 40;
/// How many bytes at the start of a file tell what kind it is.
const HEAD: usize = 64 << 10;

/// Writes a file, unless the one that is there holds an input of another kind.
/// A link stays a link, and a replaced file keeps its mode and group.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes).map_err(|error| {
        Fault::new(format!(
            "cannot be written: {error}. Nothing was changed. Choose another name or folder"
        ))
        .in_file(path)
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = follow_links(path)?;
    let old = target.metadata().ok();
    if let Some(old) = &old {
        if old.permissions().readonly() || !old.is_file() {
            return Err(io::Error::other("it is read-only, or not a plain file"));
        }
        if let Some(input) = input_at_risk(&target, bytes)? {
            return Err(io::Error::other(format!("it holds {input}, which would be lost")));
        }
    }
    let mut file = AtomicWriteFile::open(target)?;
    // Opening sets owner and group in one call, which fails as a whole on another user's file.
    #[cfg(unix)]
    if let Some(old) = &old {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a member may give a file to a group. For others, saving matters more.
        let _ = fchown(file.as_file(), None, Some(old.gid()));
    }
    file.write_all(bytes)?;
    file.commit()
}

/// Where a path leads, even if no file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(target);
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// What a file holds, if that is an input of another kind than the `new` bytes.
fn input_at_risk(path: &Path, new: &[u8]) -> io::Result<Option<&'static str>> {
    let mut old = Vec::new();
    File::open(path)?.take(MAX_SIZE.0).read_to_end(&mut old)?;
    if let Some(old_kind) = kind(&old) {
        return Ok((kind(new) != Some(old_kind)).then_some(old_kind));
    }
    let first_line = |bytes: &[u8]| bytes.lines().next().and_then(Result::ok);
    Ok(if first_line(&old).is_some_and(|headings| first_line(new) == Some(headings)) {
        // An earlier export of the same table, which may well look like jobs or a log.
        None
    } else if slackline_traces::import::recognises(path) {
        Some("traces")
    } else if is_job_table(path) {
        Some("a table of jobs")
    } else if logs::read(path, &LogLayout::default()).is_ok() {
        Some("an event log")
    } else if has_ending(path, &table::ENDINGS) && is_foreign_table(&old) {
        Some("a table that Slackline did not write")
    } else {
        None
    })
}

/// Whether text is a table that Slackline did not write, such as subscriptions or a log.
/// Slackline's own tables start with a byte order mark and have no carriage returns.
fn is_foreign_table(text: &[u8]) -> bool {
    let has_rows = text.trim_ascii().contains(&b'\n');
    has_rows && (!text.starts_with("\u{feff}".as_bytes()) || text.contains(&b'\r'))
}

/// The kind of input that some bytes begin like. Text tables have no such mark.
fn kind(bytes: &[u8]) -> Option<&'static str> {
    if is_workbook(bytes) || bytes.starts_with(&[0x1f, 0x8b]) {
        return Some("a workbook or compressed data");
    }
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEAD)]);
    let head = head.trim_start();
    if ["(", "//", "/*", "#![", "Project("].iter().any(|start| head.starts_with(start)) {
        Some("a project")
    } else if head.starts_with('<') {
        xml_kind(head)
    } else if !head.starts_with('{') {
        None
    } else if memchr::memmem::find(bytes, b"\"task_resource_distribution\"").is_some() {
        Some("Prosimos parameters")
    } else {
        Some("other data in JSON, such as a dbt run or traces")
    }
}

fn xml_kind(text: &str) -> Option<&'static str> {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => {
                let kinds =
                    [("definitions", "a BPMN model"), ("pnml", "a net"), ("log", "an event log")];
                let name = root.local_name().into_inner();
                return kinds.iter().find(|it| it.0 == name).map(|it| it.1);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}
