use slackline::formats;
use slackline_petri::{ArcKind, Net, diagram::place_missing};
use slackline_project::{Model, Project, file::Opened};

use super::models::{behaviour, net, random};
use crate::support::{open_as, reopened};

fn open(content: impl AsRef<[u8]>) -> Result<Opened, String> {
    open_as("net.pnml", content)
}

fn document(content: &str) -> String {
    format!("<pnml>\n<net id='n' type='ptnet'>\n{content}\n</net></pnml>")
}

fn read(content: &str) -> Net {
    open(document(content)).unwrap().project.nets[0].clone()
}

pub fn write(net: &Net) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.pnml");
    formats::export(&path, &Project::default(), Model::Net(net), &Default::default()).unwrap();
    std::fs::read(path).unwrap()
}

const NODES: &str = "<place id='p'/><transition id='t'/>";

#[test]
fn every_spelling_of_a_marking_a_weight_and_a_kind_of_arc_is_read() {
    for place in [
        "<place id='p'><initialMarking><text> 3 </text></initialMarking></place>",
        "<place id='p'><initialMarking><value>Default,3</value></initialMarking></place>",
        "<place id='p'><initialMarking><value>Red,0,Default,3</value></initialMarking></place>",
        "<page id='a'><page id='b'><place id='p' initialMarking='3'/></page></page>",
    ] {
        assert_eq!(read(place).places[0].tokens, 3, "{place}");
    }
    for (arc, kind, weight) in [
        ("<arc ENDS><name><text>5</text></name></arc>", ArcKind::Normal, 1),
        (
            "<arc ENDS><inscription><value>2</value></inscription><type value='inhibitor'/></arc>",
            ArcKind::Inhibitor,
            2,
        ),
        ("<arc ENDS><arctype><text>inhibitor</text></arctype></arc>", ArcKind::Inhibitor, 1),
        ("<arc ENDS type='inhibitor' weight='4'/>", ArcKind::Inhibitor, 4),
        ("<inhibitorArc ENDS inscription='[0,inf)'/>", ArcKind::Inhibitor, 1),
        ("<arc ENDS><type value='test'/></arc>", ArcKind::Read, 1),
    ] {
        let net = read(&format!("{NODES}{}", arc.replace("ENDS", "source='p' target='t'")));
        assert_eq!((net.arcs[0].kind, net.arcs[0].weight), (kind, weight), "{arc}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name_and_line() {
    for (content, cause) in [
        (
            "<arc source='p' target='t'><arctype><text>reset</text></arctype></arc>",
            "is a reset arc",
        ),
        ("<arc source='p' target='t' type='timed' inscription='[2,5]'/>", "is a timed arc"),
        ("<transportArc source='p' transition='t' target='p'/>", "transportArc"),
        ("<place id='q'><hlinitialMarking/></place>", "coloured"),
        ("<place id='q' initialMarking='Red,1,Blue,2'/>", "coloured"),
        ("<place id='q' initialMarking='1,000'/>", "marking \"1,000\""),
        ("<place id='q' initialMarking='-1'/>", "marking \"-1\""),
        ("<place id='q' initialMarking='3' capacity='2'/>", "capacity"),
        ("<place id='t'/>", "has that id"),
        ("<place id='q'/><arc source='p' target='q'/>", "must enter a transition"),
        ("<arc source='p' target='gone'/>", "\"gone\""),
        ("<arc source='p' target='t' weight='0'/>", "at least 1"),
        ("<referencePlace id='r' ref='r'/><arc source='r' target='t'/>", "must be in the net"),
    ] {
        let error = open(document(&format!("{NODES}{content}"))).unwrap_err();
        assert!(error.contains("net.pnml: line 3: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn references_repeated_arc_ids_and_sub_processes_come_together_in_one_net() {
    let net = read(
        "<place id='a' initialMarking='1'/><place id='b'/>
         <transition id='sub'><toolspecific tool='WoPeD'><subprocess>true</subprocess></toolspecific></transition>
         <arc id='x' source='a' target='sub'/><arc id='x' source='sub' target='b'/>
         <page id='sub'><net><place id='a'/><place id='b'/><transition id='inner'/>
           <arc id='x' source='a' target='inner'/><arc id='x' source='inner' target='b'/></net></page>
         <page id='more'><referencePlace id='r' ref='b'/><transition id='last'/><arc source='r' target='last'/></page>",
    );
    let witness = behaviour(&net).witness.unwrap();
    assert_eq!(
        Vec::from_iter(witness.iter().map(|&it| net.transition(it).label())),
        ["inner", "last"]
    );
}

#[test]
fn what_is_left_out_is_listed() {
    let content = "<transition id='t' guard='x &gt; 1'><delay/></transition><toolspecific tool='Other'><place id='no'/></toolspecific>";
    let Opened { project, notes, .. } = open(document(content)).unwrap();
    assert!(project.nets[0].places.is_empty());
    assert!(["1 guard", "<delay>", "Other"].iter().all(|it| notes[0].contains(it)), "{notes:?}");
}

#[test]
fn what_forbids_firings_and_is_left_out_is_a_doubt_that_an_export_keeps() {
    let transition = |id: &str, label: &str, value: &str| {
        format!("<transition id='{id}'><{label}><value>{value}</value></{label}></transition>")
    };
    let pair = |label, [a, b]: [&str; 2]| transition("a", label, a) + &transition("b", label, b);
    for (content, words) in [
        ("<transition id='t' guard='x &gt; 1'/>".to_owned(), "1 guard"),
        ("<transition id='t'><delay/></transition>".to_owned(), "<delay>"),
        ("<place id='p' invariant='&lt;= 5'/>".to_owned(), "age of tokens"),
        (pair("priority", ["1", "2"]), "priorities"),
        (pair("timed", ["true", "false"]), "priorities or times"),
    ] {
        let net = read(&content);
        assert!(net.doubts()[0].reason.contains(words), "{:?}", net.doubts);
        assert_eq!(open(write(&net)).unwrap().project.nets[0].doubts, net.doubts);
    }
    for content in
        [pair("priority", ["1", "1"]), pair("timed", ["true"; 2]), pair("rate", ["1", "2"])]
    {
        assert_eq!(read(&content).doubts(), []);
    }
}

#[test]
fn an_arc_of_tapaal_is_read_if_it_takes_tokens_of_any_age() {
    let with = |ages: &str| {
        let arc =
            format!("<arc source='p' target='t' type='timed' inscription='{ages}' weight='2'/>");
        open(document(&format!("<place id='p' invariant='&lt; inf'/><transition id='t'/>{arc}")))
    };
    let net = &with("[0,inf)").unwrap().project.nets[0];
    assert_eq!((net.arcs[0].kind, net.arcs[0].weight, net.doubts()), (ArcKind::Normal, 2, vec![]));
    assert!(with("[1,3]").unwrap_err().contains("timed arc"));
}

#[test]
fn bends_run_from_the_tail_whichever_way_they_are_listed() {
    let nodes = "<place id='p' positionX='0' positionY='0'/><transition id='t' positionX='200' positionY='0'/>";
    for [first, last] in [[0, 200], [200, 0]] {
        let bends = format!("<position x='{first}' y='90'/><position x='{last}' y='90'/>");
        let net =
            read(&format!("{nodes}<arc source='p' target='t'><graphics>{bends}</graphics></arc>"));
        assert_eq!(Vec::from_iter(net.arcs[0].bends.iter().map(|bend| bend.x)), [0.0, 200.0]);
    }
}

#[test]
fn latin_1_is_honoured() {
    let text = b"<?xml version='1.0' encoding='ISO-8859-1'?><pnml><net><place id='p' name='Gr\xfcn'/></net></pnml>";
    assert_eq!(open(text).unwrap().project.nets[0].places[0].name, "Grün");
}

#[test]
fn a_net_comes_back_from_pnml_and_from_a_project_file_as_it_was() {
    for mut net in (0..60).map(random) {
        net.places.update(
            |_| true,
            |place| (place.name, place.goal) = ("<a & \"b\">".to_owned(), place.tokens % 2),
        );
        place_missing(&mut net);
        assert_eq!(open(write(&net)).unwrap().project.nets[0], net);
        let project = Project { nets: [net].into_iter().collect(), ..Project::default() };
        assert_eq!(reopened(&project), project);
    }
}

#[test]
fn ids_that_xml_forbids_are_replaced_and_stay_apart() {
    let back = open(write(&net("1=1 a&b a_b", "t<: 1 > a&b a_b"))).unwrap().project.nets[0].clone();
    assert_eq!(Vec::from_iter(back.places.iter().map(|it| it.label())), ["1", "a&b", "a_b"]);
    assert_eq!(
        (back.places[0].id.as_str(), back.places[2].id.as_str(), back.arcs.len()),
        ("_1", "a_b", 3)
    );
}

#[test]
fn a_project_file_with_a_broken_net_is_refused_by_element() {
    let text = r#"(format: 1, nets: [(name: "N", places: [(id: "a"), (id: "b")], arcs: [(from: "a", to: "b")])])"#;
    let error = slackline_project::file::read(text).unwrap_err().to_string();
    assert!(error.contains(r#"net "N": arc from "a" to "b""#), "{error}");
}

#[test]
fn a_damaged_file_is_read_or_refused_and_never_panics() {
    let whole = write(&net("a=2/3", "t: ?a !2*b > b"));
    let damaged = (0..whole.len())
        .step_by(3)
        .map(|at| [&whole[..at], &whole[whole.len().min(at + 2)..]].concat());
    let refused = damaged
        .filter(|bytes| open(bytes).inspect(|it| assert_eq!(it.project.check(), Ok(()))).is_err());
    assert!(refused.count() > whole.len() / 9);
}

#[test]
fn only_a_workflow_net_is_given_a_proper_end() {
    for (tokens, goal) in [(1, 1), (2, 0)] {
        let arcs = "<arc source='in' target='t'/><arc source='t' target='p'/>";
        let net = read(&format!("{NODES}<place id='in' initialMarking='{tokens}'/>{arcs}"));
        assert_eq!((net.places[0].goal, net.places[1].goal), (goal, 0));
    }
}
