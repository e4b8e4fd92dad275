//! The questions and messages that cover the window. Enter presses the first button, and Escape
//! closes the dialog.

use std::{cell::RefCell, path::PathBuf};

use egui::{
    AtomExt, Button, Context, Key, Modal, Modifiers, RichText, ScrollArea, TextEdit, Ui, vec2,
};

use super::{
    app::Studio,
    command::Command,
    fields::select_all,
    files::{Leaving, Purpose},
    frame::Request,
    logs::ColumnPicker,
    recovery::Orphan,
    theme::{GAP, bold, section},
};
use crate::samples::Sample;

pub enum Dialog {
    Welcome,
    /// With the commands of the page on show.
    Shortcuts(Vec<Command>),
    Message {
        title: &'static str,
        lines: Vec<String>,
    },
    Unsaved(Leaving),
    /// `changed` if it is the project's own file, which something else has written.
    Replace {
        purpose: Purpose,
        path: PathBuf,
        changed: bool,
    },
    Path {
        purpose: Purpose,
        text: String,
    },
    Recover(Orphan),
    Columns(Box<ColumnPicker>),
}

impl Dialog {
    pub fn failure(message: impl ToString) -> Self {
        Self::Message { title: "That did not work", lines: vec![message.to_string()] }
    }

    pub fn notes(lines: Vec<String>) -> Option<Self> {
        (!lines.is_empty())
            .then_some(Self::Message { title: "Not everything was carried over", lines })
    }

    fn title_and_buttons(&self) -> (&'static str, Vec<&'static str>) {
        match self {
            Self::Welcome => ("Welcome to Slackline", vec!["Close"]),
            Self::Shortcuts(_) => ("Keyboard shortcuts", vec!["Close"]),
            Self::Message { title, .. } => (title, vec!["OK"]),
            Self::Unsaved(_) => ("Save your changes?", vec!["Save", "Discard changes", "Cancel"]),
            Self::Replace { changed: true, .. } => (
                "The file has changed on disk",
                vec!["Save under another name…", "Replace", "Cancel"],
            ),
            Self::Replace { .. } => {
                ("The file exists", vec!["Choose another name…", "Replace", "Cancel"])
            }
            Self::Path { purpose, .. } => {
                ("Type the path of the file", vec![purpose.title(), "Cancel"])
            }
            Self::Columns(_) => ("How is this log laid out?", vec!["Calibrate", "Cancel"]),
            Self::Recover(_) => ("Recover unsaved work?", vec!["Recover", "Delete it", "Not now"]),
        }
    }

    fn body(
        &mut self,
        ui: &mut Ui,
        name: &str,
        recent: &[PathBuf],
        requests: &RefCell<Vec<Request>>,
    ) {
        let text = match self {
            Self::Welcome => return welcome(ui, recent, requests),
            Self::Shortcuts(commands) => return shortcuts(ui, commands),
            Self::Columns(picker) => return picker.show(ui),
            Self::Path { text, purpose } => {
                let id = egui::Id::unique("path");
                if ui.memory(|memory| memory.focused().is_none()) {
                    select_all(ui, id, text);
                    ui.memory_mut(|memory| memory.request_focus(id));
                }
                ui.add(TextEdit::singleline(text).id(id).desired_width(f32::INFINITY))
                    .accessible_name("Path");
                if purpose.writes() {
                    return;
                }
                "A file can also be dropped on the window.".to_owned()
            }
            Self::Message { lines, .. } => lines.join("\n\n"),
            Self::Unsaved(_) => format!("\"{name}\" has changes that are not saved."),
            Self::Replace { path, changed: true, .. } => format!(
                "{} may hold changes from elsewhere. Replacing it loses them.",
                path.display()
            ),
            Self::Replace { path, .. } => {
                format!("Replacing {} loses what it holds.", path.display())
            }
            Self::Recover(orphan) => {
                let path = orphan.original.as_ref().map(|path| path.display().to_string());
                let project = path.as_deref().unwrap_or("a project with no file");
                format!("Slackline ended without saving the changes to {project}.")
            }
        };
        ui.add(egui::Label::new(text).selectable(true));
    }
}

impl Studio {
    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialogs.pop() else { return };
        let (title, buttons) = dialog.title_and_buttons();
        let requests = RefCell::default();
        let modal = Modal::new(egui::Id::unique(title))
            .frame(egui::Frame::popup(&context.global_style()).inner_margin(16))
            .show(context, |ui| {
                ui.set_width(460.0);
                let on_button =
                    ui.memory(|memory| memory.focused().is_some()) && !ui.text_edit_focused();
                let enter = !on_button
                    && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
                ui.heading(title);
                ui.add_space(GAP);
                let room = context.content_rect().height() - 180.0;
                ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
                    dialog.body(ui, &self.document.name(), &self.preferences.recent, &requests);
                });
                ui.add_space(GAP);
                let row = ui.horizontal(|ui| {
                    let clicks = buttons.iter().enumerate().map(|(index, &label)| {
                        ui.add(Button::new(label).selected(index == 0)).clicked()
                    });
                    clicks.collect::<Vec<_>>().iter().position(|&clicked| clicked)
                });
                row.inner.or(enter.then_some(0))
            });
        let requests = requests.into_inner();
        match modal.inner {
            None if !modal.should_close() && requests.is_empty() => {
                return self.dialogs.push(dialog);
            }
            None => requests.into_iter().for_each(|request| self.carry_out(context, request)),
            Some(button) => self.answer_dialog(context, dialog, button),
        }
        context.memory_mut(|memory| memory.stop_text_input());
        context.request_repaint();
    }

    fn answer_dialog(&mut self, context: &Context, dialog: Dialog, button: usize) {
        match (dialog, button) {
            (Dialog::Unsaved(leaving), 0) => self.save_project(context, Some(leaving)),
            (Dialog::Unsaved(leaving), 1) => self.leave_now(context, leaving),
            (Dialog::Replace { purpose, .. }, 0) => self.ask_for_path(context, purpose),
            (Dialog::Replace { purpose, path, .. }, 1) => self.use_path(context, purpose, path),
            // A path copied from a file manager may come in quotes.
            (Dialog::Path { purpose, text, .. }, 0) => {
                self.take_path(context, purpose, text.trim().trim_matches('"').into(), false)
            }
            (Dialog::Recover(orphan), 0) => match orphan.open() {
                Ok(document) => {
                    self.replace_document(document);
                    if let Some(autosave) = &mut self.autosave {
                        autosave.replace(orphan);
                    }
                }
                Err(error) => self.fail(error),
            },
            (Dialog::Columns(picker), 0) => self.calibrate(context, picker.path, picker.layout),
            (Dialog::Recover(orphan), 1) => orphan.discard(),
            _ => {}
        }
    }
}

fn welcome(ui: &mut Ui, recent: &[PathBuf], requests: &RefCell<Vec<Request>>) {
    let offer = |ui: &mut Ui, name: &str, about: &str, request: Request| {
        let detail = RichText::new(about).weak().small().atom_shrink(true);
        let button = Button::new((bold(name), detail, egui::Atom::grow())).truncate();
        let response = ui.add(button.min_size(vec2(ui.available_width(), 28.0)));
        if response.accessible_name(name).on_hover_text(about).clicked() {
            requests.borrow_mut().push(request);
        }
    };
    ui.label("Draw or import a workflow or a pipeline, and see whether it meets its deadline as you edit.");
    offer(ui, "New project", "An empty canvas", Request::Run(Command::New));
    let kinds = "A project, BPMN, PNML, dbt, a job table or traces";
    offer(ui, "Open a file…", kinds, Request::Run(Command::Open));
    section(ui, "Samples");
    for &sample in Sample::ALL {
        offer(ui, sample.name, sample.about, Request::OpenSample(sample));
    }
    section(ui, "Recent files");
    if recent.is_empty() {
        ui.weak("Files that you open or save will be listed here.");
    }
    for path in recent {
        let folder = path.parent().unwrap_or(path).display().to_string();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        offer(ui, &name, &folder, Request::Open(path.clone()));
    }
}

fn shortcuts(ui: &mut Ui, commands: &[Command]) {
    egui::Grid::new("shortcuts").striped(true).min_col_width(210.0).show(ui, |ui| {
        let entries = commands.iter().copied().map(Command::entry);
        for entry in entries.filter(|entry| !entry.keys.is_empty()) {
            let keys: Vec<String> =
                entry.keys.iter().map(|keys| ui.format_shortcut(keys)).collect();
            ui.label(entry.label);
            ui.weak(keys.join(" or "));
            ui.end_row();
        }
    });
}
