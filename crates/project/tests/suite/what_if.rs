//! Scenarios and sweeps, against the formulas for one queue.

use slackline_base::{
    progress::Progress,
    setting::Setting,
    units::{PerSecond, Seconds},
};
use slackline_project::{
    Edit, Model, Project,
    what_if::{Parameter, ScenarioComparison, Sweep, SweepRange, Thoroughness},
};
use slackline_simulation::queueing::Queue;
use slackline_view::chart::{Cell, Mark};
use slackline_workflow::edit::WorkflowEdit;

use crate::{
    engines::assert_agrees,
    sketch::{Sketch, exponential},
};

fn one_queue() -> Project {
    Sketch::arriving(exponential(1.0))
        .deadline(3.0)
        .station("a", 1, exponential(0.5))
        .paths("start a end")
}

fn theory(arrivals: f64, mean: f64, servers: u32) -> f64 {
    let queue = Queue::new(PerSecond(arrivals), PerSecond(mean.recip()), servers);
    queue.map_or(0.0, |it| it.share_within(Seconds(3.0)).0)
}

fn with_scenario(mut project: Project, name: &str, changes: Vec<Setting>) -> Project {
    let scenario = project.new_scenario(Model::Workflow(&project.workflows[0]).id(), name, changes);
    Edit::PutScenario(scenario).apply(&mut project).unwrap();
    project
}

fn compare(project: &Project) -> ScenarioComparison {
    let scenarios = Vec::from_iter(project.scenarios.iter().cloned());
    let (model, progress) = (Model::Workflow(&project.workflows[0]), Progress::default());
    ScenarioComparison::of(project, model, &scenarios, &[Thoroughness::QUICK], &progress, |_| {})
        .unwrap()
}

#[test]
fn a_small_difference_is_known_far_better_than_either_figure() {
    let comparison = compare(&with_scenario(
        one_queue(),
        "Faster",
        vec![Setting::Time("a".into(), Seconds(0.495))],
    ));
    let Cell::Change(change, _) = comparison.change(1, "Within deadline") else { unreachable!() };
    assert_agrees(change, theory(1.0, 0.495, 1) - theory(1.0, 0.5, 1));
    assert!(
        change.low > 0.0
            && change.margin() < comparison.entries[0].measured.figures[0].estimate.margin() / 4.0
    );
}

#[test]
fn a_scenario_follows_its_model_survives_saving_and_names_what_is_gone() {
    let changes =
        vec![Setting::Servers("a".into(), 2), Setting::Arrivals(PerSecond(1.0 / 0.7).into())];
    let mut project = with_scenario(one_queue(), "Two", changes);
    let id = project.workflows[0].id.clone();
    let slower = project
        .edit_for(Model::Workflow(&project.workflows[0]), &Setting::Time("a".into(), Seconds(1.0)));
    slower.unwrap().apply(&mut project).unwrap();
    let comparison = compare(&project);
    assert_agrees(comparison.entries[1].measured.figures[0].estimate, theory(1.0 / 0.7, 1.0, 2));
    assert!(comparison.entries[0].measured.remark.contains("overloaded"));
    assert_eq!(
        slackline_project::file::read(&slackline_project::file::write(&project).unwrap())
            .unwrap()
            .scenarios,
        project.scenarios
    );

    Edit::RemovePool("a".into()).apply(&mut project).unwrap();
    assert!(compare(&project).entries[1].changes[0].contains("no longer in the model"));
    Edit::In(id, WorkflowEdit::SetName("Other".to_owned())).apply(&mut project).unwrap();
    Edit::RemoveModel(project.scenarios[0].of.clone()).apply(&mut project).unwrap();
    assert!(project.scenarios.is_empty());
}

#[test]
fn a_heat_map_and_its_contour_follow_the_formula() {
    let project = one_queue();
    let model = Model::Workflow(&project.workflows[0]);
    let parameters = Parameter::all(&project, model);
    let range =
        |name, ends| SweepRange::new(Parameter::named(&parameters, name).unwrap().clone(), ends, 4);
    let ranges = (range("ARRIVALS", [0.6, 2.4]), Some(range("servers of a", [1.0, 2.0])));
    let sweep =
        Sweep::of(&project, &model.id(), ranges, Thoroughness::QUICK, &Progress::default(), |_| {})
            .unwrap();
    assert_eq!(sweep.points.len(), 8);
    for (point, measured) in sweep.points.iter().enumerate() {
        let [rate, servers] = [0, 1].map(|it| sweep.settings(point)[it].value());
        let share = measured.as_ref().unwrap().figures[0].estimate;
        assert!(
            (share.value - theory(rate, 0.5, servers as u32)).abs() <= 2.0 * share.margin() + 1e-4,
            "{rate} {servers}: {share:?}"
        );
    }
    // One server holds 90% up to 1.23 cases a second, which is just past the second column.
    let Mark::Segments(contour) = &sweep.chart(&sweep.kinds()[0]).layers[1].mark else {
        unreachable!()
    };
    assert!(
        contour.iter().flatten().any(|&[column, row]| row == 0.0 && (1.0..1.1).contains(&column))
    );
}

#[test]
fn a_name_that_two_parameters_share_is_refused_and_their_ids_tell_them_apart() {
    let time = |id: &str| Parameter {
        day: Seconds(86_400.0),
        name: "Time of Review".into(),
        base: Setting::Time(id.into(), Seconds(1.0)),
    };
    let parameters = [time("first"), time("second")];
    assert!(
        Parameter::named(&parameters, "time of review")
            .unwrap_err()
            .ends_with("Time of first, Time of second")
    );
    assert_eq!(Parameter::named(&parameters, "Time of second"), Ok(&parameters[1]));
    assert_eq!(Parameter::named(&parameters[..1], "time review"), Ok(&parameters[0]));
}
