use slackline_base::{items::Items, progress::Progress, units::Seconds};
use slackline_petri::{Behaviour, FiringRules, Settings};
use slackline_pipeline::{
    DataTable, Part, Pipeline,
    diagram::{diagram, place_missing},
    edit::{PipelineChange, PipelineEdit},
};

use slackline_view::diagram::Diagram;

use crate::oracle::{pipeline, random};

fn edited(
    pipeline: Pipeline,
    changes: impl IntoIterator<Item = PipelineChange>,
) -> Result<Pipeline, String> {
    let mut pipelines = Items::default();
    let id = pipelines.add(pipeline);
    for change in changes {
        PipelineEdit::In(id.clone(), change).apply(&mut pipelines).map_err(|it| it.to_string())?;
    }
    Ok(pipelines[0].clone())
}

fn job(id: &str) -> Part {
    Part::Job(id.into())
}

#[test]
fn errors_name_their_jobs() {
    for (jobs, words) in [
        (
            "a 1 1 c, b 1 1 a, c 1 1 b, d 1 1 c",
            r#""a" is in a cycle: it waits for itself through "c", "b"."#,
        ),
        ("a 1 1 a", r#""a" is in a cycle: it waits for itself."#),
        ("a 1 5", r#""a" needs 5 of "r0", whose capacity is 4"#),
        ("a 1 1|1", r#""a" needs resource "r1", which is not there"#),
        ("a 1 1 ghost", r#""a" comes after job "ghost", which is not there"#),
    ] {
        let checked = pipeline(&[4], jobs).check();
        assert!(checked.plan.is_none());
        assert!(matches!(&checked.problems[..], [it] if it.message.contains(words)), "{checked:?}");
    }
}

#[test]
fn a_reader_waits_for_every_writer_and_needs_one_unless_the_table_is_a_source() {
    let (table, part) =
        (DataTable { id: "t".into(), ..DataTable::default() }, Part::Table("t".into()));
    let reading =
        [PipelineChange::PutTable(table.clone()), PipelineChange::Connect(part.clone(), job("c"))];
    let reading = edited(pipeline(&[], "a 1, b 2, c 4"), reading).unwrap();
    assert!(reading.plan().unwrap_err().message.contains(r#""t", which no other job writes"#));
    let source =
        edited(reading.clone(), [PipelineChange::PutTable(DataTable { source: true, ..table })]);
    assert_eq!(source.unwrap().plan().unwrap().dependencies(), 0);

    let written =
        edited(reading, ["a", "b", "c"].map(|it| PipelineChange::Connect(job(it), part.clone())))
            .unwrap();
    assert_eq!(written.plan().unwrap().before(2.into()), [0, 1]);
    assert_eq!(written.plan().unwrap().critical_path(), Seconds(6.0));
    let removed = edited(written, [PipelineChange::Remove(vec![part])]).unwrap();
    assert_eq!(removed, Pipeline { id: removed.id.clone(), ..pipeline(&[], "a 1, b 2, c 4") });
}

#[test]
fn a_long_cycle_costs_no_stack_and_few_words() {
    let ring: Vec<String> =
        (0..20_000).map(|it| format!("j{it} 1 - j{}", (it + 1) % 20_000)).collect();
    let problems = pipeline(&[], &ring.join(",")).check().problems;
    assert!(matches!(&problems[..], [it] if it.message.contains("19987 more jobs")));
}

#[test]
fn edits_refuse_what_a_file_could_not_hold() {
    for change in [
        PipelineChange::SetWindow(Some(Seconds(-1.0))),
        PipelineChange::SetCapacity("r0".into(), u32::MAX),
        PipelineChange::Connect(job("a"), job("a")),
        PipelineChange::Connect(job("ghost"), job("a")),
        PipelineChange::Place(vec![(job("a"), [f32::NAN, 0.0].into())]),
    ] {
        assert!(edited(pipeline(&[1], "a 1"), [change.clone()]).is_err(), "{change:?}");
    }
}

#[test]
fn a_layout_runs_from_left_to_right_without_overlap() {
    for seed in 0..10 {
        let mut drawn = random(seed, 60, 2);
        // An odd seed gets cycles.
        drawn.jobs.update(
            |job| seed % 2 == 1 && job.id == "j0".into(),
            |job| job.after = vec!["j0".into(), "j59".into()],
        );
        place_missing(&mut drawn);
        let Diagram { figures, connectors, .. } = diagram(&drawn);
        for (number, figure) in figures.iter().enumerate() {
            assert!(!figures[..number].iter().any(|other| other.rect.intersects(figure.rect)));
        }
        let leads_on =
            |[from, to]: [usize; 2]| figures[from].rect.right() < figures[to].rect.left();
        assert!(seed % 2 == 1 || connectors.iter().all(|it| leads_on(it.ends)));
    }
}

#[test]
fn the_net_of_a_pipeline_has_its_runs_and_ends_only_when_all_is_done() {
    // Each of two jobs waits, runs or is done: 9 markings, but for the one in which both run.
    for (capacity, jobs, states) in
        [(2, "a 1 1, b 1 1", 9), (1, "a 1 1, b 1 1", 8), (2, "a 1 1, b 1 1 a", 5)]
    {
        let rules = FiringRules::of(&pipeline(&[capacity], jobs).to_net());
        let found = Behaviour::of(&rules, Settings::default(), &Progress::default()).unwrap();
        let size = found.size.unwrap();
        assert_eq!(
            [size.states.to_string(), size.deadlocks.to_string()],
            [states, 1].map(|it| it.to_string())
        );
        assert_eq!(found.witness.map(|run| run.len()), Some(4));
    }
}
