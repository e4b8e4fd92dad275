//! The Sweep tab: one parameter to a curve, or two to a heat map. It follows each edit while it is open.

use egui::{Context, Panel, ScrollArea, Ui, vec2};
use slackline_base::setting::Setting;
use slackline_project::what_if::{Effort, Knob, Range, Sweep};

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
type Choice = (Setting, Option<[f64; 2]>);

#[derive(Default)]
pub struct Sweeper {
    /// Across and down. The first parameter runs across until another is chosen.
    choices: [Option<Choice>; 2],
    /// The name of the figure on show.
    figure: &'static str,
    /// By the meaning of the project.
    sweep: Answering<(u64, [Option<Range>; 2]), Sweep>,
}

impl Sweeper {
    fn ranges(&self, knobs: &[Knob]) -> [Option<Range>; 2] {
        let found = self.choices.each_ref().map(|choice| {
            let (setting, ends) = choice.as_ref()?;
            Some((knobs.iter().find(|knob| knob.base.is_about(setting))?, *ends))
        });
        let across = found[0].or(knobs.first().map(|knob| (knob, None)));
        let down = found[1].filter(|(knob, _)| across.is_some_and(|it| it.0 != *knob));
        let points = Range::usual_points(down.is_some());
        [across, down].map(|it| {
            it.map(|(knob, ends)| {
                Range::new(knob.clone(), ends.unwrap_or(Range::usual_ends(knob)), points)
            })
        })
    }

    pub fn follow(
        &mut self,
        context: &Context,
        frame: &FrameContext,
        knobs: &[Knob],
        is_open: bool,
    ) {
        let Some((model, [Some(across), down])) =
            frame.model().filter(|_| is_open).map(|it| (it.id(), self.ranges(knobs)))
        else {
            return self.sweep.put_aside();
        };
        self.sweep.follow(
            context,
            frame,
            (frame.history.semantic_revision(), [Some(across.clone()), down.clone()]),
            || {
                let project = frame.project.clone();
                move |reporter| {
                    drop(Sweep::new(across, down).run(
                        &project,
                        &model,
                        Effort::QUICK,
                        &reporter.progress,
                        |it| reporter.send(it.clone()),
                    ))
                }
            },
        );
    }

    pub fn work(&self) -> Option<Work> {
        self.sweep.work("Sweeping")
    }

    pub fn cancel(&self) {
        self.sweep.cancel();
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext, knobs: &[Knob]) {
        if knobs.is_empty() {
            return drop(ui.weak("Nothing to vary yet."));
        }
        let border = egui::Frame::NONE.inner_margin(egui::Margin {
            right: 10,
            top: 4,
            ..Default::default()
        });
        Panel::left("ranges")
            .exact_size(220.0)
            .resizable(false)
            .show_separator_line(false)
            .frame(border)
            .show(ui, |ui| {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.controls(ui, frame, knobs));
            });
        let Some(sweep) = self.sweep.latest() else { return drop(ui.weak("Sweeping…")) };
        if self.sweep.fresh().is_none() {
            ui.multiply_opacity(0.5);
        }
        let clicked = match sweep
            .kinds()
            .iter()
            .find(|it| it.name == self.figure)
            .or(sweep.kinds().first())
        {
            None => {
                return sweep
                    .points
                    .iter()
                    .flatten()
                    .take(1)
                    .for_each(|it| drop(ui.weak(&it.remark)));
            }
            Some(_) if self.figure == TABLE => exhibit::table(ui, frame, &sweep.table(), |_| false),
            Some(kind) => exhibit::chart(ui, frame, &sweep.chart(kind)).clicked,
        };
        if let Some(point) = clicked.filter(|_| {
            ui.input(|it| it.pointer.button_double_clicked(egui::PointerButton::Primary))
        }) {
            frame.ask(Request::Scenario("Point", sweep.settings(point)));
        }
    }

    fn controls(&mut self, ui: &mut Ui, frame: &FrameContext, knobs: &[Knob]) {
        const NONE: &str = "No second parameter";
        for (index, (name, range)) in
            ["Across", "Down"].into_iter().zip(self.ranges(knobs)).enumerate()
        {
            let none = (index > 0).then(|| (NONE.to_owned(), None));
            let options = none
                .into_iter()
                .chain(knobs.iter().map(|it| (it.name.clone(), Some((it.base.clone(), None)))));
            let shown = range.as_ref().map_or(NONE, |it| &it.knob.name);
            fields::choose(ui, name, shown, options)
                .into_iter()
                .for_each(|it| self.choices[index] = it);
            let Some(Range { knob, values }) = range else { continue };
            let mut ends = [values[0], values[values.len() - 1]];
            ui.horizontal(|ui| {
                for (end, word) in ["from", "to"].into_iter().enumerate() {
                    ui.weak(word);
                    let (name, shown) = (format!("{name} {word}"), knob.scale().spell(ends[end]));
                    let typed = ui.allocate_ui(vec2(68.0, 22.0), |ui| {
                        Field::new(frame, &name).parsed(ui, &shown, |it| knob.parse(it)).0
                    });
                    if let Some(value) = typed.inner {
                        ends[end] = value;
                        self.choices[index] = Some((knob.base.clone(), Some(ends)));
                    }
                }
            });
        }
        let names: Vec<&'static str> = self
            .sweep
            .latest()
            .iter()
            .flat_map(|it| it.kinds())
            .map(|it| it.name)
            .chain([TABLE])
            .collect();
        let shown = if names.contains(&self.figure) { self.figure } else { names[0] };
        self.figure =
            fields::choose(ui, "Figure", shown, names.iter().map(|&it| (it.to_owned(), it)))
                .unwrap_or(self.figure);
        ui.label(
            egui::RichText::new("Double-click a point to keep it as a scenario").small().weak(),
        );
    }
}
