//! Opening, saving and exporting, with the questions that keep work from being lost.

mod paths;

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};
pub use paths::Purpose;
use slackline_base::{files::FileError, units::count};
use slackline_mining::{
    calibration::Calibration,
    logs::{self, Layout},
};
use slackline_project::{Model, Project, file::Opened, report::report_on};
use slackline_workflow::Workflow;

use super::{
    app::{Studio, empty_project, frame},
    command::Command,
    dialogs::Dialog,
    document::Document,
    editor::{Page, Work},
    frame::Change,
    job::Job,
    logs::{Refusal, calibrate_to, export},
    recovery::Autosave,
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

enum Done {
    Picked(Purpose, PathBuf),
    Cancelled,
    NoDialog(Purpose),
    /// With its parameters, and the revision that was open when reading began.
    Read(PathBuf, Option<PathBuf>, Result<Opened, FileError>, u64),
    Exported(PathBuf, Result<Vec<String>, String>),
    /// With the revision that was calibrated.
    Calibrated(Result<Calibration, Refusal>, u64),
}

/// The file operations under way.
#[derive(Default)]
pub struct Files(Vec<Job<Done>>);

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
        let news: Vec<_> = self.files.0.iter_mut().filter_map(Job::poll).collect();
        self.files.0.retain(Job::is_running);
        for news in news {
            context.request_repaint();
            match news {
                Ok(Done::Picked(purpose, path)) => self.take_path(context, purpose, path, true),
                Ok(Done::Cancelled) => {}
                Ok(Done::NoDialog(purpose)) => self.ask_for_typed_path(purpose),
                Ok(Done::Read(path, _, Ok(opened), revision))
                    if revision == self.document.history.revision() =>
                {
                    self.adopt(&path, opened)
                }
                Ok(Done::Read(path, parameters, Ok(_), _)) => {
                    self.leave(context, Leaving::Open(path, parameters))
                }
                Ok(Done::Exported(path, Ok(notes))) => {
                    self.confirm(format!("Exported {}. {}", path.display(), notes.join(" ")));
                }
                Ok(Done::Calibrated(Ok(calibration), revision))
                    if revision == self.document.history.revision() =>
                {
                    self.change(Change::new(
                        "Calibrate",
                        self.document.project().edits_to(&calibration.project),
                    ));
                    self.confirm(format!(
                        "Calibrated {} to the log",
                        count(calibration.activities.len(), "activity")
                    ));
                    self.dialogs.extend(Dialog::notes(calibration.notes));
                }
                Ok(Done::Calibrated(Ok(_), _)) => {
                    self.refuse("The project changed while the log was read. Calibrate again")
                }
                Ok(Done::Calibrated(Err(Refusal::Ask(picker)), _)) => {
                    self.notice = None;
                    self.dialogs.push(Dialog::Columns(picker))
                }
                Ok(Done::Read(.., Err(error), _)) => self.dialogs.push(Dialog::failure(error)),
                Ok(
                    Done::Exported(_, Err(failure))
                    | Done::Calibrated(Err(Refusal::Fail(failure)), _),
                )
                | Err(failure) => self.dialogs.push(Dialog::failure(failure)),
            }
        }
    }

    /// Makes a file that has been read the open document.
    pub(super) fn adopt(&mut self, path: &Path, Opened { project, notes, imported }: Opened) {
        self.replace_document(if imported {
            Document::imported(project, path)
        } else {
            Document::from_file(project, path)
        });
        self.preferences.remember(path);
        self.dialogs.extend(Dialog::notes(notes));
    }

    /// A model opens, with a JSON file dropped beside it as its parameters. JSON alone is imported,
    /// and a log is calibrated to.
    pub(super) fn take_dropped(&mut self, context: &Context, paths: Vec<PathBuf>) {
        let (mut parameters, models): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| formats::is_parameters(path));
        match (models.into_iter().next(), parameters.pop()) {
            (Some(table), _) if self.page == Page::Subscriptions && logs::is_log(&table) => self
                .use_path(
                    context,
                    Purpose::Import(
                        Command::Subscription(subscriptions::SubscriptionAction::Import),
                        &[],
                    ),
                    table,
                ),
            (Some(log), _)
                if logs::is_log(&log)
                    && self.workflow().is_some()
                    && !slackline_pipeline::import::is_job_table(&log) =>
            {
                self.calibrate(context, log, Layout::default())
            }
            (Some(model), parameters) => self.leave(context, Leaving::Open(model, parameters)),
            (None, Some(parameters)) => self.import_parameters(&parameters),
            (None, None) => {}
        }
    }

    /// Leaves the open project, after asking about unsaved work.
    pub(super) fn leave(&mut self, context: &Context, leaving: Leaving) {
        if let Some(reason) = self.objection() {
            self.dialogs.push(Dialog::failure(reason));
        } else if self.document.is_unsaved() {
            self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Unsaved(_)));
            self.dialogs.push(Dialog::Unsaved(leaving));
        } else {
            self.leave_now(context, leaving);
        }
    }

    pub(super) fn leave_now(&mut self, context: &Context, leaving: Leaving) {
        match leaving {
            Leaving::New => self.replace_document(Document::untitled(empty_project(), "Untitled")),
            Leaving::Sample(sample) => match sample.project() {
                Ok(project) => self.replace_document(Document::untitled(project, sample.name)),
                Err(fault) => self.dialogs.push(Dialog::failure(fault)),
            },
            Leaving::Open(path, parameters) => {
                let revision = self.document.history.revision();
                self.files.0.push(Job::once(context, move |_| {
                    let opened = formats::open(&path, parameters.as_deref());
                    Done::Read(path, parameters, opened, revision)
                }));
            }
            Leaving::Quit => {
                self.autosave.take().iter_mut().for_each(Autosave::discard);
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn save_project(&mut self, context: &Context, then: Option<Leaving>) {
        match self.document.path().map(Path::to_owned) {
            None => self.ask_for_path(context, Purpose::Save(then)),
            Some(path) if self.document.changed_on_disk() => {
                self.dialogs.push(Dialog::Replace {
                    purpose: Purpose::Save(then),
                    path,
                    changed: true,
                });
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
                    then.into_iter().for_each(|leaving| self.leave_now(context, leaving));
                }
                Err(error) => self.dialogs.push(Dialog::failure(error)),
            },
            Purpose::Calibrate => self.calibrate(context, path, Layout::default()),
            Purpose::Import(command, _) => {
                self.editor.take_path(command, path, context, &frame!(self, context))
            }
            Purpose::Export(_) | Purpose::ExportLog | Purpose::Exhibit(..) | Purpose::Report => {
                let (project, page, overlay) =
                    (self.document.project().clone(), self.page.clone(), self.overlay.clone());
                self.files.0.push(Job::once(context, move |progress| {
                    let result = match (purpose, page.model(&project)) {
                        (Purpose::Exhibit(exhibit, _), _) => {
                            formats::write_exhibit(&path, &exhibit)
                                .map(|()| Vec::new())
                                .map_err(|error| error.to_string())
                        }
                        (Purpose::ExportLog, Some(Model::Workflow(workflow))) => {
                            export(&project, workflow, &path, progress)
                        }
                        (Purpose::Report, Some(model)) => {
                            match report_on(&project, model, progress) {
                                Ok(report) => formats::write_report(&path, &report)
                                    .map(|()| Vec::new())
                                    .map_err(|error| error.to_string()),
                                Err(_) => return Done::Cancelled,
                            }
                        }
                        (_, Some(model)) => formats::export(&path, &project, model, &overlay)
                            .map_err(|error| error.to_string()),
                        (_, None) => Err("No model is on show. Choose one to export.".to_owned()),
                    };
                    Done::Exported(path, result)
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

    pub(super) fn calibrate(&mut self, context: &Context, path: PathBuf, layout: Layout) {
        let Some((project, workflow)) = self.workflow() else { return };
        let revision = self.document.history.revision();
        self.confirm(format!("Reading {}…", path.display()));
        self.files.0.push(Job::once(context, move |_| {
            Done::Calibrated(calibrate_to(&project, &workflow, path, layout), revision)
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
            Err(error) => self.dialogs.push(Dialog::failure(error)),
        }
    }
}
