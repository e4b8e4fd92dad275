//! Whole projects that come from the program's files, or go into them.

use emath::vec2;
use slackline::formats;
use slackline_base::{progress::Progress, setting::Setting};
use slackline_project::{
    Fragment, History, Model, file,
    report::report_on,
    what_if::{ScenarioComparison, Thoroughness},
};
use slackline_view::chart::Exhibit;

use crate::support::*;

#[test]
fn a_pasted_fragment_brings_its_pools_to_another_project() {
    let (source, mut history) =
        (case("order13"), History::new(Sketch::arriving(exponential(0.125)).finish()));
    let text =
        file::write_fragment(&Fragment::copy(&source, &source.workflows[0], |_| true)).unwrap();
    let fragment = file::read_fragment(&text).unwrap();
    let paste = |history: &mut History| {
        let (edits, _) = fragment.paste(
            history.project(),
            &history.project().workflows[0],
            vec2(9.0, 9.0),
            None,
        );
        history.apply("Paste", edits, None).unwrap();
    };
    paste(&mut history);
    let path = slackline_simulation::queueing::Analysis::of(&network(history.project()))
        .critical_path
        .unwrap();
    assert!((path.length.0 - 4.6158096).abs() < 1e-7);
    paste(&mut history);
    assert_eq!(
        (history.project().pools.len(), history.project().workflows[0].activities().count()),
        (13, 26)
    );
}

#[test]
fn names_stay_text_in_reports_pictures_and_tables() {
    const NAME: &str = "=1+1</text><script>alert(1)</script>&";
    let sketch = Sketch::arriving(exponential(1.0)).deadline(3.0);
    let mut project = sketch.station("a", 1, exponential(0.5)).paths("start a end");
    let model = Model::Workflow(&project.workflows[0]).id();
    let scenario = project.new_scenario(model, NAME, vec![Setting::Servers("a".into(), 2)]);
    project.scenarios.put(scenario.clone());
    project.pools.update(|_| true, |pool| pool.name = NAME.to_owned());
    project.workflows.update(
        |_| true,
        |it| {
            it.name = NAME.to_owned();
            it.nodes.update(|_| true, |node| node.name = NAME.to_owned());
        },
    );
    let folder = tempfile::tempdir().unwrap();
    let report =
        report_on(&project, Model::Workflow(&project.workflows[0]), &Progress::default()).unwrap();
    formats::write_report(&folder.path().join("a.html"), &report).unwrap();
    let page = std::fs::read_to_string(folder.path().join("a.html")).unwrap();
    assert!(
        page.contains("&lt;script&gt;")
            && !page.contains("<script")
            && page.contains("from seed 1")
    );

    let (model, progress) = (Model::Workflow(&project.workflows[0]), Progress::default());
    let efforts = [Thoroughness::QUICK];
    let comparison =
        ScenarioComparison::of(&project, model, &[scenario], &efforts, &progress, |_| {});
    let findings = comparison.unwrap().findings();
    let [table @ Exhibit::Table(_), chart] = &findings.exhibits[..] else { unreachable!() };
    formats::write_exhibit(&folder.path().join("a.csv"), table).unwrap();
    formats::write_exhibit(&folder.path().join("a.png"), chart).unwrap();
    let csv = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert!(
        csv.starts_with("\u{feff}Scenario,Within deadline,Within deadline low,")
            && csv.contains(&format!("\n'{NAME},0.9")),
        "{csv}"
    );
    assert!(formats::write_exhibit(&folder.path().join("a.svg"), table).is_err());
}
