//! `sweep` and `compare`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::setting::Setting;
use slackline_project::{
    ModelKind,
    what_if::{self, Comparison, Effort, Figure, Knob, Measured, Range},
};
use slackline_view::chart::{Cell, Scale};

use super::{
    model::AnySource,
    report::{Failure, Report},
    share::write_findings,
    source::find_scenario,
    waiting::with_progress,
    watches::Guard,
};

const KINDS: [ModelKind; 3] = [ModelKind::Workflow, ModelKind::Pipeline, ModelKind::Deployment];

#[derive(Debug, clap::Args)]
struct Common {
    #[command(flatten)]
    source: AnySource,
    /// Fixes the result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = Effort::QUICK.seed)]
    seed: u64,
    /// Also write the findings: .html, the plot as .svg, .png or .pdf, or the table as .csv
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Sweep {
    #[command(flatten)]
    common: Common,
    /// A parameter and its ends, like "arrival rate=4/s..10/s", "servers of Billing=1..6" or
    /// "time of Packing=50%..150%". Give it twice for a heat map
    #[arg(long, value_name = "NAME=FROM..TO", required = true)]
    vary: Vec<String>,
    /// How many values each parameter takes at most [default: 21, or 9 each of two]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=Range::MAX_POINTS as i64))]
    points: Option<u16>,
}

#[derive(Debug, clap::Args)]
pub struct Compare {
    #[command(flatten)]
    common: Common,
    /// Scenarios of the project [default: all of the model's, unless --with is given]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,
    /// One more scenario, like "servers of Billing=3; arrival rate=120%"
    #[arg(long, value_name = "CHANGES")]
    with: Vec<String>,
    #[command(flatten)]
    guard: Guard,
}

fn range(knobs: &[Knob], text: &str, points: usize) -> Result<Range, String> {
    let (name, ends) =
        text.rsplit_once('=').map_or((text, None), |(name, ends)| (name, Some(ends)));
    let knob = Knob::named(knobs, name)?;
    let ends = match ends.map(|ends| ends.split_once("..")) {
        None => Range::usual_ends(knob),
        Some(Some((from, to))) => [knob.parse(from)?, knob.parse(to)?],
        Some(None) => return Err("it has no two ends. Write them like 1..6".to_owned()),
    };
    Ok(Range::new(knob.clone(), ends, points))
}

fn setting(knobs: &[Knob], text: &str) -> Result<Setting, String> {
    let (name, value) =
        text.rsplit_once('=').ok_or("it has no value. Write it like \"servers of Billing=3\"")?;
    let knob = Knob::named(knobs, name)?;
    Ok(knob.base.with(knob.parse(value)?))
}

/// A figure's name in JSON.
fn key(figure: &Figure) -> String {
    match figure.name {
        "Within deadline" => "share_within_deadline".to_owned(),
        "Mean time" => "mean_s".to_owned(),
        "90th percentile" => "p90_s".to_owned(),
        "Cost an hour" => "cost_per_hour".to_owned(),
        name => {
            name.to_lowercase().replace(' ', "_")
                + if figure.scale == Scale::Time { "_s" } else { "" }
        }
    }
}

fn entry(mut entry: Value, measured: &Measured) -> Value {
    measured.figures.iter().for_each(|figure| entry[key(figure)] = json!(figure.estimate));
    entry["verdict"] = json!(measured.verdict);
    entry["remark"] = json!(Some(&measured.remark).filter(|it| !it.is_empty()));
    entry
}

impl Sweep {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let Common { source, seed, output } = &self.common;
        let chosen = source.open(params, &KINDS[..2])?;
        let knobs = Knob::all(&chosen.project, chosen.model()?);
        let points = self.points.map_or(Range::usual_points(self.vary.len() > 1), usize::from);
        let range = |text: &String| {
            range(&knobs, text, points)
                .map_err(|fault| source.failure(format_args!("--vary {text}: {fault}.")))
        };
        let sweep = match &self.vary.iter().map(range).collect::<Result<Vec<_>, _>>()?[..] {
            [across] => what_if::Sweep::new(across.clone(), None),
            [across, down] if across.knob != down.knob => {
                what_if::Sweep::new(across.clone(), Some(down.clone()))
            }
            _ => {
                return Err(Failure::input("A sweep varies one parameter, or two different ones."));
            }
        };
        let sweep = with_progress("Sweeping", |progress| {
            sweep.run(&chosen.project, &chosen.id, Effort::QUICK.seeded(*seed), progress, |_| {})
        });
        let sweep = sweep.map_err(|_| Failure::interrupted())?;
        if let (Some(Some(first)), []) = (sweep.points.first(), sweep.kinds()) {
            return Err(source.failure(&first.remark));
        }
        let point = |(point, measured): (usize, &Measured)| {
            entry(
                json!({ "values": sweep.settings(point).iter().map(Setting::value).collect::<Value>() }),
                measured,
            )
        };
        let names: Vec<&String> =
            [&sweep.across].into_iter().chain(&sweep.down).map(|it| &it.knob.name).collect();
        let points: Value = sweep.points.iter().flatten().enumerate().map(point).collect();
        let mut report =
            Report::new(json!({ "parameters": names, "points": points, "seed": seed }));
        report.say(&sweep.findings(*seed));
        if let Some(path) = output {
            write_findings(path, &chosen.model()?.label(), "Sweep", sweep.findings(*seed))?;
        }
        Ok(report)
    }
}

impl Compare {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let Common { source, seed, output } = &self.common;
        let chosen = source.open(params, &KINDS)?;
        let (project, model) = (&chosen.project, chosen.model()?);
        let knobs = Knob::all(project, model);
        let named = self
            .scenarios
            .iter()
            .map(|name| find_scenario(project, Some(&chosen.id), name).cloned());
        let typed = self.with.iter().map(|text| {
            let changes =
                text.split(';').filter(|it| !it.trim().is_empty()).map(|it| setting(&knobs, it));
            let changes = changes
                .collect::<Result<_, _>>()
                .map_err(|fault| format!("--with {text}: {fault}."))?;
            Ok(project.new_scenario(chosen.id.clone(), text, changes))
        });
        let mut scenarios: Vec<_> =
            named.chain(typed).collect::<Result<_, String>>().map_err(|it| source.failure(it))?;
        if scenarios.is_empty() {
            scenarios.extend(project.scenarios_of(&chosen.id).cloned());
        }
        if scenarios.is_empty() {
            return Err(source.failure("has no scenario. Add one in the studio, or give one like --with \"arrival rate=120%\"."));
        }
        let comparison = with_progress("Comparing", |progress| {
            Comparison::of(project, model, &scenarios, Effort::THOROUGH.seeded(*seed), progress)
        });
        let comparison = comparison.map_err(|_| Failure::interrupted())?;
        if comparison.entries.iter().all(|entry| entry.2.figures.is_empty()) {
            return Err(source.failure(&comparison.entries[0].2.remark));
        }
        let entries = comparison.entries.iter().enumerate().map(|(index, (name, changes, measured))| {
            let differences = measured.figures.iter().filter_map(|figure| match comparison.change(index, figure.name) {
                Cell::Change(estimate, _) => Some((key(figure), json!(estimate))),
                _ => None,
            });
            entry(json!({ "name": name, "changes": changes, "difference": Value::Object(differences.collect()) }), measured)
        });
        let mut report =
            Report::new(json!({ "scenarios": entries.collect::<Value>(), "seed": seed }));
        report.say(&comparison.findings());
        if comparison.entries.iter().any(|(_, _, measured)| !measured.doubts.is_empty()) {
            report.set_in_doubt();
        }
        if let Some(path) = output {
            write_findings(path, &model.label(), "Scenarios", comparison.findings())?;
        }
        let readings =
            comparison.entries[0].2.readings.iter().cloned().chain(comparison.readings());
        Ok(self.guard.judge(report, &project.subscriptions, readings))
    }
}
