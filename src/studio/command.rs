//! Every command, with its name, icon and keys. Menus, shortcuts and the search all read this table.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use lucide_icons::Icon;

use super::{
    editor::{Arrangement, Stencil},
    preferences::{ResultsTab, SideTab},
    scene::Scene,
};
use crate::{answer::View, formats::Output};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Welcome,
    New,
    Open,
    OpenByPath,
    ImportParameters,
    Calibrate,
    ExportLog,
    Save,
    SaveAs,
    Export(Output),
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Lasso,
    /// Selects the nearest node in a direction.
    Go(Direction),
    NextFlow,
    Find,
    Rename,
    EditValues,
    /// Picks up a stencil, to put down with the pointer.
    Place(Stencil),
    /// Adds a stencil after the selection.
    Append(Stencil),
    Become(Stencil),
    ChoosePlace,
    ChooseAppend,
    ChooseBecome,
    Connect,
    Straighten,
    AddWorkflow,
    DeleteWorkflow,
    Tidy,
    Arrange(Arrangement),
    /// Moves the selection by a grid step, or by five.
    Nudge(Direction, bool),
    Pan(Direction),
    ZoomIn,
    ZoomOut,
    ActualSize,
    Fit,
    Table,
    Side(SideTab),
    Results(ResultsTab),
    Toggle(Switch),
    Theme(ThemePreference),
    LargerText,
    SmallerText,
    Overlay(View),
    Play,
    Simulate,
    CancelSimulation,
    Search,
    Shortcuts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

/// Something in the window that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Outline,
    SidePanel,
    Results,
    Minimap,
    Grid,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];

    fn describe(self) -> (&'static str, Key, egui::Vec2) {
        match self {
            Self::Left => ("left", Key::ArrowLeft, egui::Vec2::LEFT),
            Self::Right => ("right", Key::ArrowRight, egui::Vec2::RIGHT),
            Self::Up => ("up", Key::ArrowUp, egui::Vec2::UP),
            Self::Down => ("down", Key::ArrowDown, egui::Vec2::DOWN),
        }
    }

    pub fn vector(self) -> egui::Vec2 {
        self.describe().2
    }
}

/// How a command is offered.
pub struct Entry {
    pub label: String,
    pub icon: Option<Icon>,
    /// The first is the one that menus show.
    pub keys: Vec<KeyboardShortcut>,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CMD: Modifiers = Modifiers::COMMAND;
const CMD_SHIFT: Modifiers = CMD.plus(SHIFT);

fn entry(label: impl Into<String>, keys: &[(Modifiers, Key)]) -> Entry {
    let keys = keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect();
    Entry { label: label.into(), icon: None, keys }
}

impl Entry {
    fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }
}

impl Command {
    pub fn entry(self) -> Entry {
        match self {
            Self::Welcome => entry("Samples and recent files…", &[]),
            Self::New => entry("New project", &[(CMD, Key::N)]),
            Self::Open => entry("Open…", &[(CMD, Key::O)]),
            Self::OpenByPath => entry("Open by path…", &[(CMD_SHIFT, Key::O)]),
            Self::ImportParameters => entry("Import Prosimos parameters…", &[]),
            Self::Calibrate => entry("Calibrate to an event log…", &[]),
            Self::ExportLog => entry("Export a simulated event log…", &[]),
            Self::Save => entry("Save", &[(CMD, Key::S)]),
            Self::SaveAs => entry("Save as…", &[(CMD_SHIFT, Key::S)]),
            Self::Export(Output::Prosimos) => entry("Export Prosimos parameters…", &[]),
            Self::Export(output) => {
                entry(format!("Export as {}…", output.extension().to_uppercase()), &[])
            }
            Self::Quit => entry("Quit", &[(CMD, Key::Q)]),
            Self::Undo => entry("Undo", &[(CMD, Key::Z)]).icon(Icon::Undo2),
            Self::Redo => entry("Redo", &[(CMD_SHIFT, Key::Z), (CMD, Key::Y)]).icon(Icon::Redo2),
            Self::Cut => entry("Cut", &[(CMD, Key::X)]),
            Self::Copy => entry("Copy", &[(CMD, Key::C)]),
            Self::Paste => entry("Paste", &[(CMD, Key::V)]),
            Self::Duplicate => entry("Duplicate", &[(CMD, Key::D)]),
            Self::Delete => {
                entry("Delete", &[(PLAIN, Key::Delete), (PLAIN, Key::Backspace)]).icon(Icon::Trash2)
            }
            Self::SelectAll => entry("Select all", &[(CMD, Key::A)]),
            Self::Lasso => entry("Lasso", &[(PLAIN, Key::L)]).icon(Icon::SquareDashedMousePointer),
            Self::Go(to) => entry(
                format!("Select the next node {}", to.describe().0),
                &[(Modifiers::ALT, to.describe().1)],
            ),
            Self::NextFlow => entry("Select the next flow", &[(PLAIN, Key::F)]),
            Self::Find => entry("Find by name…", &[(CMD, Key::F)]),
            Self::Rename => entry("Rename", &[(PLAIN, Key::E), (PLAIN, Key::F2)]),
            Self::EditValues => entry("Edit values", &[(PLAIN, Key::Enter)]),
            Self::Place(stencil) => {
                entry(format!("Create {}", stencil.noun()), &[]).icon(stencil.icon())
            }
            Self::Append(stencil) => {
                let keys = stencil.key().map(|key| (PLAIN, key));
                entry(format!("Append {}", stencil.noun()), keys.as_slice()).icon(stencil.icon())
            }
            Self::Become(stencil) => entry(format!("Change to {}", stencil.noun()), &[]),
            Self::ChoosePlace => entry("Create…", &[(PLAIN, Key::N)]).icon(Icon::Ellipsis),
            Self::ChooseAppend => entry("Append…", &[(PLAIN, Key::A)]),
            Self::ChooseBecome => entry("Change type…", &[(PLAIN, Key::R)]).icon(Icon::Wrench),
            Self::Connect => entry("Connect", &[(PLAIN, Key::C)]).icon(Icon::MoveUpRight),
            Self::Straighten => entry("Remove bend points", &[]).icon(Icon::Spline),
            Self::AddWorkflow => entry("Add workflow", &[]).icon(Icon::Plus),
            Self::DeleteWorkflow => entry("Delete workflow", &[]),
            Self::Tidy => entry("Lay out automatically", &[(CMD, Key::L)]).icon(Icon::WandSparkles),
            Self::Arrange(arrangement) => entry(arrangement.label(), &[]),
            Self::Nudge(to, false) => {
                entry(format!("Nudge {}", to.describe().0), &[(PLAIN, to.describe().1)])
            }
            Self::Nudge(to, true) => {
                entry(format!("Nudge far {}", to.describe().0), &[(SHIFT, to.describe().1)])
            }
            Self::Pan(to) => {
                entry(format!("Scroll {}", to.describe().0), &[(CMD, to.describe().1)])
            }
            Self::ZoomIn => {
                entry("Zoom in", &[(CMD, Key::Plus), (CMD, Key::Equals)]).icon(Icon::ZoomIn)
            }
            Self::ZoomOut => entry("Zoom out", &[(CMD, Key::Minus)]).icon(Icon::ZoomOut),
            Self::ActualSize => entry("Actual size", &[(CMD, Key::Num0)]),
            Self::Fit => entry("Fit to window", &[(CMD, Key::Num1)]).icon(Icon::Maximize),
            Self::Table => entry("Table view", &[(CMD, Key::T)]).icon(Icon::Table),
            Self::Side(SideTab::Inspector) => entry("Inspector", &[]),
            Self::Side(SideTab::Resources) => entry("Resources", &[(CMD, Key::R)]),
            Self::Side(SideTab::Calendars) => entry("Calendars", &[]),
            Self::Results(ResultsTab::Plots) => entry("Plots", &[]),
            Self::Results(ResultsTab::Figures) => entry("Figures", &[]),
            Self::Results(ResultsTab::Problems) => entry("Problems", &[(CMD_SHIFT, Key::M)]),
            Self::Toggle(Switch::Outline) => entry("Show outline", &[(CMD, Key::B)]),
            Self::Toggle(Switch::SidePanel) => entry("Show side panel", &[(CMD, Key::I)]),
            Self::Toggle(Switch::Results) => entry("Show results", &[(CMD, Key::J)]),
            Self::Toggle(Switch::Minimap) => entry("Show minimap", &[]),
            Self::Toggle(Switch::Grid) => entry("Snap to grid", &[]),
            Self::Theme(ThemePreference::Light) => entry("Light theme", &[]),
            Self::Theme(ThemePreference::Dark) => entry("Dark theme", &[]),
            Self::Theme(ThemePreference::System) => entry("System theme", &[]),
            Self::LargerText => entry("Larger text", &[]),
            Self::SmallerText => entry("Smaller text", &[]),
            Self::Overlay(View::CriticalPath) => entry("Show critical path", &[(PLAIN, Key::Num1)]),
            Self::Overlay(View::Utilization) => entry("Show utilization", &[(PLAIN, Key::Num2)]),
            Self::Overlay(View::Waiting) => entry("Show waiting time", &[(PLAIN, Key::Num3)]),
            Self::Overlay(View::Traffic) => entry("Show traffic", &[(PLAIN, Key::Num4)]),
            Self::Overlay(View::Plain) => entry("Show no overlay", &[(PLAIN, Key::Num5)]),
            Self::Play => entry("Play cases", &[(PLAIN, Key::F5)]).icon(Icon::Play),
            Self::Simulate => entry("Simulate again", &[]),
            Self::CancelSimulation => entry("Cancel simulation", &[]),
            Self::Search => {
                entry("Search commands…", &[(CMD, Key::K), (CMD_SHIFT, Key::P)]).icon(Icon::Search)
            }
            Self::Shortcuts => entry("Keyboard shortcuts", &[(PLAIN, Key::F1)]),
        }
    }

    /// Whether its keys also work while text is being typed.
    pub fn interrupts_typing(self) -> bool {
        use Command::*;
        matches!(
            self,
            New | Open
                | OpenByPath
                | Save
                | SaveAs
                | Quit
                | Find
                | Search
                | Table
                | Side(_)
                | Toggle(_)
                | Play
        )
    }

    pub fn is_enabled(self, scene: &Scene) -> bool {
        let (nodes, flows) = (scene.selection.figures.len(), scene.selection.connectors.len());
        let only = scene.selection.only_figure().and_then(|id| scene.workflow.nodes.get(id));
        let on_canvas = !scene.showing_table;
        match self {
            Self::Undo => scene.history.undoable().is_some(),
            Self::Redo => scene.history.redoable().is_some(),
            Self::Cut | Self::Copy | Self::Duplicate | Self::Nudge(..) | Self::ChooseBecome => {
                on_canvas && nodes > 0
            }
            Self::Become(stencil) => on_canvas && nodes > 0 && stencil.is_single(),
            Self::Delete => on_canvas && nodes + flows > 0,
            Self::Rename | Self::NextFlow => on_canvas && nodes + flows == 1,
            Self::Append(stencil) => {
                on_canvas && stencil.can_follow(scene.workflow, scene.selection)
            }
            Self::Connect => {
                on_canvas && only.is_some_and(|node| node.kind.refuses_output().is_none())
            }
            Self::Straighten => on_canvas && flows > 0,
            Self::Arrange(arrangement) => on_canvas && nodes >= arrangement.least_nodes(),
            Self::Place(_) | Self::ChoosePlace | Self::ChooseAppend | Self::Paste | Self::Lasso => {
                on_canvas
            }
            Self::DeleteWorkflow => scene.project.workflows.len() > 1,
            Self::Play => scene.playing || scene.live.answer.solved.is_some(),
            Self::CancelSimulation => scene.live.progress().is_some(),
            _ => true,
        }
    }

    /// Whether what it turns on is on.
    pub fn is_on(self, scene: &Scene, context: &egui::Context) -> bool {
        let preferences = scene.preferences;
        match self {
            Self::Table => scene.showing_table,
            Self::Play => scene.playing,
            Self::Side(tab) => preferences.side_panel && preferences.side_tab == tab,
            Self::Results(tab) => preferences.results && preferences.results_tab == tab,
            Self::Toggle(Switch::Outline) => preferences.outline,
            Self::Toggle(Switch::SidePanel) => preferences.side_panel,
            Self::Toggle(Switch::Results) => preferences.results,
            Self::Toggle(Switch::Minimap) => preferences.minimap,
            Self::Toggle(Switch::Grid) => preferences.grid,
            Self::Theme(theme) => context.options(|options| options.theme_preference == theme),
            Self::Overlay(view) => preferences.view == view,
            _ => false,
        }
    }

    /// The menus, each with its groups of commands.
    pub fn menus() -> [(&'static str, Vec<Vec<Self>>); 7] {
        use Command::*;
        let exports =
            [Output::Svg, Output::Png, Output::Pdf, Output::Bpmn, Output::Prosimos].map(Export);
        let switches =
            [Switch::Outline, Switch::SidePanel, Switch::Results, Switch::Minimap, Switch::Grid]
                .map(Toggle);
        let themes =
            [ThemePreference::Light, ThemePreference::Dark, ThemePreference::System].map(Theme);
        [
            (
                "File",
                vec![
                    vec![New, Open, OpenByPath, Welcome],
                    vec![Save, SaveAs],
                    vec![ImportParameters, Calibrate],
                    exports.into_iter().chain([ExportLog]).collect(),
                    vec![Quit],
                ],
            ),
            (
                "Edit",
                vec![
                    vec![Undo, Redo],
                    vec![Cut, Copy, Paste, Duplicate, Delete],
                    vec![SelectAll, Lasso, Find],
                    vec![Rename, EditValues, ChooseBecome],
                ],
            ),
            (
                "Insert",
                vec![
                    vec![ChoosePlace, ChooseAppend, Connect],
                    Stencil::USUAL.map(Append).into(),
                    vec![AddWorkflow, DeleteWorkflow],
                ],
            ),
            ("Arrange", vec![vec![Tidy, Straighten], Arrangement::ALL.map(Arrange).into()]),
            (
                "View",
                vec![
                    vec![ZoomIn, ZoomOut, ActualSize, Fit],
                    vec![Table],
                    switches.into(),
                    themes.into(),
                    vec![LargerText, SmallerText],
                ],
            ),
            (
                "Analyze",
                vec![View::ALL.map(Overlay).into(), vec![Play], vec![Simulate, CancelSimulation]],
            ),
            ("Help", vec![vec![Search, Shortcuts]]),
        ]
    }

    /// Every command: those of the menus, then the rest.
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> =
            Self::menus().into_iter().flat_map(|(_, groups)| groups).flatten().collect();
        all.extend(Stencil::ALL.map(Self::Place));
        all.extend(Stencil::ALL.into_iter().filter(|it| it.is_single()).map(Self::Become));
        all.extend(
            Stencil::ALL
                .into_iter()
                .filter(|it| it.follows() && !Stencil::USUAL.contains(it))
                .map(Self::Append),
        );
        all.extend([SideTab::Inspector, SideTab::Resources, SideTab::Calendars].map(Self::Side));
        all.extend(
            [ResultsTab::Plots, ResultsTab::Figures, ResultsTab::Problems].map(Self::Results),
        );
        all.push(Self::NextFlow);
        for command in
            [Self::Go, Self::Pan, |to| Self::Nudge(to, false), |to| Self::Nudge(to, true)]
        {
            all.extend(Direction::ALL.map(command));
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_name_or_a_key() {
        let entries: Vec<Entry> = Command::all().into_iter().map(Command::entry).collect();
        for (index, entry) in entries.iter().enumerate() {
            for other in &entries[..index] {
                assert!(
                    entry.label != other.label
                        && entry.keys.iter().all(|key| !other.keys.contains(key)),
                    "{}",
                    entry.label
                );
            }
        }
    }
}
