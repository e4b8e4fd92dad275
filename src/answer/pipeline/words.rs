//! A pipeline's answer in sentences.

use super::{Answer, SAFE};
use crate::{
    answer::{Headline, Outlook},
    pipeline::{CapacityStudy, Lack, Pipeline, Tokens, fits},
    simulation::Estimate,
    units::{Seconds, count},
    workflow::{Problem, Severity},
};

/// Why there is no schedule, if there is none.
pub fn obstacle(pipeline: &Pipeline, problems: &[Problem]) -> Option<Headline> {
    let errors = problems.iter().filter(|it| it.severity == Severity::Error).count();
    let (outlook, text, detail) = if errors > 0 {
        let text = format!(
            "No schedule until {} mended.",
            match errors {
                1 => "this is".to_owned(),
                _ => format!("{} are", count(errors, "problem")),
            }
        );
        (Outlook::Broken, text, format!("{}.", problems[0]))
    } else if pipeline.jobs.is_empty() {
        (Outlook::Plain, "There are no jobs yet.".into(), "Add one to get a schedule.".into())
    } else if pipeline.jobs.iter().all(|job| job.duration.is_none()) {
        let remedy = "Set them, or run the pipeline once and keep what it measures.";
        (Outlook::Broken, "No job has a duration yet.".into(), remedy.into())
    } else {
        return None;
    };
    Some(Headline::new(outlook, text, detail))
}

/// What a job lacks, to follow "waits for": `300 MB more of memory`.
pub fn lack_in_words(pipeline: &Pipeline, lack: Lack) -> String {
    match lack {
        Lack::Job(job) => pipeline.jobs[job].label(),
        Lack::Tokens { resource, short } => {
            let resource = &pipeline.resources[resource];
            format!("{} more {}", resource.amount(short), resource.label())
        }
    }
}

impl Answer {
    /// The chance of fitting the window, where there is one and durations are random.
    pub fn chance(&self) -> Option<Estimate> {
        Some(self.risk.as_ref()?.chance_within(self.pipeline.window?))
    }

    /// Whether the schedule fits the window, where there is one.
    pub fn fits(&self) -> Option<bool> {
        Some(fits(self.schedule.finish(), self.pipeline.window?))
    }

    /// Whether it misses its window, or does so in too many runs.
    pub fn is_at_risk(&self) -> bool {
        self.fits() == Some(false) || self.chance().is_some_and(|it| it.value < SAFE)
    }

    /// The verdict, and below it the remedy or else the quality of the schedule.
    pub fn headline(&self) -> Headline {
        let (outlook, text) = self.verdict();
        let untimed = self.pipeline.jobs.iter().filter(|job| job.duration.is_none()).count();
        let caveat =
            (untimed > 0).then(|| format!("Durations are missing for {}.", count(untimed, "job")));
        let details = [caveat, self.remedy(), Some(self.quality()), self.comparison()];
        Headline::new(outlook, text, details.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    fn verdict(&self) -> (Outlook, String) {
        let finish = self.schedule.finish();
        let Some(window) = self.pipeline.window else {
            let spread = self.risk.as_ref().map(|risk| Seconds(risk.quantile(SAFE).value));
            let spread = spread.map(|time| format!(" 9 runs in 10 end within {time}."));
            return (Outlook::Plain, format!("Takes {finish}.{}", spread.unwrap_or_default()));
        };
        let (fits, apart) = (fits(finish, window), Seconds((finish.0 - window.0).abs()));
        let mut text = match fits {
            true => format!("Takes {finish}: fits its {window} window with {apart} to spare."),
            false => format!("Takes {finish}: misses its {window} window by {apart}."),
        };
        text.extend(self.chance().zip(self.risk.as_ref()).map(|(chance, risk)| {
            let runs = count(risk.finishes.len(), "run");
            match chance.value {
                0.0 => format!(" None of {runs} fits."),
                1.0 => format!(" All {runs} fit."),
                _ => format!(" {} of runs fit.", chance.as_share()),
            }
        }));
        let outlook = match () {
            _ if !fits => Outlook::Bad,
            _ if self.is_at_risk() => Outlook::Close,
            _ => Outlook::Good,
        };
        (outlook, text)
    }

    /// The capacities that would make a late pipeline fit, or one that fits only on average safe,
    /// by resource. Where one resource is enough, it is the one that grows by the smallest factor.
    pub fn fix(&self) -> Option<Vec<(usize, Tokens)>> {
        let what_if = self.what_if.as_ref().filter(|_| self.is_at_risk())?;
        let (present, is_late) = (self.plan.capacities(), self.fits() == Some(false));
        let growth = |&(resource, tokens): &(usize, Tokens)| {
            f64::from(tokens) / f64::from(present[resource])
        };
        let enough = |it: &CapacityStudy| {
            if is_late { it.least.map(|it| it.capacity) } else { it.least_for(SAFE) }
        };
        let alone =
            (0..).zip(&what_if.resources).filter_map(|(number, it)| Some((number, enough(it)?)));
        let mut fix = match alone.min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(alone) => vec![alone],
            None => what_if.together.iter().flatten().copied().enumerate().collect(),
        };
        fix.retain(|it| growth(it) > 1.0);
        (!fix.is_empty()).then_some(fix)
    }

    fn remedy(&self) -> Option<String> {
        let (window, path) = (self.pipeline.window?, self.plan.critical_path());
        if !fits(path, window) {
            return Some(format!("No capacity is enough: the dependencies alone take {path}."));
        }
        let change = |(number, tokens): (usize, Tokens)| {
            let it = &self.pipeline.resources[number];
            format!("{} grows from {} to {}", it.label(), it.capacity, it.amount(tokens))
        };
        let changes: Vec<String> = self.fix()?.into_iter().map(change).collect();
        let effect = match (self.fits()?, &self.risk) {
            (true, _) => "9 runs in 10 fit",
            (false, Some(_)) => "It fits at mean durations",
            (false, None) => "It fits",
        };
        Some(format!("{effect} if {}.", changes.join(" and ")))
    }

    fn quality(&self) -> String {
        match &*self.schedule {
            it if it.is_optimal() => "No schedule is shorter.".to_owned(),
            it if it.gap().0 < 1e-3 => "No schedule is more than 0.1% shorter.".to_owned(),
            it => format!("No schedule beats {} (gap {}).", it.lower_bound, it.gap()),
        }
    }

    fn comparison(&self) -> Option<String> {
        let unplanned = self.unplanned.as_ref()?.timetable.finish();
        Some(match fits(unplanned, self.schedule.finish()) {
            true => "First come, first served is as quick.".to_owned(),
            false => format!("First come, first served takes {unplanned}."),
        })
    }

    /// What the figures rest on.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let mut all = vec![
            "A job holds all its tokens from start to end, and takes as long beside others as alone.".to_owned(),
            "The schedule, its bound and the what-ifs are for mean durations.".to_owned(),
        ];
        all.extend(self.risk.as_ref().map(|risk| {
            let runs = count(risk.finishes.len(), "run");
            format!("Chances come from {runs} with independent durations, in which jobs queue in the schedule's order.")
        }));
        all
    }
}
