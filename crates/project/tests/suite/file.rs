//! The text of a project file.

use slackline_project::{
    answer::findings_of,
    file::{read, write},
};
use slackline_view::findings::Outlook;

#[test]
fn the_example_of_a_project_file_is_sound() {
    let page = include_str!("../../../../docs/project-file.md");
    let project = read(page.split("```").nth(1).unwrap().trim_start_matches("ron")).unwrap();
    assert_eq!(project.lower(&project.workflows[0]).problems, []);
}

#[test]
fn a_layout_past_the_edge_of_the_canvas_never_makes_a_file_that_will_not_open() {
    let edge =
        r#"(format: 1, pipelines: [(jobs: [(id: "a", at: (x: 0, y: 99999999)), (id: "b")])])"#;
    let saved = read(edge).map(|it| write(&it).unwrap());
    match saved {
        Ok(text) => drop(read(&text).unwrap()),
        Err(fault) => assert!(fault.to_string().contains("off the canvas"), "{fault}"),
    }
}

#[test]
fn the_fixture_of_format_1_opens_whole() {
    let fixture = include_str!("../../../../tests/fixtures/format-1.ron");
    let opened = read(fixture).unwrap();
    let saved = write(&opened).unwrap();
    assert_eq!(read(&saved).as_ref(), Ok(&opened));
    // Nothing is dropped on the way: each name of a field or kind is saved at least as often.
    let body = fixture.split_once('\n').unwrap().1;
    for name in body.split(|it: char| !it.is_alphabetic() && it != '_').filter(|it| it.len() > 3) {
        assert!(saved.matches(name).count() >= body.matches(name).count(), "{name}");
    }
    for model in opened.models() {
        let findings = findings_of(&opened, model, &Default::default()).unwrap();
        assert_ne!(findings.headline.outlook, Outlook::Broken, "{findings:?}");
    }
}
