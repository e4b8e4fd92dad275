//! A BPMN file keeps through an import, edits and an export all that Slackline does not edit.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use emath::pos2;
use rand::RngExt;
use slackline::samples::Sample;
use slackline_base::{
    items::Id,
    random::{Draws, Key},
    units::Share,
};
use slackline_project::{Edit, History, Project};
use slackline_simulation::network::{Boundary, CaseOutcome};
use slackline_workflow::{Activity, Flow, Kind, Node, Workflow, diagram::rect, edit::WorkflowEdit};

use super::bpmn_import::{fixture, import, minutes};
use crate::support::*;

fn vendor() -> String {
    repository_text("tests/fixtures/vendor.bpmn")
}

/// The file and the notes of an export, by way of a saved project.
fn export(project: &Project) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.bpmn");
    let notes = export_workflow(&path, &reopened(project));
    (std::fs::read_to_string(path).unwrap(), notes)
}

fn edited(project: Project, edits: impl IntoIterator<Item = WorkflowEdit>) -> Project {
    let (id, mut history) = (project.workflows[0].id.clone(), History::new(project));
    for edit in edits {
        history.apply("Edit", vec![Edit::In(id.clone(), edit)], None).unwrap();
    }
    history.project().clone()
}

fn without_bpmn(mut project: Project) -> Project {
    project.workflows.update(|_| true, |workflow| workflow.bpmn = None);
    project
}

#[test]
fn an_unedited_file_comes_out_as_it_went_in() {
    assert_eq!(export(&import(vendor())).0, vendor());
    let latin1: Vec<u8> =
        vendor().replace("UTF-8", "ISO-8859-1").chars().map(|it| it as u8).collect();
    assert_eq!(export(&import(latin1)).0, vendor());
    // One without a diagram gains one.
    let (before, after) = (fixture("executable"), export(&import(fixture("executable"))).0);
    let process = &before[before.find("<process").unwrap()..before.find("</definitions>").unwrap()];
    assert!(after.contains(process) && after.matches("<bpmndi:BPMNShape").count() == 6, "{after}");
}

#[test]
fn an_edit_changes_only_what_it_is_about() {
    let after = |edit| export(&edited(import(vendor()), [edit])).0;
    let renamed = after(WorkflowEdit::Rename("prüfen".into(), "Look & see".to_owned()));
    assert_eq!(renamed, vendor().replace("name=\"Check\"", "name=\"Look &amp; see\""));
    // The second diagram has coordinates of its own.
    let at = import(vendor()).workflows[0].nodes.get(&"start2".into()).unwrap().at.unwrap();
    let moved = after(WorkflowEdit::Place(vec![("start2".into(), at + emath::vec2(0.0, 10.0))]));
    assert!(moved.contains(r#""start2"><dc:Bounds x="60" y="72""#), "{moved}");
    assert_eq!(moved.split("<bdi:BPMNDiagram").next(), vendor().split("<bdi:BPMNDiagram").next());
    // A time for simulating is no reason to replace a formula, but it replaces a constant.
    assert_eq!(after(WorkflowEdit::SetKind("wait".into(), Kind::Delay(fixed(5.0)))), vendor());
    let timer = WorkflowEdit::SetKind("t".into(), Kind::Delay(fixed(5.0)));
    let shorter = export(&edited(import(fixture("executable")), [timer])).0;
    assert!(shorter.contains("<timeDuration>PT5S</timeDuration>") && !shorter.contains("P14D"));

    let deleted = after(WorkflowEdit::RemoveNodes(vec!["prüfen".into()]));
    for gone in ["prüfen", "writes", "check_di", "Rule 7"] {
        assert!(!deleted.contains(gone), "{gone} in {deleted}");
    }
    for kept in ["total = a &amp;&amp; b", "${total &gt; 5}", "id=\"about\"", "errorCode=\"402\""] {
        assert!(deleted.contains(kept), "no {kept} in {deleted}");
    }
}

#[test]
fn embedded_parameters_never_contradict_the_workflow() {
    let source = || import(fixture("messages"));
    let (same, notes) = export(&source());
    assert_eq!((same.matches("<qbp:element ").count(), notes.len()), (2, 0));

    let slower = WorkflowEdit::SetKind("a".into(), Kind::Activity(Activity::new(fixed(9.0))));
    let (text, notes) = export(&edited(source(), [slower]));
    assert!(notes[0].contains("\"Take order\" were out of date"), "{notes:?}");
    let back = import(text);
    let is_placeholder = |id: &str| back.workflows[0].nodes.get(&id.into()).unwrap().placeholder;
    assert!(is_placeholder("a") && !is_placeholder("b"));

    let text = export(&edited(source(), [WorkflowEdit::RemoveNodes(vec!["b".into()])])).0;
    assert!(text.contains("elementId=\"a\"") && !text.contains("elementId=\"b\""), "{text}");

    let mut staffed = import(fixture("multi-instance"));
    staffed.pools.update(|_| true, |pool| pool.servers = 4);
    let back = import(export(&staffed).0);
    assert_eq!(
        (&back.pools, &back.workflows[0].nodes),
        (&staffed.pools, &staffed.workflows[0].nodes)
    );
}

#[test]
fn a_drawing_that_came_from_no_file_keeps_its_errors_and_default_flows() {
    let times = [("Ship", 1.0), ("Reorder", 2.0), ("CallPolice", 4.0)];
    for name in ["two-errors", "call-error"] {
        let text = export(&without_bpmn(import(fixture(name)))).0;
        assert_eq!(minutes(import(text), &times), 2.0, "{name}");
    }
    let rewired = WorkflowEdit::SetKind("throw".into(), Kind::Raise("b2".into()));
    let text = export(&edited(import(fixture("two-errors")), [rewired])).0;
    assert_eq!(minutes(import(text), &times), 4.0);
    let text = export(&without_bpmn(import(fixture("or-default")))).0;
    assert!(text.contains(r#"<inclusiveGateway id="g" default="g_Fallback""#), "{text}");
    let renamed = WorkflowEdit::Rename("c".into(), "Page 3".to_owned());
    let text = export(&edited(import(fixture("link-by-event-name")), [renamed])).0;
    assert_eq!(minutes(import(text), &[]), 12.0);
}

#[test]
fn a_stated_outcome_survives_an_export() {
    let mut project = import(vendor());
    for outcome in [Some(CaseOutcome::Ignored), Some(CaseOutcome::Failed), None] {
        let end = |it: &mut Workflow| it.nodes.get_mut(&"end".into()).unwrap().outcome = outcome;
        project.workflows.update(|_| true, end);
        project = import(export(&project).0);
        assert_eq!(project.workflows[0].nodes.get(&"end".into()).unwrap().outcome, outcome);
    }
}

fn random_edit(workflow: &Workflow, draws: &mut Draws) -> WorkflowEdit {
    let mut pick = |ids: Vec<&Id>| {
        ids.get(draws.random_range(0..ids.len().max(1))).map_or("missing".into(), |&id| id.clone())
    };
    let [node, other] = [(); 2].map(|()| pick(workflow.nodes.iter().map(|it| &it.id).collect()));
    let flow = pick(workflow.flows.iter().map(|it| &it.id).collect());
    let scope =
        pick(workflow.nodes.iter().filter(|it| it.kind.is_scope()).map(|it| &it.id).collect());
    let host = pick(workflow.activities().map(|(node, _)| &node.id).collect());
    let within = workflow.nodes.get(&host).and_then(|it| it.within.clone());
    let kinds = [
        Kind::End,
        Kind::Terminate,
        Kind::Exclusive,
        Kind::Parallel,
        Kind::Note,
        Kind::Delay(fixed(2.0)),
        Kind::Activity(Activity::new(fixed(1.0))),
    ];
    let kind = kinds[draws.random_range(0..kinds.len())].clone();
    let at = pos2(draws.random_range(0..900) as f32, draws.random_range(0..500) as f32);
    match draws.random_range(0..10) {
        0 => WorkflowEdit::AddNode(Node { at: Some(at), within, ..Node::new(kind, "New") }),
        1 if workflow.nodes.contains(&host) => {
            let event =
                Boundary { on: host, interrupts: true, probability: Share(0.1), after: None };
            WorkflowEdit::AddNode(Node {
                at: Some(at),
                within,
                ..Node::new(Kind::Boundary(event), "")
            })
        }
        2 => WorkflowEdit::AddFlow(Flow { from: node, to: other, ..Flow::default() }),
        3 => WorkflowEdit::Rename(node, "a \"b\" <\n주문".to_owned()),
        // A step that becomes a note is another element, with another id.
        4 if kind.is_step() => WorkflowEdit::SetKind(host, kind),
        5 => WorkflowEdit::Place(vec![(node, at)]),
        6 => WorkflowEdit::Reconnect(flow, [node, other]),
        7 => WorkflowEdit::RemoveFlows(vec![flow]),
        8 if node != scope => WorkflowEdit::RemoveNodes(vec![node]),
        _ => WorkflowEdit::SetWithin(host, Some(scope)),
    }
}

/// The export of a project after some random edits, once it is seen to hold the edited drawing.
fn export_after_edits(project: &Project, seed: u64) -> Option<String> {
    let (mut draws, mut history) = (Key::new(seed).draws(0), History::new(project.clone()));
    for _ in 0..8 {
        let workflow = &history.project().workflows[0];
        let edit = Edit::In(workflow.id.clone(), random_edit(workflow, &mut draws));
        // One that is refused changes nothing.
        history.apply("Edit", vec![edit], None).ok();
    }
    let workflow = &history.project().workflows[0];
    workflow.nodes.iter().find(|node| node.kind.is_step())?;
    let text = export(history.project()).0;
    let back = import(&text);
    let (back, context) = (&back.workflows[0], format!("{} with seed {seed}", workflow.name));
    // A pool that is not drawn is a node only beside others, and an empty sub-process is an activity.
    for node in workflow.nodes.iter().filter(|node| node.kind != Kind::Process) {
        let twin = back.nodes.get(&node.id).unwrap_or_else(|| panic!("{context}: {}", node.id));
        let scope = |of: &Workflow, node: &Node| {
            // A boundary event is read as lying beside what it is on.
            let node = node.boundary().and_then(|it| of.nodes.get(&it.on)).unwrap_or(node);
            node.within.clone().filter(|id| of.nodes.get(id).unwrap().kind == Kind::SubProcess)
        };
        assert_eq!(
            (twin.label(), scope(back, twin)),
            (node.label(), scope(workflow, node)),
            "{context}"
        );
        if !node.kind.is_host() && node.kind.refuses_output().is_none() {
            assert_eq!(twin.kind.noun(), node.kind.noun(), "{context}");
            assert!((rect(twin).size() - rect(node).size()).length() < 0.1, "{context}");
        }
    }
    let steps = |of: &Workflow| of.nodes.iter().filter(|node| node.kind.is_step()).count();
    assert_eq!(steps(back), steps(workflow), "{context}");
    let ends = |of: &Workflow| {
        let mut ends: Vec<_> =
            of.sequence_flows().map(|it| [&it.id, &it.from, &it.to].map(Id::clone)).collect();
        ends.sort();
        ends
    };
    assert_eq!(ends(back), ends(workflow), "{context}");
    Some(text)
}

#[test]
fn any_edits_are_exported_and_leave_the_vendors_content_on_what_remains() {
    let project = import(vendor());
    for text in (0..150).filter_map(|seed| export_after_edits(&project, seed)) {
        for (element, content) in [
            ("<b:userTask id=\"prüfen\"", "v:assignee=\"${clerk}\""),
            ("<b:userTask id=\"prüfen\"", "<b:multiInstanceLoopCharacteristics"),
            (" id=\"prüfen\"", "<v:form key=\"check\">Ask <v:field/> first</v:form>"),
            ("<b:scriptTask id=\"sum\"", "<b:script>total = a &amp;&amp; b</b:script>"),
            (" id=\"f3\"", "${total &gt; 5}"),
            (" id=\"wait\"", "xmlns:w="),
            ("<b:definitions", "<b:message id=\"paid\" name=\"Paid\"/>"),
        ] {
            assert!(!text.contains(element) || text.contains(content), "no {content} in {text}");
        }
    }
}

/// What `xmllint` says against some files, by the schema that comes with bpmn-moddle.
fn schema_errors(files: &[PathBuf]) -> String {
    let modules = PathBuf::from(std::env::var_os("SLACKLINE_NODE").unwrap());
    let schema = modules.join("bpmn-moddle/resources/bpmn/xsd/BPMN20.xsd");
    let output =
        Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).args(files).output();
    let said = String::from_utf8_lossy(&output.unwrap().stderr).into_owned();
    said.lines().filter(|line| !line.ends_with(" validates")).collect::<Vec<_>>().join("\n")
}

/// What bpmn-moddle says against some files. It finds references that lead nowhere.
fn moddle_warnings(files: &[PathBuf]) -> String {
    let mut node = Command::new("node");
    node.arg(repository("benches/peers/moddle_peer.cjs")).args(files);
    let output = node.env("NODE_PATH", std::env::var_os("SLACKLINE_NODE").unwrap()).output();
    let said = String::from_utf8(output.unwrap().stdout).unwrap();
    said.strip_suffix(&format!("{} read\n", files.len())).unwrap().to_owned()
}

fn save_all(folder: &Path, texts: impl IntoIterator<Item = String>) -> Vec<PathBuf> {
    let save = |(number, text): (usize, String)| {
        let path = folder.join(format!("{number}.bpmn"));
        std::fs::write(&path, text).unwrap();
        path
    };
    texts.into_iter().enumerate().map(save).collect()
}

#[test]
#[ignore = "needs xmllint, and bpmn-moddle in SLACKLINE_NODE"]
fn exports_are_valid_against_the_schema() {
    let files = std::fs::read_dir(repository("tests/fixtures/faults/bpmn")).unwrap();
    let files =
        files.map(|file| file.unwrap().path()).filter(|it| it.extension().unwrap() == "bpmn");
    let imported = files.map(|path| std::fs::read_to_string(path).unwrap()).chain([vendor()]);
    let samples = Sample::ALL.iter().map(|sample| sample.project().unwrap());
    let drawn = imported.map(import).chain(samples).filter(|it| !it.workflows.is_empty());
    let mut texts: Vec<String> = drawn.map(|project| export(&without_bpmn(project)).0).collect();
    texts.push(export(&import(fixture("conditional"))).0);
    // bpmn-moddle takes only ids in ASCII.
    let project = import(vendor().replace('ü', "u"));
    texts.extend((0..100).filter_map(|seed| export_after_edits(&project, seed)));
    let folder = tempfile::tempdir().unwrap();
    let files = save_all(folder.path(), texts);
    assert_eq!(schema_errors(&files), "");
    assert_eq!(moddle_warnings(&files), "");
}

#[test]
#[ignore = "needs the corpus, xmllint, and bpmn-moddle in SLACKLINE_NODE"]
fn every_public_model_comes_out_as_it_went_in_and_stays_valid_through_edits() {
    let corpus = corpus("bpmn");
    let rows = std::fs::read_to_string(corpus.join("expected.csv")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for row in rows.lines().skip(1).filter(|row| !row.contains("genmymodel")) {
        let path = corpus.join(row.split_once(',').unwrap().0);
        let project = open_project(&path);
        let (before, after) = (std::fs::read(&path).unwrap(), export(&project).0);
        let ascii = |text: &str| text.replace(|letter: char| !letter.is_ascii(), "");
        let before = ascii(&String::from_utf8_lossy(&before));
        // All but the first line, which names the encoding. A file without shapes gains some.
        let kept = if before.contains("BPMNShape") {
            before.split_once('>').unwrap().1
        } else {
            &before[before.find("process ").unwrap()..before.rfind("process>").unwrap()]
        };
        assert!(ascii(&after).contains(kept), "{row}");
        let files =
            save_all(folder.path(), (0..4).filter_map(|seed| export_after_edits(&project, seed)));
        let original = [path];
        if schema_errors(&original).is_empty() {
            assert_eq!(schema_errors(&files), "", "{row}");
        }
        if !moddle_warnings(&original).contains("unresolved") {
            let warnings = moddle_warnings(&files);
            assert!(!warnings.contains("unresolved"), "{row}: {warnings}");
        }
    }
}
