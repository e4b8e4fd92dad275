//! A version on the canvas, alone or as a diff, with the verdict and what it does to the answer.

use std::fmt;

use egui::{AtomExt, Button, Context, Label, Pos2, RichText, Ui};
use slackline_base::{items::Id, problem::Element};
use slackline_project::{Edit, Project};
use slackline_view::{
    chart::Cell,
    diagram::{Diagram, Figure, Overlay},
    findings::{Headline, Outlook},
};
use slackline_workflow::{
    Workflow,
    answer::versions::{VersionAnswer, diagram, overlay, tone},
    versions::{Diff, Equivalence, Grounds, HistoryEntry, compare},
};

use super::VersionAction;
use crate::studio::{
    canvas::{Intent, Target},
    command::Command,
    editor::{Drawing, Seen, Work, selection_of},
    fields::{self, row},
    frame::{Change, FrameContext, Request},
    job::{Answering, Reporter},
    theme::section,
};

const READ_ONLY: &str = "This is a picture of the history. Go back to the draft to edit";
/// The most differences that are listed. The canvas shows all.
const MAX_LISTED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DraftOrVersion {
    Draft,
    Version(usize),
}

impl fmt::Display for DraftOrVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draft => f.write_str("the draft"),
            Self::Version(number) => write!(f, "v{number}"),
        }
    }
}

/// What is known so far.
struct ReviewFindings {
    verdict: Option<Equivalence>,
    /// Of the version on show, and then of the one that it is compared with.
    effects: Vec<VersionAnswer>,
}

/// The revision of the project, the version on show, and the one that it is compared with.
type ReviewQuestion = (u64, DraftOrVersion, Option<DraftOrVersion>);

pub struct Review {
    shown: DraftOrVersion,
    against: Option<DraftOrVersion>,
    asked: Seen<ReviewQuestion>,
    diff: Diff,
    is_drawn: bool,
    findings: Answering<ReviewQuestion, ReviewFindings>,
}

fn find<'a>(
    side: DraftOrVersion,
    history: &[HistoryEntry<'a>],
    draft: &'a Workflow,
) -> Option<&'a Workflow> {
    match side {
        DraftOrVersion::Draft => Some(draft),
        DraftOrVersion::Version(number) => {
            Some(&history.get(number.checked_sub(1)?)?.version.workflow)
        }
    }
}

impl Review {
    fn new(shown: DraftOrVersion, against: Option<DraftOrVersion>) -> Self {
        let (asked, findings) = Default::default();
        let diff = Diff { both: Workflow::new(""), differences: Vec::new() };
        Self { shown, against, asked, diff, is_drawn: true, findings }
    }

    /// A version beside the one before it.
    pub fn of_version(number: usize) -> Self {
        Self::new(
            DraftOrVersion::Version(number),
            (number > 1).then(|| DraftOrVersion::Version(number - 1)),
        )
    }

    /// The draft beside the last version or, if those are alike, what that version changed.
    pub fn of_latest_change(frame: &FrameContext, draft: &Workflow) -> Self {
        match frame.project.repository.history(&draft.id).last() {
            Some(last) if !Diff::exists(&last.version.workflow, draft) => {
                Self::of_version(last.number)
            }
            last => {
                Self::new(DraftOrVersion::Draft, last.map(|it| DraftOrVersion::Version(it.number)))
            }
        }
    }

    pub fn shown(&self) -> DraftOrVersion {
        self.shown
    }

    /// Whether the version on show is older than the one that it is compared with.
    fn looks_forward(&self) -> bool {
        match (self.shown, self.against) {
            (DraftOrVersion::Version(shown), Some(DraftOrVersion::Version(other))) => shown < other,
            (_, against) => against == Some(DraftOrVersion::Draft),
        }
    }

    /// Brings the diff and the findings up to date. Returns whether the version on show still exists.
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, draft: &Workflow) -> bool {
        let history = frame.project.repository.history(&draft.id);
        let Some(shown) = find(self.shown, &history, draft) else { return false };
        let other = self.against.and_then(|side| find(side, &history, draft));
        self.against = self.against.filter(|_| other.is_some());
        let question = (frame.history.revision(), self.shown, self.against);
        let mut pair = [other.unwrap_or(shown), shown];
        if self.looks_forward() {
            pair.reverse();
        }
        if self.asked.changed(question) {
            (self.diff, self.is_drawn) = (Diff::between(pair[0], pair[1]), false);
        }
        self.findings.follow(context, frame, question, || {
            let (project, pair) = (frame.project.clone(), other.map(|_| pair.map(Workflow::clone)));
            let versions: Vec<Workflow> = [shown].into_iter().chain(other).cloned().collect();
            move |reporter: &Reporter<ReviewFindings>| work(&project, pair, &versions, reporter)
        });
        true
    }

    pub fn headline(&self) -> Option<Headline> {
        let effect = self.findings.fresh().and_then(|it| it.effects.first());
        let waiting = || Headline::new(Outlook::Waiting, "Working out the answer.", "Simulating…");
        let headline = effect.map_or_else(waiting, |effect| effect.headline.clone());
        let text = format!("With {}: {}", self.shown, headline.text);
        (self.shown != DraftOrVersion::Draft).then_some(Headline { text, ..headline })
    }

    pub fn work(&self) -> Option<Work> {
        self.findings.work("Comparing versions")
    }

    pub fn cancel(&self) {
        self.findings.cancel();
    }

    /// The older side and the newer, if there are two.
    fn sides(&self) -> Option<[DraftOrVersion; 2]> {
        let other = self.against?;
        Some(if self.looks_forward() { [self.shown, other] } else { [other, self.shown] })
    }

    /// What the canvas shows, and the way back.
    pub fn caption(&self, ui: &mut Ui, frame: &FrameContext) {
        if ui.button("Back to the draft").clicked() {
            frame.run(VersionAction::Changes);
        }
        let text = match self.sides() {
            Some([old, new]) => format!("Changes from {old} to {new}"),
            None => format!("As it was in {}", self.shown),
        };
        ui.add(Label::new(text).truncate());
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext, draft: &Workflow) {
        let history = frame.project.repository.history(&draft.id);
        let title = if self.shown == DraftOrVersion::Draft {
            "Draft".into()
        } else {
            self.shown.to_string()
        };
        section(ui, &title);
        let name =
            |side: Option<DraftOrVersion>| side.map_or("nothing".to_owned(), |it| it.to_string());
        let sides = history.iter().rev().map(|it| DraftOrVersion::Version(it.number));
        let others = [DraftOrVersion::Draft]
            .into_iter()
            .chain(sides)
            .filter(|it| *it != self.shown)
            .map(Some);
        let options = [None].into_iter().chain(others).map(|it| (name(it), it));
        let chosen = row(ui, "Compare with", |ui| {
            fields::choose(ui, "Compare with", &name(self.against), options)
        });
        if let DraftOrVersion::Version(number) = self.shown
            && let Some(HistoryEntry { version, .. }) = history.get(number - 1)
        {
            if let Some(Grounds::Asserted(reason)) = &version.equivalent {
                ui.label(format!("Asserted equivalent to v{}: {reason}", number - 1));
            }
            let restore = Button::new("Restore as the draft");
            if ui.add_enabled(version.workflow != *draft, restore).clicked() {
                frame.change("Restore version", vec![Edit::PutWorkflow(version.workflow.clone())]);
                frame.run(VersionAction::Changes);
            }
        }
        if let Some(sides) = self.sides() {
            self.show_findings(ui, frame, sides);
            self.show_differences(ui, frame);
        }
        self.against = chosen.unwrap_or(self.against);
    }

    fn show_findings(&self, ui: &mut Ui, frame: &FrameContext, [old, new]: [DraftOrVersion; 2]) {
        let Some(ReviewFindings { verdict: Some(verdict), effects }) = self.findings.fresh() else {
            return;
        };
        let is_equivalent = *verdict == Equivalence::Equivalent;
        let ink = if is_equivalent { frame.palette.good } else { frame.palette.warning };
        ui.colored_label(ink, verdict.to_string());
        let [shown, other] = &effects[..] else {
            ui.weak("Simulating both…");
            return;
        };
        let [older, newer] = if self.looks_forward() { [shown, other] } else { [other, shown] };
        for (name, [before, after, change]) in newer.since(older) {
            section(ui, &format!("{name}: {change}"));
            let row =
                |(side, value): (DraftOrVersion, Cell)| (format!("With {side}"), value.to_string());
            fields::facts(ui, name, [(old, before), (new, after)].map(row));
        }
        for (side, effect) in
            [(old, older), (new, newer)].into_iter().filter(|it| !it.1.has_figures())
        {
            ui.weak(format!("With {side}: {} {}", effect.headline.text, effect.headline.detail));
        }
    }

    fn show_differences(&self, ui: &mut Ui, frame: &FrameContext) {
        section(ui, "Differences");
        if self.diff.differences.is_empty() {
            ui.weak("None but the layout.");
        }
        for it in self.diff.differences.iter().take(MAX_LISTED) {
            let word = RichText::new(it.kind.word()).color(frame.palette.tone(tone(it.kind)));
            let button =
                Button::selectable(false, (word, it.title.as_str().atom_shrink(true))).truncate();
            if ui.add(button).on_hover_text(&it.title).clicked() {
                frame.ask(Request::Select(selection_of(it.element.clone())));
            }
            if !it.detail.is_empty() {
                ui.label(RichText::new(&it.detail).small().weak());
            }
        }
        let unlisted = self.diff.differences.len().saturating_sub(MAX_LISTED);
        if unlisted > 0 {
            ui.weak(format!("And {unlisted} more on the canvas."));
        }
    }
}

fn work(
    project: &Project,
    pair: Option<[Workflow; 2]>,
    versions: &[Workflow],
    reporter: &Reporter<ReviewFindings>,
) {
    let verdict = pair.map(|[old, new]| compare(&old, &new, &project.repository.same));
    reporter.send(ReviewFindings { verdict: verdict.clone(), effects: Vec::new() });
    let effects = VersionAnswer::of(project.workspace(), versions, &reporter.progress);
    reporter.send_unless_cancelled(effects.map(|effects| ReviewFindings { verdict, effects }));
}

impl Drawing for Review {
    fn diagram(&mut self, _: &FrameContext) -> Option<Diagram> {
        (!std::mem::replace(&mut self.is_drawn, true)).then(|| diagram(&self.diff))
    }

    fn overlay(&mut self, _: &FrameContext, fresh: bool) -> Option<Overlay> {
        fresh.then(|| overlay(&self.diff))
    }

    fn refuse_connection(&self, _: usize, _: usize, _: &FrameContext) -> Option<&'static str> {
        Some(READ_ONLY)
    }

    fn change_for(&mut self, _: Intent, frame: &FrameContext) -> Option<Change> {
        frame.refuse(READ_ONLY);
        None
    }

    fn place(&self, _: Vec<(Id, Pos2)>, frame: &FrameContext) -> Option<Change> {
        frame.refuse(READ_ONLY);
        None
    }

    fn name(&self, _: &Target, frame: &FrameContext) -> Option<String> {
        frame.refuse(READ_ONLY);
        None
    }

    fn palette(&self) -> Vec<Command> {
        vec![VersionAction::Changes.into()]
    }

    fn pad(&self) -> Vec<Command> {
        Vec::new()
    }

    fn outline(&self) -> (&'static str, fn(&Figure) -> bool) {
        ("Activities", |figure| figure.noun == "Activity")
    }

    fn advice(&self) -> &'static str {
        "This version is empty."
    }

    fn hover_card(&self, ui: &mut Ui, figure: usize, _: &FrameContext) {
        let Some(node) = self.diff.both.nodes.iter().nth(figure) else { return };
        if let Some(time) = node.kind.times().first() {
            ui.label(time.to_string());
        }
        for it in
            self.diff.differences.iter().filter(|it| it.element == Element::Node(node.id.clone()))
        {
            ui.weak(format!("{} {}", it.kind.word(), it.detail));
        }
    }
}
