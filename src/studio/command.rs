//! Every command, with its name, icon and keys. Menus, shortcuts and the search all read this table.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use lucide_icons::Icon;
use slackline_project::ModelKind;

use super::{
    arrange::Arrangement, canvas::Selection, deployments, editor::Tab, nets, pipelines,
    subscriptions, versions, workflows,
};
use crate::{experiments::Experiment, formats::Output};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Welcome,
    New,
    Open,
    OpenByPath,
    Save,
    SaveAs,
    Export(Output),
    Report,
    /// Adds a deployment that listens for traces.
    Monitor,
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
    Connect,
    Straighten,
    AddModel(ModelKind),
    DeleteModel,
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
    Tab(Tab),
    Subscriptions,
    /// Opens the experiment with this index.
    Experiment(usize),
    Toggle(Switch),
    Theme(ThemePreference),
    LargerText,
    SmallerText,
    /// Stops the background work of the editor on show.
    Cancel,
    Search,
    Shortcuts,
    Workflow(workflows::WorkflowAction),
    Version(versions::VersionAction),
    Pipeline(pipelines::PipelineAction),
    Net(nets::NetAction),
    Deployment(deployments::DeploymentAction),
    Subscription(subscriptions::SubscriptionAction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

/// Something in the window that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Switch {
    Outline,
    SidePanel,
    Results,
    Minimap,
    Grid,
}

impl Switch {
    pub const ALL: [Self; 5] =
        [Self::Outline, Self::SidePanel, Self::Results, Self::Minimap, Self::Grid];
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
    /// Its shortcuts. Menus show the first.
    pub keys: Vec<KeyboardShortcut>,
    /// Whether it picks something up, so that its button can be dragged from.
    pub is_carried: bool,
    while_typing: bool,
}

pub const PLAIN: Modifiers = Modifiers::NONE;
pub const SHIFT: Modifiers = Modifiers::SHIFT;
pub const CMD: Modifiers = Modifiers::COMMAND;
pub const CMD_SHIFT: Modifiers = CMD.plus(SHIFT);

pub fn entry(label: impl Into<String>, keys: &[(Modifiers, Key)]) -> Entry {
    let keys = keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect();
    Entry { label: label.into(), icon: None, keys, is_carried: false, while_typing: false }
}

/// The entry of a command with an icon and one key that is pressed alone.
pub fn keyed(label: &str, key: Key, icon: Icon) -> Entry {
    entry(label, &[(PLAIN, key)]).icon(icon)
}

/// The command for each of an editor's actions.
pub fn each<A: Copy + Into<Command>>(actions: &[A]) -> Vec<Command> {
    actions.iter().map(|&action| action.into()).collect()
}

impl Entry {
    pub fn carried(self) -> Self {
        Self { is_carried: true, ..self }
    }

    /// Makes its keys work while text is being typed too.
    pub fn while_typing(self) -> Self {
        Self { while_typing: true, ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }
}

impl Command {
    pub fn entry(self) -> Entry {
        match self {
            Self::Welcome => entry("Samples and recent files…", &[]),
            Self::New => entry("New project", &[(CMD, Key::N)]).while_typing(),
            Self::Open => entry("Open…", &[(CMD, Key::O)]).while_typing(),
            Self::OpenByPath => entry("Open by path…", &[(CMD_SHIFT, Key::O)]).while_typing(),
            Self::Save => entry("Save", &[(CMD, Key::S)]).while_typing(),
            Self::SaveAs => entry("Save as…", &[(CMD_SHIFT, Key::S)]).while_typing(),
            Self::Export(Output::Prosimos) => entry("Export Prosimos parameters…", &[]),
            Self::Export(Output::Airflow) => entry("Export as an Airflow DAG…", &[]),
            Self::Export(output) => {
                entry(format!("Export as {}…", output.extension().to_uppercase()), &[])
            }
            Self::Report => entry("Export a report…", &[(CMD, Key::E)]),
            Self::Monitor => entry("Monitor live traces", &[]),
            Self::Quit => entry("Quit", &[(CMD, Key::Q)]).while_typing(),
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
            Self::Find => entry("Find by name…", &[(CMD, Key::F)]).while_typing(),
            Self::Rename => entry("Rename", &[(PLAIN, Key::E), (PLAIN, Key::F2)]),
            Self::EditValues => entry("Edit values", &[(PLAIN, Key::Enter)]),
            Self::Connect => entry("Connect", &[(PLAIN, Key::C)]).icon(Icon::MoveUpRight).carried(),
            Self::Straighten => entry("Remove bend points", &[]).icon(Icon::Spline),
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
            Self::Table => entry("Table view", &[(CMD, Key::T)]).icon(Icon::Table).while_typing(),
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
            Self::Search => {
                entry("Search commands…", &[(CMD, Key::K), (CMD_SHIFT, Key::P)]).icon(Icon::Search)
            }
            Self::Shortcuts => entry("Keyboard shortcuts", &[(PLAIN, Key::F1)]),
            Self::AddModel(kind) => entry(format!("Add {}", kind.noun()), &[]),
            Self::DeleteModel => entry("Delete this model", &[]),
            Self::Tab(Tab::RESOURCES) => entry("Resources", &[(CMD, Key::R)]),
            Self::Tab(Tab::PROBLEMS) => entry("Problems", &[(CMD_SHIFT, Key::M)]),
            Self::Tab(tab) => entry(tab.name, &[]),
            Self::Subscriptions => entry("Subscriptions", &[]),
            Self::Experiment(index) => entry(Experiment::ALL[index].title, &[]),
            Self::Cancel => entry("Cancel background work", &[]),
            Self::Workflow(action) => action.entry(),
            Self::Version(action) => action.entry(),
            Self::Pipeline(action) => action.entry(),
            Self::Net(action) => action.entry(),
            Self::Deployment(action) => action.entry(),
            Self::Subscription(action) => action.entry(),
        }
    }

    /// False if it acts on the selection, and nothing that it can act on is selected.
    pub fn suits(self, selection: &Selection) -> bool {
        match self {
            Self::Cut | Self::Copy | Self::Duplicate => !selection.figures.is_empty(),
            Self::Delete => !selection.is_empty(),
            Self::Straighten => !selection.connectors.is_empty(),
            _ => true,
        }
    }

    /// Whether its keys also work while text is being typed.
    pub fn interrupts_typing(self) -> bool {
        self.entry().while_typing || matches!(self, Self::Search | Self::Tab(_) | Self::Toggle(_))
    }
}
