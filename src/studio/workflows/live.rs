//! Keeps the answer up to date with the project. Each edit cancels the work under way.

use std::sync::Arc;

use crate::{
    answer::{Answer, Results},
    petri::{Flaw, Soundness},
    progress::Cancelled,
    project::Project,
    queueing::Spread,
    simulation::{Halt, Outcome, Settings, simulate},
    studio::job::{Job, Reporter},
    workflow::Workflow,
};

enum Update {
    Checked(Arc<Answer>),
    Unsound(Vec<Flaw>),
    Folded(Spread),
    Simulated(Box<Outcome>),
    Halted(Halt),
}

#[derive(Default)]
pub struct Live {
    /// The meaning of the project that the job is about.
    subject: Option<u64>,
    job: Option<Job<Update>>,
    /// The latest checks and formulas. For a moment after an edit they are those from before it.
    pub answer: Arc<Answer>,
    is_checked: bool,
    /// The distribution of a case's time by formula.
    pub formula: Option<Spread>,
    /// The latest estimates, and the answer whose network they are for.
    simulated: Option<(Arc<Answer>, Outcome)>,
    /// Whether they are for the project as it is now.
    fresh: bool,
    /// Why the simulation stopped early, if it did.
    pub halt: Option<String>,
    /// Changes whenever any of the above does.
    pub version: u64,
}

impl Live {
    /// Starts anew if the subject has changed, and takes in what has arrived. Returns a job's failure.
    pub fn follow(
        &mut self,
        context: &egui::Context,
        meaning: u64,
        project: &Project,
        workflow: &Workflow,
    ) -> Option<String> {
        let subject = Some(meaning);
        if self.subject != subject {
            let (project, workflow) = (project.clone(), workflow.clone());
            self.job =
                Some(Job::streaming(context, move |reporter| work(&project, &workflow, reporter)));
            (self.subject, self.is_checked, self.fresh, self.halt) = (subject, false, false, None);
        }
        while let Some(news) = self.job.as_mut()?.poll() {
            self.version += 1;
            match news {
                Ok(update) => self.take(update),
                Err(failure) => return Some(failure),
            }
        }
        None
    }

    fn take(&mut self, update: Update) {
        match update {
            Update::Checked(answer) => {
                (self.answer, self.is_checked, self.formula) = (answer, true, None)
            }
            Update::Unsound(flaws) => Arc::make_mut(&mut self.answer).add_flaws(flaws),
            Update::Folded(formula) => self.formula = Some(formula),
            Update::Simulated(outcome) => {
                (self.simulated, self.fresh) = (Some((Arc::clone(&self.answer), *outcome)), true)
            }
            Update::Halted(Halt::Impossible(problem)) => {
                Arc::make_mut(&mut self.answer).problems.insert(0, problem);
                self.fresh = false;
            }
            Update::Halted(Halt::Cancelled(_)) => {
                self.halt = Some("The simulation was cancelled.".to_owned())
            }
            Update::Halted(halt) => self.halt = Some(halt.to_string()),
        }
    }

    /// The checks and formulas, once they are for the project as it is now.
    pub fn checked(&self) -> Option<&Answer> {
        self.is_checked.then_some(&self.answer)
    }

    /// The estimates for the project as it is now.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.simulated.as_ref().filter(|_| self.fresh).map(|(_, outcome)| outcome)
    }

    /// The latest estimates, even if they are stale, with their network.
    pub fn latest(&self) -> Option<Results<'_>> {
        let (answer, outcome) = self.simulated.as_ref()?;
        Some(Results { network: &answer.solved.as_ref()?.0, outcome })
    }

    /// How far the work is, while there is any.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().filter(|job| job.is_running()).map(|job| job.progress().fraction())
    }

    pub fn cancel(&self) {
        self.job.iter().for_each(|job| job.progress().cancel());
    }

    /// Makes the next [`follow`](Self::follow) start again.
    pub fn restart(&mut self) {
        self.subject = None;
    }
}

fn work(project: &Project, workflow: &Workflow, reporter: &Reporter<Update>) {
    let Ok(answer) = Answer::of(project, workflow, &reporter.progress).map(Arc::new) else {
        return reporter.send(Update::Halted(Cancelled.into()));
    };
    reporter.send(Update::Checked(Arc::clone(&answer)));
    std::thread::scope(|scope| {
        scope.spawn(|| match Soundness::of(workflow, &reporter.progress) {
            Ok(Soundness { flaws, .. }) if !flaws.is_empty() => {
                reporter.send(Update::Unsound(flaws))
            }
            _ => {}
        });
        estimate(&answer, reporter);
    });
}

fn estimate(answer: &Answer, reporter: &Reporter<Update>) {
    let Some((network, analysis)) = &answer.solved else { return };
    if let Ok(Some(formula)) = analysis.case_time(network, &reporter.progress) {
        reporter.send(Update::Folded(formula));
    }
    let send = |outcome| reporter.send(Update::Simulated(Box::new(outcome)));
    // The default settings, so that the command line gives the very same figures.
    match simulate(network, analysis, &Settings::default(), &reporter.progress, send) {
        Ok(outcome) => send(outcome),
        Err(halt) => reporter.send(Update::Halted(halt)),
    }
}
