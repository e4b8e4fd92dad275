//! The commands that are available in this frame: the shell's, and those of the editor on show.

use egui::{Context, ThemePreference};
use slackline_project::{Model, ModelKind};

use super::{
    arrange::Arrangement,
    command::{Command, Direction, Switch},
    editor::{Editor, Page, Tab},
    frame::FrameContext,
    what_if,
};
use crate::{experiments, formats::Output};

/// Where a group of commands is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    Insert,
    Arrange,
    View,
    Analyze,
    Experiments,
    Help,
    /// As buttons above the canvas, from right to left.
    Toolbar,
    /// Only the search and its keys reach it.
    Unlisted,
}

impl Menu {
    pub const BAR: [Self; 8] = [
        Self::File,
        Self::Edit,
        Self::Insert,
        Self::Arrange,
        Self::View,
        Self::Analyze,
        Self::Experiments,
        Self::Help,
    ];
}

#[derive(Clone, Copy, Debug)]
struct OfferedCommand {
    command: Command,
    is_enabled: bool,
    is_on: bool,
    /// Whether the editor carries it out.
    is_editors: bool,
}

#[derive(Debug, Default)]
pub struct Offers {
    groups: Vec<(Menu, Vec<Command>)>,
    offers: Vec<OfferedCommand>,
    pub tabs: Vec<Tab>,
}

impl Offers {
    pub fn of(editor: &mut dyn Editor, context: &Context, frame: &FrameContext) -> Self {
        let has_canvas = editor.drawing().is_some();
        let mut all = Self { tabs: editor.tabs(), ..Self::default() };
        if let Some(model) = frame.model() {
            all.tabs.extend(what_if::tabs(model));
            if !matches!(model, Model::Net(_)) {
                all.tabs.push(Tab::WATCHES);
            }
            all.tabs.push(Tab::PROBLEMS);
        }
        let tabs = (Menu::Unlisted, all.tabs.iter().copied().map(Command::Tab).collect());
        let shell = leading().into_iter().chain([tabs]).map(|group| (group, false));
        let editors = editor.commands().into_iter().map(|group| (group, true));
        let rest = trailing(has_canvas).into_iter().map(|group| (group, false));
        for ((menu, commands), is_editors) in shell.chain(editors).chain(rest) {
            for &command in &commands {
                let (is_enabled, is_on) = match command {
                    _ if all.find(command).is_some() => continue,
                    _ if is_editors => {
                        (editor.is_enabled(command, frame), editor.is_on(command, frame))
                    }
                    Command::Tab(tab) => {
                        (true, frame.preferences.open_tab(&all.tabs, tab.is_beside) == Some(tab))
                    }
                    _ => (is_enabled(command, frame), is_on(command, context, frame)),
                };
                all.offers.push(OfferedCommand { command, is_enabled, is_on, is_editors });
            }
            all.groups.push((menu, commands));
        }
        all
    }

    fn find(&self, command: Command) -> Option<&OfferedCommand> {
        self.offers.iter().find(|offer| offer.command == command)
    }

    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.offers.iter().map(|offer| offer.command)
    }

    pub fn groups(&self, menu: Menu) -> impl Iterator<Item = &[Command]> {
        self.groups.iter().filter(move |group| group.0 == menu).map(|group| &group.1[..])
    }

    pub fn is_enabled(&self, command: Command) -> bool {
        self.find(command).is_some_and(|offer| offer.is_enabled)
    }

    pub fn is_on(&self, command: Command) -> bool {
        self.find(command).is_some_and(|offer| offer.is_on)
    }

    pub fn is_editors(&self, command: Command) -> bool {
        self.find(command).is_some_and(|offer| offer.is_editors)
    }
}

/// The shell's groups that come before an editor's.
fn leading() -> Vec<(Menu, Vec<Command>)> {
    use Command::*;
    vec![
        (Menu::File, vec![New, Open, OpenByPath, Welcome, Monitor]),
        (Menu::File, vec![Save, SaveAs]),
        (Menu::Edit, vec![Undo, Redo]),
    ]
}

/// The shell's groups that come after an editor's.
fn trailing(has_canvas: bool) -> Vec<(Menu, Vec<Command>)> {
    use Command::*;
    let nudges =
        [Go, Pan, |to| Nudge(to, false), |to| Nudge(to, true)].map(|it| Direction::ALL.map(it));
    let on_canvas = [
        (Menu::File, [Output::Svg, Output::Png, Output::Pdf].map(Export).into()),
        (Menu::Edit, vec![SelectAll, Lasso, Find]),
        (Menu::Edit, vec![Rename, EditValues]),
        (Menu::Insert, vec![Connect]),
        (Menu::Arrange, Arrangement::ALL.map(Arrange).into()),
        (Menu::View, vec![ZoomIn, ZoomOut, ActualSize, Fit]),
        (Menu::Toolbar, vec![Fit, ZoomIn, ZoomOut]),
        (Menu::Unlisted, nudges.into_iter().flatten().chain([NextFlow]).collect()),
    ];
    let themes = [ThemePreference::Light, ThemePreference::Dark, ThemePreference::System];
    let always = [
        (Menu::File, vec![Report]),
        (Menu::File, vec![Quit]),
        (Menu::Insert, ModelKind::ALL.map(AddModel).into_iter().chain([DeleteModel]).collect()),
        (Menu::View, vec![Subscriptions]),
        (Menu::View, Switch::ALL.map(Toggle).into()),
        (Menu::View, themes.map(Theme).into()),
        (Menu::View, vec![LargerText, SmallerText]),
        (Menu::Analyze, vec![Cancel]),
        (Menu::Experiments, (0..experiments::Experiment::ALL.len()).map(Experiment).collect()),
        (Menu::Help, vec![Search, Shortcuts]),
    ];
    on_canvas.into_iter().filter(|_| has_canvas).chain(always).collect()
}

fn is_enabled(command: Command, frame: &FrameContext) -> bool {
    let (figures, connectors) = (frame.selection.figures.len(), frame.selection.connectors.len());
    match command {
        Command::Undo => frame.history.undoable().is_some(),
        Command::Redo => frame.history.redoable().is_some(),
        Command::Report => frame.model().is_some(),
        Command::Nudge(..) => figures > 0,
        Command::Rename | Command::NextFlow => figures + connectors == 1,
        Command::Connect => frame.selection.only_figure().is_some(),
        Command::Arrange(arrangement) => figures >= arrangement.least_figures(),
        Command::DeleteModel => frame.model().is_some() && frame.project.models().nth(1).is_some(),
        _ => true,
    }
}

fn is_on(command: Command, context: &Context, frame: &FrameContext) -> bool {
    match command {
        Command::Toggle(switch) => frame.preferences.is_on(switch),
        Command::Theme(theme) => context.options(|options| options.theme_preference == theme),
        Command::Subscriptions => *frame.page == Page::Subscriptions,
        Command::Experiment(index) => *frame.page == Page::Experiment(index),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use slackline_project::ModelId;

    #[test]
    fn no_two_commands_of_a_page_share_a_name_or_a_key() {
        let models = ModelKind::ALL.map(|kind| Page::Model(ModelId(kind, "a".into())));
        for editor in models.iter().chain([&Page::Subscriptions]).map(Page::editor) {
            let groups = leading().into_iter().chain(editor.commands()).chain(trailing(true));
            let all: Vec<Command> = groups
                .flat_map(|group| group.1)
                .chain(editor.tabs().into_iter().map(Command::Tab))
                .collect();
            for (a, b) in
                all.iter().flat_map(|a| all.iter().map(move |b| (a, b))).filter(|(a, b)| a != b)
            {
                let (a, b) = (a.entry(), b.entry());
                assert!(
                    a.label != b.label && a.keys.iter().all(|key| !b.keys.contains(key)),
                    "{}",
                    a.label
                );
            }
        }
    }
}
