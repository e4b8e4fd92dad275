//! The mistakes in a drawing that lowering it reports.

use slackline_base::problem::{Element, Severity};

use crate::support::*;

#[test]
fn each_mistake_is_reported_where_it_is() {
    let (error, warning) = (Severity::Error, Severity::Warning);
    for (paths, severity, nodes, words) in [
        ("start a end", warning, "b", "never reached"),
        ("start a b", warning, "b", "leads nowhere"),
        ("start x 0.5 a end, x 0.3 b end", error, "x", "add up to 80%"),
        ("start a b a", error, "a b", "never finish"),
        ("start a x 1 a, x 0 b end", error, "a x", "never finish"),
        ("start a p a, p b end", error, "a p", "never finish"),
        ("start a x 0.9999999 a, x b end", error, "a x", "limit of 1,000,000 steps"),
        ("start x 0.5 a p end, x 0.5 b p", error, "p", "wait for ever"),
        ("start x 0.3 a p end, x 0.7 b p", error, "p", "wait for ever"),
        ("start a p end, b p", error, "p", "from which no case comes"),
    ] {
        let project = Sketch::arriving(fixed(9.0))
            .task("a", "", fixed(1.0))
            .task("b", "", fixed(1.0))
            .paths(paths);
        let lowered = project.lower(&project.workflows[0]);
        let problem = &lowered.problems[0];
        assert_eq!(
            (problem.severity, lowered.network.is_none()),
            (severity, severity == error),
            "{paths}"
        );
        assert!(
            nodes.split(' ').any(|node| problem.element == Element::Node(node.into())),
            "{paths}: {problem:?}"
        );
        assert!(problem.message.contains(words), "{paths}: {problem}");
    }
}

#[test]
fn a_model_that_cannot_start_or_be_served_says_so() {
    let sketch = |gap| Sketch::arriving(fixed(gap));
    for (project, words) in [
        (sketch(1.0).finish(), "no start"),
        (sketch(0.0).paths("start end"), "no time between them"),
        (
            sketch(1.0).task("a", "ghosts", fixed(1.0)).paths("start a end"),
            "unknown pool \"ghosts\"",
        ),
        (sketch(1.0).station("a", 0, fixed(1.0)).paths("start a end"), "has no servers"),
        (sketch(1.0).paths("start end start"), "No flow can leave an end"),
    ] {
        let problems = project.lower(&project.workflows[0]).into_result().unwrap_err();
        assert!(problems[0].message.contains(words), "{problems:?}");
    }
}
