//! The Staffing tab: the cheapest fix, the curve of cost against share, and the levers.

use egui::{Context, Label, RichText, ScrollArea, Ui};
use slackline_base::{
    problem::{Element, Problem},
    progress::Progress,
    setting::Setting,
    units::{parse_number, significant},
    verdict::summarize,
};
use slackline_project::{Model, Project};
use slackline_simulation::{
    simulator::{Halt, Settings},
    staffing::{LeverChange, Refusal, moves},
};
use slackline_view::{
    chart::Cell,
    findings::{Headline, Outlook},
};
use slackline_workflow::{
    Workflow,
    answer::{Aim, ChecksAndLoads, StaffingAdvice},
};

use super::{WorkflowAction, WorkflowContext};
use crate::studio::{
    command::Command,
    editor::{Tab, Work},
    exhibit,
    fields::{self, Field},
    frame::Request,
    job::Answering,
    menus,
    theme::bold,
};

pub const TAB: Tab = Tab::below("Staffing");

/// Once a staffing has been asked for, it is sought again after each edit while the tab is open.
#[derive(Default)]
pub struct StaffingTab {
    aim: Option<Aim>,
    /// It is worked out again when the semantic revision, the aim or the chosen scenario changes.
    advice: Answering<(u64, Aim, Vec<Setting>), Result<StaffingAdvice, Refusal>>,
    /// The servers of the point of the curve that was clicked.
    picked: Option<Vec<u32>>,
}

impl StaffingTab {
    pub fn ask(&mut self, aim: Aim, frame: &WorkflowContext) {
        *self = Self { aim: Some(aim), ..Self::default() };
        frame.run(Command::Tab(TAB));
    }

    pub fn follow(&mut self, context: &Context, frame: &WorkflowContext) {
        let Some(aim) = self.aim else { return };
        let changes = frame.scenario().map(|it| it.changes.clone()).unwrap_or_default();
        let question = (frame.history.semantic_revision(), aim, changes.clone());
        let is_solved = frame.live.checked().is_some_and(|checks| checks.solved.is_some());
        let is_wanted = frame.offers.is_on(Command::Tab(TAB)) || self.advice.is_about(&question);
        if !is_solved || !is_wanted {
            return self.advice.put_aside();
        }
        self.advice.follow(context, frame, question, || {
            let (project, workflow) = (frame.project.clone(), frame.workflow.clone());
            self.picked = None;
            move |reporter| {
                let grown = |advice: &StaffingAdvice| reporter.send(Ok(advice.clone()));
                match seek(&project, &workflow, &changes, aim, &reporter.progress, grown) {
                    Err(Refusal::Halted(Halt::Cancelled(_))) => {}
                    result => reporter.send(result),
                }
            }
        })
    }

    pub fn work(&self) -> Option<Work> {
        self.advice.work("Searching")
    }

    pub fn cancel(&self) {
        self.advice.cancel();
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &WorkflowContext) {
        if self.aim.is_none() {
            ui.weak("Find the least costly servers that meet the deadline. Pools can be locked or bounded under Resources.");
            return menus::button(ui, frame, WorkflowAction::Size);
        }
        let mut asked = None;
        ui.spacing_mut().item_spacing.x = 12.0;
        ui.columns_const(|[left, middle, right]| {
            let left = &mut left.new_child(egui::UiBuilder::new().layout(egui::Layout::default()));
            ScrollArea::vertical().auto_shrink(false).show(left, |ui| {
                asked = self.choose_aim(ui, frame);
                if let Some(scenario) = frame.scenario() {
                    let name = scenario.label();
                    ui.weak(format!("For the scenario \"{name}\", which is chosen under What if."));
                }
                self.proposal(ui, frame);
            });
            let Some(Ok(advice)) = self.advice.latest() else { return };
            if self.advice.fresh().is_none() {
                middle.disable();
                right.disable();
            }
            if !advice.curve.is_empty()
                && let Some(point) = exhibit::chart(middle, frame, &advice.chart()).clicked
            {
                self.picked = Some(advice.curve[point].servers.clone());
            }
            let mut ranking = advice.ranking();
            if right.available_width() < 380.0 {
                ranking.drop_last_column();
            }
            if !advice.levers.is_empty()
                && let Some(row) = exhibit::table(right, frame, &ranking, |_| false)
            {
                let network = &advice.network;
                frame.ask(Request::Reveal(match advice.levers[row].change {
                    LeverChange::Hire(pool) => Element::Pool(network.pools[pool].id.clone()),
                    LeverChange::SpeedUp(task) => {
                        Element::Node(network.steps[network.tasks[task].step].node.clone())
                    }
                }));
            }
        });
        self.aim = asked.or(self.aim);
    }

    fn choose_aim(&self, ui: &mut Ui, frame: &WorkflowContext) -> Option<Aim> {
        let spent = || {
            let network = &frame.live.checks.solved.as_ref()?.0;
            let servers = network.pools.iter().map(|pool| f64::from(pool.servers)).sum();
            Some(if network.cost_per_hour() > 0.0 { network.cost_per_hour() } else { servers })
        };
        let aims = [
            ("Cheapest fix", Aim::Cheapest),
            ("Best for a budget", Aim::Budget(spent().unwrap_or(1.0))),
            ("The paper's MNS", Aim::Paper),
        ];
        let (name, _) = aims.iter().find(|(_, aim)| {
            self.aim.is_some_and(|it| std::mem::discriminant(&it) == std::mem::discriminant(aim))
        })?;
        let chosen =
            fields::choose(ui, "Aim", name, aims.map(|(name, aim)| (name.to_owned(), aim)));
        let Some(Aim::Budget(budget)) = self.aim else { return chosen };
        let typed = Field::row(frame, "Cost an hour").named("Budget").parsed(
            ui,
            &significant(budget, 9),
            parse_number,
        );
        chosen.or(typed.map(Aim::Budget))
    }

    fn proposal(&self, ui: &mut Ui, frame: &WorkflowContext) {
        let advice = match self.advice.fresh() {
            Some(Ok(advice)) => advice,
            Some(Err(refusal)) => {
                return drop(ui.colored_label(frame.palette.bad, refusal.to_string()));
            }
            None if frame.live.checks.solved.is_none() => {
                return drop(ui.weak("Mend the problems first."));
            }
            None if self.work().is_some() => return drop(ui.weak("Searching…")),
            None => return drop(ui.weak("The search was cancelled.")),
        };
        let point = advice.curve.iter().find(|it| Some(&it.servers) == self.picked.as_ref());
        let leading =
            advice.leading.as_ref().filter(|_| advice.found.is_none() && self.work().is_none());
        let (Headline { outlook, text, detail }, servers) = match point.or(leading) {
            Some(point) => {
                let text = format!("{} on time.", StaffingAdvice::describe(point));
                let moves = moves(&advice.network, &point.servers);
                let detail = match summarize(&advice.network.doubts) {
                    Some(doubts) => format!("{doubts} {moves}"),
                    None => moves,
                };
                (Headline::new(Outlook::Plain, text, detail), Some(&point.servers))
            }
            None => (
                advice.headline(),
                advice.found.as_ref().map(|(_, proposal)| &proposal.staffing.servers),
            ),
        };
        let colour = if outlook == Outlook::Bad { frame.palette.bad } else { frame.palette.text };
        ui.label(bold(text).color(colour));
        let changes: Vec<Setting> = servers.map(|it| advice.changes(it)).unwrap_or_default();
        if !changes.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                if ui.button("Apply").clicked() {
                    let model = Model::Workflow(frame.workflow).id();
                    let edits = frame.project.edits_in(&model, frame.scenario(), &changes);
                    frame.change("Apply staffing", edits);
                }
                if ui.button("Keep as scenario").clicked() {
                    let name = if point.is_some() { "Staffing" } else { "Cheapest fix" };
                    let changes = match frame.scenario() {
                        Some(scenario) => scenario.with(&changes).changes,
                        None => changes,
                    };
                    frame.ask(Request::Scenario(name, changes));
                }
            });
        }
        ui.add(Label::new(detail).selectable(true));
        if let (None, Some(goals)) = (point, advice.goals()) {
            for row in &goals.rows {
                if let [name, goal, today, proposed, verdict] = &row[..] {
                    let verdict = match verdict {
                        Cell::Empty => String::new(),
                        verdict => format!(", {verdict}"),
                    };
                    ui.label(format!("{name} (goal: {goal}): {today} → {proposed}{verdict}"));
                }
            }
        }
        if let Some(capacity) = advice.capacity() {
            ui.label(RichText::new(capacity).weak());
        }
    }
}

/// All the advice for a workflow with a scenario's changes made.
fn seek(
    project: &Project,
    workflow: &Workflow,
    changes: &[Setting],
    aim: Aim,
    progress: &Progress,
    grown: impl Fn(&StaffingAdvice),
) -> Result<StaffingAdvice, Refusal> {
    let project = project.changed(&Model::Workflow(workflow).id(), changes);
    let project = project.map_err(|error| Problem::error(Element::Workflow, error.to_string()))?;
    let workflow = project.workflows.get(&workflow.id).unwrap_or(workflow);
    let checks = ChecksAndLoads::of(project.workspace(), workflow, &progress.unwatched());
    let checks = checks.map_err(Halt::from)?;
    StaffingAdvice::of(workflow, &checks, aim, true, Settings::default().seed, progress, grown)
}
