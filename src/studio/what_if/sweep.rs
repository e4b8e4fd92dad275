//! The Sweep tab: one parameter to a curve, or two to a heat map. It follows each edit while it is open.

use egui::{Context, Panel, RichText, ScrollArea, Ui, vec2};
use slackline_base::setting::Setting;
use slackline_project::what_if::{Parameter, Sweep, SweepRange, Thoroughness};

use crate::studio::{
    editor::Work,
    exhibit,
    fields::{self, Field},
    frame::{FrameContext, Request},
    job::Answering,
};

/// What to show in place of a figure's plot.
const TABLE: &str = "Table";

/// A parameter, and its ends if they have been typed.
type ChosenParameter = (Setting, Option<[f64; 2]>);

#[derive(Default)]
pub struct SweepTab {
    /// Across and down. The first parameter runs across until another is chosen.
    choices: [Option<ChosenParameter>; 2],
    /// The name of the figure on show.
    figure: &'static str,
    /// It is worked out again when the semantic revision or a range changes.
    sweep: Answering<(u64, SweepRange, Option<SweepRange>), Sweep>,
}

impl SweepTab {
    fn ranges(&self, parameters: &[Parameter]) -> [Option<SweepRange>; 2] {
        let found = self.choices.each_ref().map(|choice| {
            let (setting, ends) = choice.as_ref()?;
            Some((parameters.iter().find(|parameter| parameter.base.is_about(setting))?, *ends))
        });
        let across = found[0].or(parameters.first().map(|parameter| (parameter, None)));
        let down = found[1].filter(|(parameter, _)| across.is_some_and(|it| it.0 != *parameter));
        let points = SweepRange::usual_points(down.is_some());
        [across, down].map(|choice| {
            let (parameter, ends) = choice?;
            Some(SweepRange::new(
                parameter.clone(),
                ends.unwrap_or(SweepRange::usual_ends(parameter)),
                points,
            ))
        })
    }

    pub fn follow(
        &mut self,
        context: &Context,
        frame: &FrameContext,
        parameters: &[Parameter],
        is_open: bool,
    ) {
        let ranges = if is_open { self.ranges(parameters) } else { [None, None] };
        let (Some(model), [Some(across), down]) = (frame.model(), ranges) else {
            return self.sweep.put_aside();
        };
        let question = (frame.history.semantic_revision(), across.clone(), down.clone());
        self.sweep.follow(context, frame, question, || {
            let (project, id) = (frame.project.clone(), model.id());
            move |reporter| {
                let (effort, progress) = (Thoroughness::QUICK, &reporter.progress);
                let grown = |sweep: &Sweep| reporter.send(sweep.clone());
                let _ = Sweep::of(&project, &id, (across, down), effort, progress, grown);
            }
        });
    }

    pub fn work(&self) -> Option<Work> {
        self.sweep.work("Sweeping")
    }

    pub fn cancel(&self) {
        self.sweep.cancel();
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext, parameters: &[Parameter]) {
        if parameters.is_empty() {
            return drop(ui.weak("Nothing to vary yet."));
        }
        let margin = egui::Margin { right: 10, top: 4, ..Default::default() };
        let border = egui::Frame::NONE.inner_margin(margin);
        let panel = Panel::left("ranges").exact_size(220.0).resizable(false);
        panel.show_separator_line(false).frame(border).show(ui, |ui| {
            let area = ScrollArea::vertical().auto_shrink(false);
            area.show(ui, |ui| self.controls(ui, frame, parameters));
        });
        let Some(sweep) = self.sweep.latest() else { return drop(ui.weak("Sweeping…")) };
        if self.sweep.fresh().is_none() {
            ui.multiply_opacity(0.5);
        }
        let kinds = sweep.kinds();
        let clicked = match kinds.iter().find(|it| it.name == self.figure).or(kinds.first()) {
            None => {
                if let Some(first) = sweep.points.iter().flatten().next() {
                    ui.weak(&first.remark);
                }
                return;
            }
            Some(_) if self.figure == TABLE => exhibit::table(ui, frame, &sweep.table(), |_| false),
            Some(kind) => exhibit::chart(ui, frame, &sweep.chart(kind)).clicked,
        };
        if let Some(point) = clicked
            && ui.input(|it| it.pointer.button_double_clicked(egui::PointerButton::Primary))
        {
            frame.ask(Request::Scenario("Point", sweep.settings(point)));
        }
    }

    fn controls(&mut self, ui: &mut Ui, frame: &FrameContext, parameters: &[Parameter]) {
        const NONE: &str = "No second parameter";
        for (index, (name, range)) in
            ["Across", "Down"].into_iter().zip(self.ranges(parameters)).enumerate()
        {
            let none = (index > 0).then(|| (NONE.to_owned(), None));
            let options = none.into_iter().chain(
                parameters.iter().map(|it| (it.name.clone(), Some((it.base.clone(), None)))),
            );
            let shown = range.as_ref().map_or(NONE, |it| &it.parameter.name);
            if let Some(choice) = fields::choose(ui, name, shown, options) {
                self.choices[index] = choice;
            }
            let Some(SweepRange { parameter, values }) = range else { continue };
            let mut ends = [values[0], values[values.len() - 1]];
            ui.horizontal(|ui| {
                for (end, word) in ["from", "to"].into_iter().enumerate() {
                    ui.weak(word);
                    let (name, shown) =
                        (format!("{name} {word}"), parameter.scale().spell(ends[end]));
                    let typed = ui.allocate_ui(vec2(68.0, 22.0), |ui| {
                        Field::new(frame, &name).parsed(ui, &shown, |it| parameter.parse(it))
                    });
                    if let Some(value) = typed.inner {
                        ends[end] = value;
                        self.choices[index] = Some((parameter.base.clone(), Some(ends)));
                    }
                }
            });
        }
        let kinds = self.sweep.latest().map(Sweep::kinds).unwrap_or_default();
        let names: Vec<&'static str> = kinds.iter().map(|it| it.name).chain([TABLE]).collect();
        let shown = if names.contains(&self.figure) { self.figure } else { names[0] };
        let options = names.iter().map(|&it| (it.to_owned(), it));
        self.figure = fields::choose(ui, "Figure", shown, options).unwrap_or(self.figure);
        ui.label(RichText::new("Double-click a point to keep it as a scenario").small().weak());
    }
}
