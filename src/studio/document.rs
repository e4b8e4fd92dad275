//! The open project, its file, and whether the two differ.

use std::{
    hash::{DefaultHasher, Hasher},
    path::{Path, PathBuf},
};

use slackline_base::files::FileError;
use slackline_project::{History, Project};

use crate::formats;

pub struct OpenDocument {
    pub history: History,
    /// What to call it while it has no file.
    name: String,
    /// Its project file, with a hash of what that held when it was last read or written here.
    file: Option<(PathBuf, Option<u64>)>,
    /// The file that it was imported from.
    source: Option<PathBuf>,
    /// The revision that is saved, if any is.
    saved_revision: Option<u64>,
}

fn fingerprint(path: &Path) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    hasher.write(&std::fs::read(path).ok()?);
    Some(hasher.finish())
}

impl OpenDocument {
    /// A project that has no project file.
    pub fn untitled(project: Project, name: &str) -> Self {
        let (history, name) = (History::new(project), name.to_owned());
        Self { history, name, file: None, source: None, saved_revision: Some(0) }
    }

    /// A project that was just made of another product's file.
    pub fn imported(project: Project, path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self { source: Some(path.to_owned()), ..Self::untitled(project, &name) }
    }

    /// A project that was just read from its file.
    pub fn from_file(project: Project, path: &Path) -> Self {
        Self { file: Some((path.to_owned(), fingerprint(path))), ..Self::untitled(project, "") }
    }

    /// Unsaved work from an earlier run. Saving it over its file asks first.
    pub fn recovered(project: Project, path: Option<PathBuf>) -> Self {
        let file = path.map(|path| (path, None));
        Self { file, saved_revision: None, ..Self::untitled(project, "Recovered") }
    }

    pub fn project(&self) -> &Project {
        self.history.project()
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|(path, _)| &**path)
    }

    /// Its project file, or else the file that it was imported from.
    pub fn origin(&self) -> Option<&Path> {
        self.path().or(self.source.as_deref())
    }

    /// Its file's name without the ending.
    pub fn name(&self) -> String {
        self.path()
            .and_then(Path::file_stem)
            .map_or(self.name.clone(), |stem| stem.to_string_lossy().into_owned())
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved_revision != Some(self.history.revision())
    }

    /// Whether something else has written its file since this did.
    pub fn changed_on_disk(&self) -> bool {
        self.file
            .as_ref()
            .is_some_and(|(path, known)| fingerprint(path).is_some_and(|now| Some(now) != *known))
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), FileError> {
        formats::save(path, self.project(), self.origin())?;
        self.history.end_gesture();
        self.file = Some((path.to_owned(), fingerprint(path)));
        self.saved_revision = Some(self.history.revision());
        Ok(())
    }
}
