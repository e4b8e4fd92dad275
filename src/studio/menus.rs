//! The ways to reach a command: menus, buttons and keys.

use std::sync::LazyLock;

use egui::{
    Atom, Button, Context, Event, KeyboardShortcut, Modifiers, Response, RichText, Sense, Ui, Vec2,
};

use super::{
    command::Command,
    editor::{Arrangement, Stencil},
    scene::{Request, Scene},
};

/// The first keys of a command, as the platform writes them.
pub fn keys(context: &Context, command: Command) -> String {
    command.entry().keys.first().map(|keys| context.format_shortcut(keys)).unwrap_or_default()
}

pub fn bar(ui: &mut Ui, scene: &Scene) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for (title, groups) in Command::menus() {
            ui.menu_button(title, |ui| items(ui, scene, &groups));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let search = RichText::new(format!(
                "{}   {}",
                Command::Search.entry().label,
                keys(ui, Command::Search)
            ));
            if ui.button(search.weak()).clicked() {
                scene.run(Command::Search);
            }
            [Command::Redo, Command::Undo]
                .into_iter()
                .for_each(|command| drop(tool(ui, scene, command, 22.0)));
        });
    });
}

fn items(ui: &mut Ui, scene: &Scene, groups: &[Vec<Command>]) {
    ui.set_min_width(220.0);
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in group {
            let subject = match command {
                Command::Undo => scene.history.undoable(),
                Command::Redo => scene.history.redoable(),
                _ => None,
            };
            let name = command.entry().label;
            let label = subject
                .map_or(name.clone(), |subject| format!("{name} {}", subject.to_lowercase()));
            let hint = if command.is_on(scene, ui) {
                format!("✓  {}", keys(ui, command))
            } else {
                keys(ui, command)
            };
            let button = Button::new(label).shortcut_text(hint.trim_end());
            if ui.add_enabled(command.is_enabled(scene), button).accessible_name(name).clicked() {
                scene.run(command);
            }
        }
    }
}

/// The right-click menu of the canvas.
pub fn context(ui: &mut Ui, scene: &Scene) {
    use Command::*;
    if scene.selection.is_empty() {
        return items(
            ui,
            scene,
            &[Stencil::PALETTE.map(Place).into(), vec![Paste, SelectAll], vec![Tidy, Fit]],
        );
    }
    let usable = |commands: &[Command]| {
        commands.iter().copied().filter(|it| it.is_enabled(scene)).collect::<Vec<_>>()
    };
    let groups = [usable(&[Rename, Connect, Straighten]), usable(&[Cut, Copy, Duplicate, Delete])];
    items(ui, scene, &groups.into_iter().filter(|group| !group.is_empty()).collect::<Vec<_>>());
    for (title, commands) in [
        ("Append", usable(&Stencil::ALL.map(Append))),
        ("Change type", usable(&Stencil::ALL.map(Become))),
        ("Align", usable(&Arrangement::ALL.map(Arrange))),
    ] {
        if !commands.is_empty() {
            ui.menu_button(title, |ui| items(ui, scene, &[commands]));
        }
    }
}

/// A square button with a command's icon. One that picks something up can also be dragged from.
pub fn tool(ui: &mut Ui, scene: &Scene, command: Command, size: f32) -> Response {
    let entry = command.entry();
    let carries = matches!(command, Command::Place(_) | Command::Connect);
    let icon = RichText::new(entry.icon.map_or('?', char::from)).size(size * 0.6);
    let button = Button::selectable(command.is_on(scene, ui), (Atom::grow(), icon, Atom::grow()))
        .gap(0.0)
        .min_size(Vec2::splat(size));
    let button = button.sense(if carries { Sense::click_and_drag() } else { Sense::click() });
    let padding = std::mem::take(&mut ui.spacing_mut().button_padding);
    let response = ui.add_enabled(command.is_enabled(scene), button).accessible_name(&entry.label);
    ui.spacing_mut().button_padding = padding;
    if response.clicked() || response.drag_started() {
        scene.run(command);
    }
    response.on_hover_text(format!("{}   {}", entry.label, keys(ui, command)).trim_end())
}

/// A tab that is chosen by a command.
pub fn tab(ui: &mut Ui, scene: &Scene, command: Command, label: &str) {
    if ui.selectable_label(command.is_on(scene, ui), label).clicked() {
        scene.run(command);
    }
}

/// Every key of every command. egui lets extra Shift and Alt pass, so the most specific come first.
static SHORTCUTS: LazyLock<Vec<(KeyboardShortcut, Command)>> = LazyLock::new(|| {
    let keys = |command: Command| command.entry().keys.into_iter().map(move |keys| (keys, command));
    let mut all: Vec<_> = Command::all().into_iter().flat_map(keys).collect();
    all.sort_by_key(|(KeyboardShortcut { modifiers, .. }, _)| !(modifiers.shift || modifiers.alt));
    all
});

/// Takes this frame's shortcuts out of the input. A field that is being typed in is made to commit.
pub fn shortcuts(context: &Context) -> Vec<Request> {
    let focused = context.memory(|memory| memory.focused());
    let typing = context.text_edit_focused();
    let applies = |keys: &KeyboardShortcut, command: Command| match focused {
        None => true,
        Some(_) if typing => command.interrupts_typing(),
        // A button that has the focus keeps the keys that press it or move on from it.
        Some(_) => keys.modifiers != Modifiers::NONE || command.interrupts_typing(),
    };
    let mut requests = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let request = match event {
                Event::Key { key, modifiers, pressed: true, .. } => {
                    let pressed = |keys: &KeyboardShortcut| {
                        keys.logical_key == *key && modifiers.matches_logically(keys.modifiers)
                    };
                    let found = SHORTCUTS
                        .iter()
                        .find(|(keys, command)| pressed(keys) && applies(keys, *command));
                    found.map(|&(_, command)| Request::Run(command))
                }
                Event::Copy if !typing => Some(Request::Run(Command::Copy)),
                Event::Cut if !typing => Some(Request::Run(Command::Cut)),
                Event::Paste(text) if !typing => Some(Request::Paste(text.clone())),
                _ => None,
            };
            request.map(|request| requests.push(request)).is_none()
        });
    });
    if let Some(widget) = focused.filter(|_| typing && !requests.is_empty()) {
        context.memory_mut(|memory| memory.surrender_focus(widget));
    }
    requests
}
