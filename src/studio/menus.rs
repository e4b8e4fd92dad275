//! The ways to reach a command: menus, buttons and keys.

use egui::{
    Atom, Button, Context, Event, KeyboardShortcut, Modifiers, Response, RichText, Sense, Ui, Vec2,
};

use super::{
    arrange::Arrangement,
    command::Command,
    editor::Drawing,
    frame::{FrameContext, Request},
    offers::{Menu, Offers},
};

/// The first keys of a command, as the platform writes them.
pub fn keys(context: &Context, command: Command) -> String {
    command.entry().keys.first().map(|keys| context.format_shortcut(keys)).unwrap_or_default()
}

pub fn bar(ui: &mut Ui, frame: &FrameContext) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for menu in Menu::BAR {
            ui.menu_button(format!("{menu:?}"), |ui| items(ui, frame, frame.offers.groups(menu)));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let label = Command::Search.entry().label;
            let search = RichText::new(format!("{label}   {}", keys(ui, Command::Search)));
            if ui.button(search.weak()).clicked() {
                frame.run(Command::Search);
            }
            tool(ui, frame, Command::Redo, 22.0);
            tool(ui, frame, Command::Undo, 22.0);
        });
    });
}

pub fn items<'a>(
    ui: &mut Ui,
    frame: &FrameContext,
    groups: impl IntoIterator<Item = &'a [Command]>,
) {
    ui.set_min_width(220.0);
    for (index, group) in groups.into_iter().filter(|group| !group.is_empty()).enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in group {
            let subject = match command {
                Command::Undo => frame.history.undoable(),
                Command::Redo => frame.history.redoable(),
                _ => None,
            };
            let name = command.entry().label;
            let label = subject
                .map_or(name.clone(), |subject| format!("{name} {}", subject.to_lowercase()));
            let hint = if frame.offers.is_on(command) {
                format!("✓  {}", keys(ui, command))
            } else {
                keys(ui, command)
            };
            let button = Button::new(label).shortcut_text(hint.trim_end());
            let response = ui.add_enabled(frame.offers.is_enabled(command), button);
            if response.accessible_name(name).clicked() {
                frame.run(command);
            }
        }
    }
}

/// The right-click menu of the canvas.
pub fn context(ui: &mut Ui, frame: &FrameContext, drawing: &dyn Drawing) {
    use Command::*;
    let usable = |commands: &[Command]| -> Vec<Command> {
        commands.iter().copied().filter(|&it| frame.offers.is_enabled(it)).collect()
    };
    if frame.selection.is_empty() {
        let (edits, view) = (usable(&[Paste, SelectAll]), usable(&[Tidy, Fit]));
        return items(ui, frame, [&drawing.palette()[..], &edits, &view]);
    }
    let lists =
        [drawing.submenus(), vec![("Align", Arrangement::ALL.map(Arrange).into())]].concat();
    let clipboard = [Cut, Copy, Duplicate, Delete];
    let is_listed =
        |it: &Command| clipboard.contains(it) || lists.iter().any(|list| list.1.contains(it));
    let own: Vec<Command> =
        [Rename].into_iter().chain(drawing.pad()).filter(|it| !is_listed(it)).collect();
    items(ui, frame, [&usable(&own)[..], &usable(&clipboard)]);
    for (title, commands) in lists.iter().map(|(title, commands)| (*title, usable(commands))) {
        if !commands.is_empty() {
            ui.menu_button(title, |ui| items(ui, frame, [&commands[..]]));
        }
    }
}

/// A button with a command's name.
pub fn button(ui: &mut Ui, frame: &FrameContext, command: impl Into<Command>) {
    let command = command.into();
    let button = Button::new(command.entry().label).selected(frame.offers.is_on(command));
    if ui.add_enabled(frame.offers.is_enabled(command), button).clicked() {
        frame.run(command);
    }
}

/// A button for each of some commands that is enabled.
pub fn enabled_buttons<A: Copy + Into<Command>>(ui: &mut Ui, frame: &FrameContext, actions: &[A]) {
    for &action in actions {
        if frame.offers.is_enabled(action.into()) {
            button(ui, frame, action);
        }
    }
}

/// A square button with a command's icon. One that picks something up can also be dragged from.
pub fn tool(ui: &mut Ui, frame: &FrameContext, command: Command, size: f32) -> Response {
    let entry = command.entry();
    let icon = RichText::new(entry.icon.map_or('?', char::from)).size(size * 0.6);
    let button =
        Button::selectable(frame.offers.is_on(command), (Atom::grow(), icon, Atom::grow()))
            .gap(0.0)
            .min_size(Vec2::splat(size));
    let button =
        button.sense(if entry.is_carried { Sense::click_and_drag() } else { Sense::click() });
    let padding = std::mem::take(&mut ui.spacing_mut().button_padding);
    let response =
        ui.add_enabled(frame.offers.is_enabled(command), button).accessible_name(&entry.label);
    ui.spacing_mut().button_padding = padding;
    if response.clicked() || response.drag_started() {
        frame.run(command);
    }
    response.on_hover_text(format!("{}   {}", entry.label, keys(ui, command)).trim_end())
}

/// A tab that is chosen by a command.
pub fn tab(ui: &mut Ui, frame: &FrameContext, command: Command, label: &str) {
    if ui.selectable_label(frame.offers.is_on(command), label).clicked() {
        frame.run(command);
    }
}

/// Takes this frame's shortcuts out of the input. A field that is being typed in is made to commit.
pub fn shortcuts(context: &Context, offers: &Offers) -> Vec<Request> {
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
                    let keys = |command: Command| {
                        command.entry().keys.into_iter().map(move |keys| (keys, command))
                    };
                    let found = offers
                        .commands()
                        .flat_map(keys)
                        .filter(|(keys, command)| pressed(keys) && applies(keys, *command));
                    // egui ignores an extra Shift or Alt, so a shortcut that has one is preferred.
                    found
                        .min_by_key(|(keys, _)| !(keys.modifiers.shift || keys.modifiers.alt))
                        .map(|(_, command)| Request::Run(command))
                }
                Event::Copy if !typing => Some(Request::Run(Command::Copy)),
                Event::Cut if !typing => Some(Request::Run(Command::Cut)),
                Event::Paste(text) if !typing => Some(Request::Paste(text.clone())),
                _ => None,
            };
            let is_left = request.is_none();
            requests.extend(request);
            is_left
        });
    });
    if typing
        && !requests.is_empty()
        && let Some(widget) = focused
    {
        context.memory_mut(|memory| memory.surrender_focus(widget));
    }
    requests
}
