use slackline::experiments::Experiment;
use slackline_base::progress::Progress;
use slackline_project::{Edit, Project};
use slackline_subscriptions::{Watch, edit::SubscriptionEdit};
use slackline_view::chart::Exhibit;

use crate::support::{project_text, read_project, repository, repository_text};

#[test]
fn the_sample_is_the_same_as_a_table_and_as_a_project_and_is_saved_whole() {
    let open = |name: &str| {
        slackline::formats::open_subscriptions(&repository(name), &Progress::default())
            .unwrap()
            .subscriptions
    };
    let subscriptions = open("samples/job-site.csv");
    assert_eq!(subscriptions, open("samples/job-site.ron"));
    let mut project = Project::default();
    let watch = Watch { id: "late".into(), .."finish after 6 h".parse().unwrap() };
    for edit in [SubscriptionEdit::Put(subscriptions), SubscriptionEdit::PutWatch(watch)] {
        Edit::Subscription(edit).apply(&mut project).unwrap();
    }
    let text = project_text(&project);
    assert!(text.contains(r#"when: {"age": "20..60"}"#), "{text}");
    assert_eq!(read_project(&text), project);
    let error =
        slackline_project::file::read(&text.replace(">6 h", ">6%")).unwrap_err().to_string();
    assert!(error.contains("watch \"late\": a time is no share"), "{error}");
}

#[test]
fn the_manuals_examples_are_understood() {
    let page = repository_text("docs/subscriptions.md");
    let block = |kind: &str| page.split("```").find_map(|it| it.strip_prefix(kind)).unwrap().trim();
    assert_eq!(read_project(block("ron")).subscriptions.watches.len(), 2);
    for sentence in block("text").lines() {
        assert_eq!(sentence.parse::<Watch>().unwrap().to_string(), sentence);
    }
}

#[test]
#[ignore = "runs a whole experiment"]
fn the_experiment_finds_its_is_often_wrong_and_the_merge_never() {
    let experiment = Experiment::ALL.iter().find(|it| it.name == "subscriptions").unwrap();
    let exhibits = (experiment.run)(&Progress::default()).unwrap().exhibits;
    let tables: Vec<_> = exhibits
        .iter()
        .filter_map(|it| if let Exhibit::Table(it) = it { Some(it) } else { None })
        .collect();
    let mean = |table: usize, heading: &str| {
        let column = tables[table].headings.iter().position(|it| it == heading).unwrap();
        tables[table].rows.iter().map(|row| row[column].figure().unwrap().0).sum::<f64>() / 9.0
    };
    assert_eq!([2, 3].map(|table| mean(table, "Merge wrong ten")), [0.0; 2]);
    assert!(
        mean(2, "ITS&IS wrong ten") > 0.5
            && mean(2, "ITS&IS wrong first") < mean(2, "ITS&IS wrong ten")
    );
}
