//! The line above the canvas that answers the question.

use egui::{Align, Label, Layout, RichText, Ui};
use lucide_icons::Icon;

use crate::{
    diagram::Rgb,
    simulation::Verdict,
    studio::{
        command::Command,
        preferences::ResultsTab,
        scene::{Request, Scene},
    },
    units::{count, significant},
    workflow::{Element, Severity},
};

struct Headline {
    icon: Icon,
    colour: Rgb,
    text: String,
    detail: String,
}

pub fn answer_bar(ui: &mut Ui, scene: &Scene) {
    let Headline { icon, colour, text, detail } = headline(scene);
    let problems = &scene.live.answer.problems;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if !problems.is_empty() && ui.button(count(problems.len(), "problem")).clicked() {
            scene.run(Command::Results(ResultsTab::Problems));
        }
        if scene.workflow.deadline.is_none() && ui.button("Set a deadline").clicked() {
            scene.ask(Request::Reveal(Element::Workflow));
            scene.run(Command::EditValues);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.label(RichText::new(char::from(icon)).size(26.0).color(colour));
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.add_space(5.0);
                ui.add(Label::new(RichText::new(text).heading()).truncate());
                ui.add(Label::new(RichText::new(detail).weak()).truncate());
            });
        });
    });
}

fn headline(Scene { live, palette, .. }: &Scene) -> Headline {
    let neutral =
        |icon, text: String, detail: String| Headline { icon, colour: palette.muted, text, detail };
    if let Some(error) =
        live.answer.problems.first().filter(|problem| problem.severity == Severity::Error)
    {
        let overloaded =
            live.answer.solved.as_ref().is_some_and(|(_, analysis)| !analysis.is_stable());
        return match overloaded {
            true => Headline {
                colour: palette.bad,
                ..neutral(
                    Icon::CircleX,
                    "Overloaded: cases pile up without end.".to_owned(),
                    error.to_string(),
                )
            },
            false => neutral(Icon::CircleAlert, "No answer yet.".to_owned(), error.to_string()),
        };
    }
    let (Some((network, _)), Some(outcome)) = (&live.answer.solved, live.outcome()) else {
        let deadline = live.answer.solved.as_ref().and_then(|(network, _)| network.deadline);
        let text = live.formula.as_ref().zip(deadline).map(|(time, deadline)| {
            format!("By formula, about {} finish within {deadline}.", time.share_within(deadline))
        });
        let detail = live.halt.clone().unwrap_or("Simulating…".to_owned());
        return neutral(
            Icon::Hourglass,
            text.unwrap_or("Working out the answer.".to_owned()),
            detail,
        );
    };

    let mut details = vec![format!(
        "Mean {}, 90th percentile {}.",
        outcome.mean.as_time(),
        outcome.p90.as_time()
    )];
    if network.cost_per_hour() > 0.0 {
        details.push(format!("Cost {} an hour.", significant(network.cost_per_hour(), 4)));
    }
    details.extend(
        network.beyond_formulas().map(|cause| format!("With {cause}, all figures are simulated.")),
    );
    let caveat = live.halt.as_deref().or(outcome.caveat().filter(|_| live.progress().is_none()));
    details.extend(caveat.map(String::from));
    let placeholders = live.answer.placeholders();
    if placeholders > 0 {
        details.insert(0, format!("This rests on {}.", count(placeholders, "placeholder")));
    }
    let (icon, colour) = match outcome.verdict().filter(|_| placeholders == 0) {
        Some(Verdict::Met) => (Icon::CircleCheck, palette.good),
        Some(Verdict::Missed) => (Icon::CircleX, palette.bad),
        Some(Verdict::Open) => (Icon::CircleEqual, palette.warning),
        None => (Icon::Clock, palette.muted),
    };
    let text = outcome
        .answer(network)
        .unwrap_or_else(|| format!("Half of the cases finish within {}.", outcome.p50.as_time()));
    Headline { icon, colour, text, detail: details.join(" ") }
}
