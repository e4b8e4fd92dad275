//! Asks for the path of a file: by the system's dialog, or typed where there is none.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use egui::Context;
use indexmap::IndexSet;
use slackline_base::files::{has_ending, table};
use slackline_mining::logs;
use slackline_view::chart::Exhibit;

use super::{FileResult, Leaving};
use crate::{
    formats::Output,
    studio::{app::Studio, command::Command, dialogs::Dialog, job::BackgroundJob},
};

/// Nobody cancels a dialog this fast, so an earlier empty answer means the system has no dialogs.
const NO_DIALOG: Duration = Duration::from_millis(600);

/// What a path is wanted for.
#[derive(Clone, Debug)]
pub enum Purpose {
    Open,
    Parameters,
    /// With what to do once it is saved.
    Save(Option<Leaving>),
    Export(Output),
    Calibrate,
    ExportLog,
    Report,
    /// With its ending.
    Exhibit(Box<Exhibit>, &'static str),
    /// A file with one of these endings, which the editor on show reads for one of its commands.
    Import(Command, &'static [&'static str]),
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Parameters | Self::Import(..) => "Import",
            Self::Save(_) => "Save",
            Self::Export(_) | Self::ExportLog | Self::Exhibit(..) | Self::Report => "Export",
            Self::Calibrate => "Calibrate",
        }
    }

    /// The endings that its files may have, the usual one first.
    fn endings(&self) -> Vec<&'static str> {
        match self {
            Self::Open => {
                let models = ["ron", "bpmn", "bpmn2", "xml", "pnml", "sm"];
                let all =
                    models.iter().chain(&table::ENDINGS).chain(slackline_traces::import::ENDINGS);
                IndexSet::<_>::from_iter(all.copied()).into_iter().collect()
            }
            Self::Exhibit(_, ending) => vec![ending],
            Self::Import(_, endings) => endings.to_vec(),
            Self::Parameters => vec!["json"],
            Self::Calibrate => logs::ENDINGS.into(),
            Self::Save(_) => vec![Output::Project.extension()],
            Self::Export(output) => vec![output.extension()],
            Self::ExportLog => vec!["csv", "xes"],
            Self::Report => vec!["html"],
        }
    }

    pub fn writes(&self) -> bool {
        matches!(
            self,
            Self::Save(_) | Self::Export(_) | Self::ExportLog | Self::Exhibit(..) | Self::Report
        )
    }
}

impl Studio {
    /// The folder last used, and a name to suggest there.
    fn suggestion(&self, purpose: &Purpose) -> (PathBuf, String) {
        let last = self.document.path().or(self.preferences.recent.first().map(|path| &**path));
        let folder =
            last.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = format!("{}.{}", self.document.name(), purpose.endings().first().unwrap_or(&""));
        (folder, if purpose.writes() { name } else { String::new() })
    }

    pub(crate) fn ask_for_typed_path(&mut self, purpose: Purpose) {
        let (folder, name) = self.suggestion(&purpose);
        self.dialogs.push(Dialog::Path { purpose, text: folder.join(name).display().to_string() });
    }

    pub(crate) fn ask_for_path(&mut self, context: &Context, purpose: Purpose) {
        if !self.host.has_file_dialogs {
            return self.ask_for_typed_path(purpose);
        }
        let (folder, name) = self.suggestion(&purpose);
        let dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_directory(folder);
        let dialog =
            dialog.add_filter(purpose.endings().join(", "), &purpose.endings()).set_file_name(name);
        let asked = Instant::now();
        // Some systems want the dialog made on this thread, and all allow waiting for it on another.
        let picked: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = if purpose.writes() {
            Box::pin(dialog.save_file())
        } else {
            Box::pin(dialog.pick_file())
        };
        self.files.0.push(BackgroundJob::once(context, move |_| {
            match pollster::block_on(picked) {
                Some(file) => FileResult::Picked(purpose, file.into()),
                None if asked.elapsed() < NO_DIALOG => FileResult::NoDialog(purpose),
                None => FileResult::Cancelled,
            }
        }));
    }

    /// Gives a path the ending it needs, and asks before replacing a file unless the system has.
    pub(crate) fn take_path(
        &mut self,
        context: &Context,
        purpose: Purpose,
        mut path: PathBuf,
        mut confirmed: bool,
    ) {
        if purpose.writes() && !has_ending(&path, &purpose.endings()) {
            path.add_extension(purpose.endings()[0]);
            confirmed = false;
        }
        if purpose.writes() && !confirmed && path.exists() {
            self.dialogs.push(Dialog::Replace { purpose, path, changed: false });
        } else {
            self.use_path(context, purpose, path);
        }
    }
}
