//! Opening, saving and exporting, with the questions that keep work from being lost.

mod paths;

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};
pub use paths::Purpose;
use slackline_base::{files::FileError, units::count};
use slackline_mining::{
    calibration::Calibration,
    logs::{self, LogLayout},
};
use slackline_project::{Model, Project, file::Opened, report::report_on};
use slackline_workflow::Workflow;

use super::{
    app::{Studio, empty_project, frame},
    command::Command,
    dialogs::Dialog,
    document::OpenDocument,
    editor::{Page, Work},
    frame::Change,
    job::BackgroundJob,
    logs::{CalibrationFailure, calibrate_to, export},
    subscriptions,
};
use crate::{formats, samples::Sample};

/// Something that replaces the open project.
#[derive(Clone, Debug)]
pub enum Leaving {
    New,
    /// A model, and its Prosimos parameters if they came with it.
    Open(PathBuf, Option<PathBuf>),
    Sample(Sample),
    Quit,
}

/// How a file operation in the background ended.
enum FileResult {
    Picked(Purpose, PathBuf),
    Cancelled,
    NoDialog(Purpose),
    /// With its parameters, and the revision that was open when reading began.
    Read(PathBuf, Option<PathBuf>, Result<Opened, FileError>, u64),
    Exported(PathBuf, Result<Vec<String>, String>),
    /// With the revision that was calibrated.
    Calibrated(Result<Calibration, CalibrationFailure>, u64),
}

/// The file operations under way.
#[derive(Default)]
pub struct Files(Vec<BackgroundJob<FileResult>>);

impl Files {
    pub fn work(&self) -> Option<Work> {
        self.0
            .first()
            .map(|job| Work { label: "Working on a file", done: job.progress().fraction() })
    }

    pub fn cancel(&self) {
        self.0.iter().for_each(|job| job.progress().cancel());
    }
}

impl Studio {
    pub(super) fn poll_files(&mut self, context: &Context) {
        let news: Vec<_> = self.files.0.iter_mut().filter_map(BackgroundJob::poll).collect();
        self.files.0.retain(BackgroundJob::is_running);
        for news in news {
            context.request_repaint();
            match news {
                Ok(result) => self.take_file_result(context, result),
                Err(failure) => self.fail(failure),
            }
        }
    }

    fn take_file_result(&mut self, context: &Context, result: FileResult) {
        use FileResult::*;
        let current = self.document.history.revision();
        match result {
            Picked(purpose, path) => self.take_path(context, purpose, path, true),
            Cancelled => {}
            NoDialog(purpose) => self.ask_for_typed_path(purpose),
            Read(path, _, Ok(opened), revision) if revision == current => self.adopt(&path, opened),
            // The open project was edited meanwhile, so the user is asked about it again.
            Read(path, parameters, Ok(_), _) => {
                self.leave(context, Leaving::Open(path, parameters))
            }
            Read(.., Err(error), _) => self.fail(error),
            Exported(path, Ok(notes)) => {
                self.confirm(format!("Exported {}. {}", path.display(), notes.join(" ")));
            }
            Calibrated(Ok(calibration), revision) if revision == current => {
                let edits = self.document.project().edits_to(&calibration.project);
                self.change(Change::new("Calibrate", edits));
                let activities = count(calibration.activities.len(), "activity");
                self.confirm(format!("Calibrated {activities} to the log"));
                self.dialogs.extend(Dialog::notes(calibration.notes));
            }
            Calibrated(Ok(_), _) => {
                self.refuse("The project changed while the log was read. Calibrate again")
            }
            Calibrated(Err(CalibrationFailure::Ask(picker)), _) => {
                self.notice = None;
                self.dialogs.push(Dialog::Columns(picker))
            }
            Exported(_, Err(failure)) | Calibrated(Err(CalibrationFailure::Fail(failure)), _) => {
                self.fail(failure)
            }
        }
    }

    /// Makes a file that has been read the open document.
    pub(super) fn adopt(&mut self, path: &Path, Opened { project, notes, imported }: Opened) {
        self.replace_document(if imported {
            OpenDocument::imported(project, path)
        } else {
            OpenDocument::from_file(project, path)
        });
        self.preferences.remember(path);
        self.dialogs.extend(Dialog::notes(notes));
    }

    /// Uses files that were dropped on the window. A model is opened, with any Prosimos parameters
    /// that came with it. Parameters alone are imported, and a log calibrates the workflow on show.
    pub(super) fn take_dropped(&mut self, context: &Context, paths: Vec<PathBuf>) {
        let (mut parameters, models): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| formats::is_parameters(path));
        match (models.into_iter().next(), parameters.pop()) {
            (Some(table), _) if self.page == Page::Subscriptions && logs::is_log(&table) => {
                let import = Command::Subscription(subscriptions::SubscriptionAction::Import);
                self.use_path(context, Purpose::Import(import, &[]), table)
            }
            (Some(log), _)
                if logs::is_log(&log)
                    && self.workflow().is_some()
                    && !slackline_pipeline::import::is_job_table(&log) =>
            {
                self.calibrate(context, log, LogLayout::default())
            }
            (Some(model), parameters) => self.leave(context, Leaving::Open(model, parameters)),
            (None, Some(parameters)) => self.import_parameters(&parameters),
            (None, None) => {}
        }
    }

    /// Leaves the open project, after asking about unsaved work.
    pub(super) fn leave(&mut self, context: &Context, leaving: Leaving) {
        if let Some(reason) = self.objection() {
            self.fail(reason);
        } else if self.document.is_unsaved() {
            self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Unsaved(_)));
            self.dialogs.push(Dialog::Unsaved(leaving));
        } else {
            self.leave_now(context, leaving);
        }
    }

    pub(super) fn leave_now(&mut self, context: &Context, leaving: Leaving) {
        match leaving {
            Leaving::New => {
                self.replace_document(OpenDocument::untitled(empty_project(), "Untitled"))
            }
            Leaving::Sample(sample) => match sample.project() {
                Ok(project) => self.replace_document(OpenDocument::untitled(project, sample.name)),
                Err(fault) => self.fail(fault),
            },
            Leaving::Open(path, parameters) => {
                let revision = self.document.history.revision();
                self.files.0.push(BackgroundJob::once(context, move |_| {
                    let opened = formats::open(&path, parameters.as_deref());
                    FileResult::Read(path, parameters, opened, revision)
                }));
            }
            Leaving::Quit => {
                if let Some(mut autosave) = self.autosave.take() {
                    autosave.discard();
                }
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn save_project(&mut self, context: &Context, then: Option<Leaving>) {
        match self.document.path().map(Path::to_owned) {
            None => self.ask_for_path(context, Purpose::Save(then)),
            Some(path) if self.document.changed_on_disk() => {
                let purpose = Purpose::Save(then);
                self.dialogs.push(Dialog::Replace { purpose, path, changed: true });
            }
            Some(path) => self.use_path(context, Purpose::Save(then), path),
        }
    }

    pub(super) fn use_path(&mut self, context: &Context, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.take_dropped(context, vec![path]),
            Purpose::Parameters => self.import_parameters(&path),
            Purpose::Save(then) => match self.document.save_as(&path) {
                Ok(()) => {
                    self.preferences.remember(&path);
                    self.confirm(format!("Saved {}", path.display()));
                    if let Some(leaving) = then {
                        self.leave_now(context, leaving);
                    }
                }
                Err(error) => self.fail(error),
            },
            Purpose::Calibrate => self.calibrate(context, path, LogLayout::default()),
            Purpose::Import(command, _) => {
                self.editor.take_path(command, path, context, &frame!(self, context))
            }
            Purpose::Export(_) | Purpose::ExportLog | Purpose::Exhibit(..) | Purpose::Report => {
                let (project, page, overlay) =
                    (self.document.project().clone(), self.page.clone(), self.overlay.clone());
                self.files.0.push(BackgroundJob::once(context, move |progress| {
                    let without_notes = |written: Result<(), FileError>| {
                        written.map(|()| Vec::new()).map_err(|error| error.to_string())
                    };
                    let result = match (purpose, page.model(&project)) {
                        (Purpose::Exhibit(exhibit, _), _) => {
                            without_notes(formats::write_exhibit(&path, &exhibit))
                        }
                        (Purpose::ExportLog, Some(Model::Workflow(workflow))) => {
                            export(&project, workflow, &path, progress)
                        }
                        (Purpose::Report, Some(model)) => {
                            match report_on(&project, model, progress) {
                                Ok(report) => without_notes(formats::write_report(&path, &report)),
                                Err(_) => return FileResult::Cancelled,
                            }
                        }
                        (_, Some(model)) => formats::export(&path, &project, model, &overlay)
                            .map_err(|error| error.to_string()),
                        (_, None) => Err("No model is on show. Choose one to export.".to_owned()),
                    };
                    FileResult::Exported(path, result)
                }));
            }
        }
    }

    /// A snapshot of the project and of the workflow on show, if one is.
    fn workflow(&self) -> Option<(Project, Workflow)> {
        let project = self.document.project();
        let Model::Workflow(workflow) = self.page.model(project)? else { return None };
        Some((project.clone(), workflow.clone()))
    }

    pub(super) fn calibrate(&mut self, context: &Context, path: PathBuf, layout: LogLayout) {
        let Some((project, workflow)) = self.workflow() else { return };
        let revision = self.document.history.revision();
        self.confirm(format!("Reading {}…", path.display()));
        self.files.0.push(BackgroundJob::once(context, move |_| {
            FileResult::Calibrated(calibrate_to(&project, &workflow, path, layout), revision)
        }));
    }

    fn import_parameters(&mut self, path: &Path) {
        let mut project = self.document.project().clone();
        match formats::add_parameters(&mut project, path) {
            Ok(notes) => {
                let edits = self.document.project().edits_to(&project);
                self.change(Change::new("Import parameters", edits));
                self.dialogs.extend(Dialog::notes(notes));
            }
            Err(error) => self.fail(error),
        }
    }
}
