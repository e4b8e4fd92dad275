//! The repository keeps to what its documents say.

use crate::support::repository;

#[test]
fn the_example_of_a_project_file_is_sound() {
    let page = std::fs::read_to_string(repository("docs/project-file.md")).unwrap();
    let project =
        slackline_project::file::read(page.split("```").nth(1).unwrap().trim_start_matches("ron"))
            .unwrap();
    assert_eq!(project.lower(&project.workflows[0]).problems, []);
}
