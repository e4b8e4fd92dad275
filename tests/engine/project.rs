//! The repository keeps to what its documents say.

use std::path::Path;

use crate::support::repository;

fn sources(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs"))
            .unwrap()
            .split("#[cfg(test)]")
            .take(1)
            .collect(),
    }
}

#[test]
fn each_module_uses_only_those_above_it_in_the_architecture() {
    let document = std::fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let modules: Vec<&str> = document
        .split("## Rules")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .skip(1)
        .collect();
    assert_eq!(modules.len(), repository("src").read_dir().unwrap().count() - 2);
    for (index, module) in modules.iter().enumerate() {
        let code = sources(&repository("src").join(module));
        for later in &modules[index + 1..] {
            let uses = |import: &str| {
                import.starts_with(&format!("{later}::"))
                    || import.split(';').next().unwrap().contains(&format!("\n    {later}::"))
            };
            assert!(!code.split("crate::").skip(1).any(uses), "{module} uses {later}");
        }
        assert!(
            ["studio", "cli"].contains(module) || !(code.contains("egui") || code.contains("clap")),
            "{module}"
        );
    }
}

#[test]
fn the_example_of_a_project_file_is_sound() {
    let page = std::fs::read_to_string(repository("docs/project-file.md")).unwrap();
    let project = slackline::formats::project::read(
        page.split("```").nth(1).unwrap().trim_start_matches("ron"),
    )
    .unwrap();
    assert_eq!(project.lower(&project.workflows[0]).problems, []);
}
