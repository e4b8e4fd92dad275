//! Fields for values with units. Each shows its value, and gives a new one when typing ends.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    ops::RangeInclusive,
};

use egui::{
    Atom, Button, ComboBox, Key, Response, RichText, ScrollArea, TextEdit, Ui,
    text::{CCursor, CCursorRange},
    vec2,
};
use lucide_icons::Icon;
use slackline_base::{
    random::{Bell, Distribution, Family},
    units::{Seconds, Share, TimeUnit, UnitError, parse_number, significant},
};
use slackline_simulation::Pool;

use super::{frame::FrameContext, theme::ROW};

/// Selects all the text of a field, so that typing replaces it.
pub fn select_all(context: &egui::Context, field: egui::Id, text: &str) {
    let mut state = TextEdit::load_state(context, field).unwrap_or_default();
    let end = CCursor::new(text.chars().count());
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), end)));
    state.store(context, field);
}

/// Makes the next field that [leads](Field::leading) take the focus.
pub fn focus_leading(context: &egui::Context) {
    context.data_mut(|data| data.insert_temp(egui::Id::unique("leading field"), true));
}

/// Whether [`focus_leading`] was called since this last returned true.
pub fn take_focus_wish(context: &egui::Context) -> bool {
    context.data_mut(|data| data.remove_temp(egui::Id::unique("leading field"))) == Some(true)
}

/// A text field for one value.
pub struct Field<'a> {
    frame: &'a FrameContext<'a>,
    /// Its name for screen readers and messages.
    name: &'a str,
    /// The label of its row, if it fills a row of a form.
    label: Option<&'a str>,
    hint: &'static str,
    leading: bool,
    id: Option<egui::Id>,
}

impl<'a> Field<'a> {
    pub fn new(frame: &'a FrameContext, name: &'a str) -> Self {
        Self { frame, name, label: None, hint: "", leading: false, id: None }
    }

    /// A field that fills a row of a form. The label is also its name.
    pub fn row(frame: &'a FrameContext, label: &'a str) -> Self {
        Self { label: Some(label), ..Self::new(frame, label) }
    }

    /// Gives it a fuller name than the label of its row.
    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// What it says while it is empty.
    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// Makes it the one that the keyboard goes to first.
    pub fn leading(self, leading: bool) -> Self {
        Self { leading, ..self }
    }

    /// Gives it an id that does not come from its name and place.
    pub fn with_id(self, id: egui::Id) -> Self {
        Self { id: Some(id), ..self }
    }

    fn id(&self, ui: &Ui) -> egui::Id {
        self.id.unwrap_or_else(|| ui.make_persistent_id(self.name))
    }

    pub fn focus(&self, ui: &Ui) {
        let id = self.id(ui);
        ui.memory_mut(|memory| memory.request_focus(id));
    }

    pub fn has_focus(&self, ui: &Ui) -> bool {
        let id = self.id(ui);
        ui.memory(|memory| memory.has_focus(id))
    }

    /// Drops what was being typed.
    pub fn abandon(&self, ui: &Ui) {
        let id = self.id(ui);
        ui.data_mut(|data| data.remove::<String>(id));
        ui.memory_mut(|memory| memory.surrender_focus(id));
    }

    /// Shows the field. Text that `parse` rejects is reported and changes nothing. Escape drops it.
    pub fn parsed<T, E: Display>(
        &self,
        ui: &mut Ui,
        shown: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Option<T> {
        match self.label {
            Some(label) => row(ui, label, |ui| self.text_box(ui, shown, parse).0),
            None => self.text_box(ui, shown, parse).0,
        }
    }

    /// The same without a row around it, and with the response of the box.
    pub fn text_box<T, E: Display>(
        &self,
        ui: &mut Ui,
        shown: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> (Option<T>, Response) {
        let id = self.id(ui);
        let draft: Option<String> = ui.data_mut(|data| data.remove_temp(id));
        if self.leading && take_focus_wish(ui) {
            self.focus(ui);
        }
        let wrong = draft.as_deref().is_some_and(|draft| draft != shown && parse(draft).is_err());
        let mut text = draft.clone().unwrap_or_else(|| shown.to_owned());
        if draft.is_none() && self.has_focus(ui) {
            select_all(ui, id, &text);
        }
        let edit = TextEdit::singleline(&mut text)
            .id(id)
            .hint_text(RichText::new(self.hint).italics())
            .desired_width(ui.available_width());
        let edit = edit
            .margin(vec2(5.0, 3.0))
            .text_color_opt(wrong.then(|| self.frame.palette.bad.into()));
        let response = ui.add(edit).accessible_name(self.name);
        if response.has_focus() {
            if response.gained_focus() && text == shown {
                select_all(ui, id, &text);
            }
            ui.data_mut(|data| data.insert_temp(id, text));
            return (None, response);
        }
        if text == shown || ui.input(|input| input.key_pressed(Key::Escape)) {
            return (None, response);
        }
        let refuse = |error: E| self.frame.refuse(format!("{}: {error}", self.name));
        (parse(&text).map_err(refuse).ok(), response)
    }

    pub fn text(&self, ui: &mut Ui, shown: &str) -> Option<String> {
        self.parsed(ui, shown, |text| Ok::<_, String>(text.trim().to_owned()))
    }

    /// A bare number counts in the unit that was shown.
    pub fn duration(&self, ui: &mut Ui, shown: Option<Seconds>) -> Option<Seconds> {
        self.parsed(ui, &shown.map(spell).unwrap_or_default(), |text| parse_like(text, shown))
    }

    /// The same, where empty means none.
    pub fn optional_duration(
        &self,
        ui: &mut Ui,
        shown: Option<Seconds>,
    ) -> Option<Option<Seconds>> {
        let parse =
            |text: &str| (!text.trim().is_empty()).then(|| parse_like(text, shown)).transpose();
        self.parsed(ui, &shown.map(spell).unwrap_or_default(), parse)
    }

    /// A bare number is a percentage, unless it is a fraction below 1.
    pub fn share(&self, ui: &mut Ui, shown: Share) -> Option<Share> {
        let parse = |text: &str| match parse_number(text) {
            Ok(number) if number >= 1.0 => format!("{text}%").parse(),
            _ => text.parse(),
        };
        self.parsed(ui, &format!("{}%", significant(shown.0 * 100.0, 5)), parse)
    }

    /// A count of servers, with buttons for one fewer and one more.
    pub fn servers(&self, ui: &mut Ui, shown: Option<u32>, owner: &str) -> Option<u32> {
        let step = |ui: &mut Ui, icon: Icon, verb: &str, to: Option<u32>| {
            // These buttons take no keyboard focus, because typing the number is quicker.
            let button = Button::new((Atom::grow(), char::from(icon).to_string(), Atom::grow()))
                .gap(0.0)
                .min_size(vec2(ROW, 0.0))
                .sense(egui::Sense::CLICK);
            let response =
                ui.add_enabled(to.is_some(), button).accessible_name(format!("{verb} {owner}"));
            to.filter(|_| response.clicked())
        };
        let row = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = 0.0;
            let one_fewer = shown.and_then(|count| count.checked_sub(1));
            let fewer = step(ui, Icon::Minus, "Remove a server from", one_fewer);
            let text = shown.map(|count| count.to_string()).unwrap_or_default();
            let typed = ui.allocate_ui(vec2(ui.available_width() - ROW - 3.0, ROW - 2.0), |ui| {
                self.parsed(ui, &text, parse_servers)
            });
            let more = step(ui, Icon::Plus, "Add a server to", Some(shown.unwrap_or(0) + 1));
            fewer.or(typed.inner).or(more)
        });
        row.inner
    }
}

/// A duration to six digits, in the unit that suits it.
pub fn spell(time: Seconds) -> String {
    let (exact, unit) = (time.exact(), TimeUnit::suiting(time));
    if exact.len() <= 11 {
        return exact;
    }
    format!("{} {}", significant(unit.measure(time), 6), unit.symbol)
}

/// Reads a duration. A bare number counts in the unit of the one that was shown.
fn parse_like(text: &str, shown: Option<Seconds>) -> Result<Seconds, UnitError> {
    let unit = shown.and_then(|time| TimeUnit::named(spell(time).rsplit(' ').next()?));
    Seconds::parse_in(text, unit.unwrap_or(TimeUnit::SECOND))
}

/// A whole number within some bounds, as people type it.
pub fn parse_whole<T>(text: &str, bounds: RangeInclusive<T>) -> Result<T, String>
where
    T: TryFrom<i64> + PartialOrd + Display,
{
    let whole = parse_number(text).ok().filter(|it| it.fract() == 0.0);
    let whole = whole.and_then(|it| T::try_from(it as i64).ok()).filter(|it| bounds.contains(it));
    let (text, least, most) = (text.trim(), bounds.start(), bounds.end());
    whole.ok_or_else(|| format!("{text:?} is not a whole number from {least} to {most}"))
}

pub fn parse_servers(text: &str) -> Result<u32, String> {
    parse_whole(text, 0..=Pool::MAX_SERVERS)
}

/// Named figures in two columns.
pub fn facts(
    ui: &mut Ui,
    id: &str,
    facts: impl IntoIterator<Item = (impl Into<RichText>, String)>,
) {
    egui::Grid::new(id).min_row_height(0.0).show(ui, |ui| {
        for (name, value) in facts {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    });
}

/// The button that deletes a named thing of some kind. Returns whether it was clicked.
pub fn delete(ui: &mut Ui, noun: &str, name: &str) -> bool {
    let button = ui.add(Button::new(char::from(Icon::Trash2).to_string()).frame(false));
    button
        .accessible_name(format!("Delete {name}"))
        .on_hover_text(format!("Delete this {noun}"))
        .clicked()
}

/// The frame of an inspector. `subject` stands for what it shows, so that text half typed for one
/// thing never lands on the next.
pub fn inspector(ui: &mut Ui, subject: impl Hash + Debug, content: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| ui.push_id(subject, content));
    take_focus_wish(ui);
}

/// A row of a form for each of some named figures.
pub fn fact_rows<'a>(ui: &mut Ui, facts: impl IntoIterator<Item = (&'a str, impl ToString)>) {
    for (name, value) in facts {
        row(ui, name, |ui| ui.label(value.to_string()));
    }
}

/// A labelled row of a form.
pub fn row<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        ui.allocate_ui_with_layout(vec2(92.0, ROW - 2.0), layout, |ui| {
            ui.set_min_width(92.0);
            ui.add(egui::Label::new(RichText::new(label).weak()).truncate());
        });
        content(ui)
    });
    row.inner
}

/// A drop-down list that fills its row.
pub fn choose<T>(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    options: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    let list = ComboBox::from_id_salt(name)
        .selected_text(shown)
        .width(ui.available_width())
        .truncate()
        .height(320.0);
    let list = list.show_ui(ui, |ui| {
        options.into_iter().fold(None, |chosen, (label, value)| {
            ui.selectable_label(label == shown, label).clicked().then_some(value).or(chosen)
        })
    });
    list.response.accessible_name(name);
    list.inner.flatten()
}

pub fn family(ui: &mut Ui, name: &str, shown: Option<Family>) -> Option<Family> {
    let options = Family::ALL.map(|family| (family.name().to_owned(), family));
    choose(ui, name, shown.map_or("Mixed", Family::name), options)
}

/// The family of a distribution, and its parameters apart from the mean. `owner` starts the names of the fields.
pub fn distribution(
    ui: &mut Ui,
    frame: &FrameContext,
    owner: &str,
    shown: &Distribution,
) -> Option<Distribution> {
    let chosen = row(ui, "Distribution", |ui| {
        family(ui, &format!("{owner} distribution"), Some(shown.family()))
    });
    let mut edited = shown.clone();
    let (times, cap): (Vec<(&str, &mut Seconds)>, _) = match &mut edited {
        Distribution::Fixed(_) | Distribution::Empirical(_) => (Vec::new(), None),
        Distribution::Exponential { min, max, .. } => (vec![("At least", min)], Some(max)),
        Distribution::Uniform { min, max } => (vec![("At least", min), ("At most", max)], None),
        Distribution::Triangular { min, mode, max } => {
            (vec![("At least", min), ("Most likely", mode), ("At most", max)], None)
        }
        Distribution::Normal(bell) | Distribution::LogNormal(bell) | Distribution::Gamma(bell) => {
            let Bell { sd, min, max, .. } = bell;
            (vec![("Deviation", sd), ("At least", min)], Some(max))
        }
    };
    let name = |label: &str| format!("{owner} {}", label.to_lowercase());
    for (label, time) in times {
        *time =
            Field::row(frame, label).named(&name(label)).duration(ui, Some(*time)).unwrap_or(*time);
    }
    if let Some(cap) = cap {
        *cap = Field::row(frame, "At most")
            .named(&name("At most"))
            .hint("no limit")
            .optional_duration(ui, *cap)
            .unwrap_or(*cap);
    }
    chosen.map(|family| shown.in_family(family)).or(Some(edited)).filter(|edited| edited != shown)
}
