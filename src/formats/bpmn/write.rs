//! Writes a workflow as BPMN, with its positions.

use std::{
    collections::{HashMap, HashSet},
    fmt::{self, Write},
};

use emath::{Pos2, Rect, vec2};

use super::{Ids, MODEL, elements};
use crate::{
    diagram::{Diagram, Shape, workflow::diagram},
    formats::{Fault, xml::escape},
    items::Id,
    random::Distribution,
    workflow::{FlowKind, Kind, Workflow},
};

struct Writer<'a> {
    workflow: &'a Workflow,
    diagram: Diagram,
    ids: Ids,
    /// By scope, with none for the top, its nodes and its flows.
    contents: HashMap<Option<usize>, (Vec<usize>, Vec<usize>)>,
    /// By node, its `incoming` and `outgoing` elements.
    references: Vec<String>,
    /// By pool, the id of its process.
    processes: HashMap<usize, String>,
    link_targets: HashSet<&'a Id>,
    xml: String,
}

/// The BPMN file for a workflow.
pub fn write(workflow: &Workflow) -> Result<Vec<u8>, Fault> {
    let jumps = workflow.nodes.iter().filter(|node| matches!(node.kind, Kind::Jump(_)));
    let mut writer = Writer {
        workflow,
        diagram: diagram(workflow),
        ids: Ids::of(workflow),
        contents: HashMap::new(),
        references: vec![String::new(); workflow.nodes.len()],
        processes: HashMap::new(),
        link_targets: jumps.filter_map(|node| node.kind.reference()).collect(),
        xml: String::new(),
    };
    writer.index().and_then(|()| writer.definitions()).map_err(Fault::new)?;
    Ok(writer.xml.into_bytes())
}

fn name_attribute(name: &str) -> String {
    if name.is_empty() { String::new() } else { format!(r#" name="{}""#, escape(name)) }
}

fn bounds(rect: Rect) -> String {
    format!(
        r#"<dc:Bounds x="{}" y="{}" width="{}" height="{}"/>"#,
        rect.min.x,
        rect.min.y,
        rect.width(),
        rect.height()
    )
}

fn label(middle: Option<Pos2>) -> String {
    let label = |middle| {
        format!(
            "<bpmndi:BPMNLabel>{}</bpmndi:BPMNLabel>",
            bounds(Rect::from_center_size(middle, vec2(90.0, 20.0)))
        )
    };
    middle.map(label).unwrap_or_default()
}

impl Writer<'_> {
    fn index(&mut self) -> fmt::Result {
        let Workflow { nodes, flows, .. } = self.workflow;
        let scope = |node: usize| nodes[node].within.as_ref().and_then(|id| nodes.position(id));
        for (index, node) in nodes.iter().enumerate() {
            if node.kind == Kind::Process {
                let wanted = if node.style.is_empty() {
                    format!("{}_process", node.id)
                } else {
                    node.style.clone()
                };
                self.processes.insert(index, self.ids.taken.claim(&wanted));
            } else {
                self.contents.entry(scope(index)).or_default().0.push(index);
            }
        }
        let inner = || {
            self.diagram
                .connectors
                .iter()
                .enumerate()
                .filter(|(flow, _)| flows[*flow].kind != FlowKind::Message)
        };
        inner().for_each(|(flow, connector)| {
            self.contents.entry(scope(connector.ends[0])).or_default().1.push(flow)
        });
        for (tag, end) in [("incoming", 1), ("outgoing", 0)] {
            for (flow, connector) in inner().filter(|(flow, _)| flows[*flow].is_sequence()) {
                write!(
                    self.references[connector.ends[end]],
                    "<{tag}>{}</{tag}>",
                    self.ids.flows[flow]
                )?;
            }
        }
        Ok(())
    }

    fn definitions(&mut self) -> fmt::Result {
        let Workflow { id, name, nodes, flows, .. } = self.workflow;
        let [top, definitions, collaboration, diagram, plane] =
            [id.as_str(), "definitions", "collaboration", "diagram", "plane"]
                .map(|id| self.ids.taken.claim(id));
        writeln!(
            self.xml,
            r#"<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="{MODEL}"
    xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI"
    xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"
    xmlns:di="http://www.omg.org/spec/DD/20100524/DI"
    id="{definitions}" targetNamespace="urn:slackline" exporter="Slackline">"#
        )?;
        let pools: Vec<usize> =
            (0..nodes.len()).filter(|node| self.processes.contains_key(node)).collect();
        let messages: Vec<usize> =
            (0..flows.len()).filter(|&flow| flows[flow].kind == FlowKind::Message).collect();
        let collaborates = !(pools.is_empty() && messages.is_empty());
        if collaborates {
            writeln!(self.xml, r#"<collaboration id="{collaboration}">"#)?;
            for &pool in &pools {
                let (id, name, process) = (
                    &self.ids.nodes[pool],
                    name_attribute(&nodes[pool].name),
                    &self.processes[&pool],
                );
                writeln!(self.xml, r#"<participant id="{id}"{name} processRef="{process}"/>"#)?;
            }
            messages.into_iter().try_for_each(|flow| self.flow(flow))?;
            writeln!(self.xml, "</collaboration>")?;
        }
        let processes = pools.into_iter().map(|pool| (Some(pool), self.processes[&pool].clone()));
        let top_process =
            (!collaborates || self.contents.contains_key(&None)).then(|| (None, top.clone()));
        for (scope, id) in processes.chain(top_process).collect::<Vec<_>>() {
            let name = name_attribute(scope.map_or(name, |pool| &nodes[pool].name));
            writeln!(self.xml, r#"<process id="{id}"{name} isExecutable="false">"#)?;
            self.scope(scope)?;
            writeln!(self.xml, "</process>")?;
        }
        let subject = if collaborates { collaboration } else { top };
        writeln!(
            self.xml,
            "<bpmndi:BPMNDiagram id=\"{diagram}\">\n<bpmndi:BPMNPlane id=\"{plane}\" bpmnElement=\"{subject}\">"
        )?;
        self.drawings()?;
        writeln!(self.xml, "</bpmndi:BPMNPlane>\n</bpmndi:BPMNDiagram>\n</definitions>")
    }

    /// In the order that the schema wants: lanes, all that cases pass, then notes.
    fn scope(&mut self, scope: Option<usize>) -> fmt::Result {
        let Workflow { nodes, flows, .. } = self.workflow;
        let (members, own_flows) = self.contents.remove(&scope).unwrap_or_default();
        let those = |pick: fn(&Kind) -> bool| {
            members.iter().copied().filter(move |&node| pick(&nodes[node].kind))
        };
        if those(|kind| *kind == Kind::Lane).next().is_some() {
            writeln!(self.xml, r#"<laneSet id="{}">"#, self.ids.taken.claim("lanes"))?;
            for lane in those(|kind| *kind == Kind::Lane) {
                let figures = &self.diagram.figures;
                write!(
                    self.xml,
                    r#"<lane id="{}"{}>"#,
                    self.ids.nodes[lane],
                    name_attribute(&nodes[lane].name)
                )?;
                for node in those(Kind::is_step)
                    .filter(|&node| figures[lane].rect.contains(figures[node].rect.center()))
                {
                    write!(self.xml, "<flowNodeRef>{}</flowNodeRef>", self.ids.nodes[node])?;
                }
                writeln!(self.xml, "</lane>")?;
            }
            writeln!(self.xml, "</laneSet>")?;
        }
        those(Kind::is_step).try_for_each(|node| self.step(node))?;
        let (sequences, associations): (Vec<usize>, Vec<usize>) =
            own_flows.into_iter().partition(|&flow| flows[flow].is_sequence());
        sequences.into_iter().try_for_each(|flow| self.flow(flow))?;
        for note in those(|kind| *kind == Kind::Note) {
            writeln!(
                self.xml,
                r#"<textAnnotation id="{}"><text>{}</text></textAnnotation>"#,
                self.ids.nodes[note],
                escape(&nodes[note].name)
            )?;
        }
        associations.into_iter().try_for_each(|flow| self.flow(flow))
    }

    fn step(&mut self, index: usize) -> fmt::Result {
        let node = &self.workflow.nodes[index];
        let (tag, trigger) = elements::write(node, self.link_targets.contains(&node.id));
        let named = node.kind.reference().and_then(|id| self.workflow.nodes.position(id));
        let extra = match (&node.kind, named) {
            (Kind::Boundary(boundary), Some(host)) => format!(
                r#" attachedToRef="{}" cancelActivity="{}""#,
                self.ids.nodes[host], boundary.interrupts
            ),
            (Kind::Call(_), Some(pool)) => self
                .processes
                .get(&pool)
                .map(|id| format!(r#" calledElement="{id}""#))
                .unwrap_or_default(),
            _ if node.style == "eventSubProcess" && tag == "subProcess" => {
                r#" triggeredByEvent="true""#.to_owned()
            }
            _ => String::new(),
        };
        let name = name_attribute(&self.diagram.figures[index].label);
        write!(
            self.xml,
            r#"<{tag} id="{}"{name}{extra}>{}"#,
            self.ids.nodes[index], self.references[index]
        )?;
        match (trigger, &node.kind.times()[..]) {
            (Some("link"), _) => write!(
                self.xml,
                r#"<linkEventDefinition name="{}"/>"#,
                self.ids.nodes[named.unwrap_or(index)]
            )?,
            (Some("timer"), [Distribution::Fixed(time)]) if !node.placeholder => {
                write!(
                    self.xml,
                    "<timerEventDefinition><timeDuration>PT{}S</timeDuration></timerEventDefinition>",
                    (time.0 * 1e6).round() / 1e6
                )?;
            }
            (Some(trigger), _) => write!(self.xml, "<{trigger}EventDefinition/>")?,
            (None, _) => self.scope(Some(index))?,
        }
        writeln!(self.xml, "</{tag}>")
    }

    fn flow(&mut self, index: usize) -> fmt::Result {
        let flow = &self.workflow.flows[index];
        let (tag, name) = match flow.kind {
            FlowKind::Sequence => ("sequenceFlow", name_attribute(&flow.name)),
            FlowKind::Message => ("messageFlow", name_attribute(&flow.name)),
            FlowKind::Association => ("association", String::new()),
        };
        let [from, to] = self.diagram.connectors[index].ends.map(|end| &self.ids.nodes[end]);
        writeln!(
            self.xml,
            r#"<{tag} id="{}"{name} sourceRef="{from}" targetRef="{to}"/>"#,
            self.ids.flows[index]
        )
    }

    fn drawings(&mut self) -> fmt::Result {
        for ((figure, node), id) in
            self.diagram.figures.iter().zip(self.workflow.nodes.iter()).zip(&self.ids.nodes)
        {
            let extra = match figure.shape {
                Shape::Band => r#" isHorizontal="true""#,
                Shape::Frame => r#" isExpanded="true""#,
                _ if node.kind == Kind::Exclusive => r#" isMarkerVisible="true""#,
                _ => "",
            };
            let (own, label) = (
                self.ids.taken.claim(&format!("{id}_di")),
                label(figure.label_at.map(|it| figure.rect.center() + it)),
            );
            writeln!(
                self.xml,
                r#"<bpmndi:BPMNShape id="{own}" bpmnElement="{id}"{extra}>{}{label}</bpmndi:BPMNShape>"#,
                bounds(figure.rect)
            )?;
        }
        for (connector, id) in self.diagram.connectors.iter().zip(&self.ids.flows) {
            write!(
                self.xml,
                r#"<bpmndi:BPMNEdge id="{}" bpmnElement="{id}">"#,
                self.ids.taken.claim(&format!("{id}_di"))
            )?;
            connector.points.iter().try_for_each(|point| {
                write!(self.xml, r#"<di:waypoint x="{}" y="{}"/>"#, point.x, point.y)
            })?;
            writeln!(
                self.xml,
                "{}</bpmndi:BPMNEdge>",
                label(connector.label_at.map(|it| connector.points[0] + it))
            )?;
        }
        Ok(())
    }
}
