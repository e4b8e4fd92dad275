//! Files in and out. Reading one never runs anything, and writing one is atomic.

mod airflow;
mod bpmn;
mod bpsim;
mod comments;
mod error;
pub mod exhibit;
pub(crate) mod image;
mod json;
pub mod logs;
mod parameters;
pub mod pipelines;
mod pnml;
pub mod project;
mod prosimos;
mod qbp;
pub mod report;
pub mod script;
pub mod subscriptions;
mod svg;
pub mod table;
pub mod traces;
mod xml;

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
pub use error::{Fault, FileError};

use crate::{
    diagram::{self, Overlay},
    project::{Model, Project},
};

/// The largest model file that is read, in bytes.
const MAX_SIZE: u64 = 128 << 20;

/// What a file holds, by the names that `info` prints.
pub type Counts = Vec<(&'static str, serde_json::Value)>;

fn whole(counts: impl IntoIterator<Item = (&'static str, usize)>) -> Counts {
    counts.into_iter().map(|(name, count)| (name, count.into())).collect()
}

/// A project that was read from a file.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The project. Every node has a position.
    pub project: Project,
    /// What the file held that the project does not.
    pub notes: Vec<String>,
    /// Whether the file is another product's, which saving must not overwrite.
    pub imported: bool,
}

/// The content of a file, with the name to use in messages.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    path: &'a Path,
    bytes: Vec<u8>,
}

impl<'a> Input<'a> {
    /// Reads a file.
    pub fn read(path: &'a Path) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MAX_SIZE + 1).read_to_end(&mut bytes));
        let fault = match read {
            Err(error) => format!("cannot be read: {error}. Check the name and its permissions"),
            Ok(size) if size as u64 > MAX_SIZE => {
                "is over the limit of 128 MB for a model".to_owned()
            }
            Ok(_) if bytes.trim_ascii().is_empty() => {
                "is empty. Choose a file that holds a model".to_owned()
            }
            Ok(_) => return Ok(Self { path, bytes }),
        };
        Err(Fault::new(fault).in_file(path))
    }

    /// Whether it is XML. The first character is in the first few bytes, in any Unicode encoding.
    fn is_xml(&self) -> bool {
        self.bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<')
    }

    /// Its text: UTF-8, or what its byte order mark says.
    fn text(&self) -> Result<std::borrow::Cow<'_, str>, Fault> {
        match encoding_rs::UTF_8.decode(&self.bytes) {
            (text, _, false) => Ok(text),
            (text, ..) => {
                let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
                Err(Fault::on_line(line, "this is not UTF-8 text. Save the file as UTF-8"))
            }
        }
    }

    fn blame<T>(&self, result: Result<T, Fault>) -> Result<T, FileError> {
        result.map_err(|fault| fault.in_file(self.path))
    }

    /// Its file's name without the ending.
    fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_stem().unwrap_or_default().to_string_lossy()
    }

    fn open(&self) -> Result<Opened, FileError> {
        if self.is_xml() {
            let root = self.blame(xml::parse(&self.bytes))?;
            let read = if pnml::recognises(&root) { pnml::read } else { bpmn::read };
            return self.blame(read(&root, &self.name()));
        }
        pipelines::read(self).unwrap_or_else(|| {
            let project = self.blame(self.text().and_then(|text| project::read(&text)))?;
            Ok(Opened { project, notes: Vec::new(), imported: false })
        })
    }
}

/// Counts what a file of models or traces holds.
pub fn counts(path: &Path) -> Result<Counts, FileError> {
    traces::counts(path).unwrap_or_else(|| {
        let input = Input::read(path)?;
        let root = input.is_xml().then(|| input.blame(xml::parse(&input.bytes))).transpose()?;
        match root {
            Some(root) if pnml::recognises(&root) => input.blame(pnml::counts(&root)),
            Some(root) => input.blame(bpmn::counts(&root)).map(whole),
            None => Ok(project::counts(&input.open()?.project)),
        }
    })
}

/// Opens a project, or imports another product's file, with the Prosimos `parameters` if there are any.
pub fn open(path: &Path, parameters: Option<&Path>) -> Result<Opened, FileError> {
    let mut opened = traces::open(path).unwrap_or_else(|| Input::read(path)?.open())?;
    if let Some(parameters) = parameters {
        opened.notes.extend(add_parameters(&mut opened.project, parameters)?);
        opened.imported = true;
    }
    Ok(opened)
}

/// Whether a file holds Prosimos parameters, which go with a model.
pub fn is_parameters(path: &Path) -> bool {
    let mentions = |input: Input| {
        input.text().is_ok_and(|text| text.contains("\"task_resource_distribution\""))
    };
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
        && Input::read(path).is_ok_and(mentions)
}

/// Sets a project's times, pools and probabilities from a Prosimos file. Returns what it left out.
/// After an error the project is unchanged.
pub fn add_parameters(project: &mut Project, path: &Path) -> Result<Vec<String>, FileError> {
    let (input, mut changed) = (Input::read(path)?, project.clone());
    let notes = input.blame(input.text().and_then(|text| prosimos::read(&text, &mut changed)))?;
    *project = changed;
    Ok(notes)
}

/// A kind of file that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The whole project.
    Project,
    /// One workflow's elements and their positions.
    Bpmn,
    /// One workflow's times, pools and probabilities, to go with its BPMN file.
    Prosimos,
    /// The Petri net of one model.
    Pnml,
    /// One pipeline, as a DAG.
    Airflow,
    /// One model's picture, as vectors.
    Svg,
    /// One model's picture, as pixels.
    Png,
    /// One model's picture, as a page.
    Pdf,
}

impl Output {
    const ALL: [Self; 8] = [
        Self::Project,
        Self::Bpmn,
        Self::Prosimos,
        Self::Pnml,
        Self::Airflow,
        Self::Svg,
        Self::Png,
        Self::Pdf,
    ];

    /// The ending of its file names.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Project => "ron",
            Self::Bpmn => "bpmn",
            Self::Prosimos => "json",
            Self::Pnml => "pnml",
            Self::Airflow => "py",
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// The kind that a file name asks for.
    pub fn for_path(path: &Path) -> Result<Self, FileError> {
        let named = |kind: &Self| {
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind.extension()))
        };
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let known = Self::ALL.map(Self::extension).join(", .");
            Fault::new(format!("has no ending that says what to write. Use .{known}")).in_file(path)
        })
    }
}

/// Writes a model or its project, as the ending of `path` says. A picture shows `overlay`.
/// Returns what the file could not hold.
pub fn export(
    path: &Path,
    project: &Project,
    model: Model,
    overlay: &Overlay,
) -> Result<Vec<String>, FileError> {
    const DIAGRAM_ONLY: &str = "BPMN holds the diagram only. Times, pools and probabilities go in a Prosimos file (.json).";
    let picture = || svg::write(&diagram::of(model), overlay, &model.label());
    let whole = |bytes| (bytes, Vec::new());
    let made = match (Output::for_path(path)?, model) {
        (Output::Project, _) => return save(path, project, Some(path)).map(|()| Vec::new()),
        (Output::Bpmn, Model::Workflow(workflow)) => {
            bpmn::write(workflow).map(|bytes| (bytes, vec![DIAGRAM_ONLY.to_owned()]))
        }
        (Output::Prosimos, Model::Workflow(workflow)) => prosimos::write(project, workflow),
        (Output::Pnml, _) => pnml::write(project, model),
        (Output::Airflow, Model::Pipeline(pipeline)) => airflow::write(pipeline),
        (Output::Svg, _) => Ok(whole(picture().into_bytes())),
        (Output::Png, _) => image::png(&picture()).map(whole),
        (Output::Pdf, _) => image::pdf(&picture()).map(whole),
        _ => Err(Fault::new(format_args!(
            "cannot hold a {}. Use another ending, such as .ron",
            model.id().0.noun()
        ))),
    };
    let (bytes, notes) = made.map_err(|fault| fault.in_file(path))?;
    write(path, &bytes).map(|()| notes)
}

/// Saves a project, with the comments of the file that it came from.
pub fn save(path: &Path, project: &Project, original: Option<&Path>) -> Result<(), FileError> {
    let text = project::write(project).map_err(|fault| fault.in_file(path))?;
    let original = original.and_then(|path| Input::read(path).ok());
    let original = original.as_ref().and_then(|input| input.text().ok());
    write(path, comments::carry_over(&original.unwrap_or_default(), &text).as_bytes())
}

/// Replaces a file whole or not at all. A link to a file stays a link.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let attempt = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if target.metadata().is_ok_and(|file| file.permissions().readonly() || !file.is_file()) {
            return Err(std::io::Error::other("it is read-only, or not a plain file"));
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().map_err(|error| {
        Fault::new(format!(
            "cannot be written: {error}. Nothing was changed. Choose another name or folder"
        ))
        .in_file(path)
    })
}
