//! Writes a workflow as BPMN, with its positions.

use std::fmt::Write;

use super::{Ids, MODEL};
use crate::{
    diagram::{Diagram, workflow::diagram},
    formats::{Fault, xml::escape},
    workflow::{Kind, Workflow},
};

struct Writer<'a> {
    workflow: &'a Workflow,
    diagram: Diagram,
    ids: Ids,
    xml: String,
}

/// The BPMN file for a workflow.
pub fn write(workflow: &Workflow) -> Result<Vec<u8>, Fault> {
    let mut writer =
        Writer { workflow, diagram: diagram(workflow), ids: Ids::of(workflow), xml: String::new() };
    writer.definitions().map_err(Fault::new)?;
    Ok(writer.xml.into_bytes())
}

fn name_attribute(name: &str) -> String {
    if name.is_empty() { String::new() } else { format!(r#" name="{}""#, escape(name)) }
}

impl Writer<'_> {
    fn definitions(&mut self) -> std::fmt::Result {
        let [process, definitions, diagram, plane] =
            [self.workflow.id.as_str(), "definitions", "diagram", "plane"]
                .map(|id| self.ids.taken.claim(id));
        let name = name_attribute(&self.workflow.name);
        writeln!(
            self.xml,
            r#"<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="{MODEL}"
    xmlns:bpmndi="http://www.omg.org/spec/BPMN/20100524/DI"
    xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"
    xmlns:di="http://www.omg.org/spec/DD/20100524/DI"
    id="{definitions}" targetNamespace="urn:slackline" exporter="Slackline">
  <process id="{process}"{name} isExecutable="false">"#
        )?;
        self.elements()?;
        writeln!(self.xml, "  </process>\n  <bpmndi:BPMNDiagram id=\"{diagram}\">")?;
        writeln!(self.xml, r#"    <bpmndi:BPMNPlane id="{plane}" bpmnElement="{process}">"#)?;
        self.drawings()?;
        writeln!(self.xml, "    </bpmndi:BPMNPlane>\n  </bpmndi:BPMNDiagram>\n</definitions>")
    }

    fn elements(&mut self) -> std::fmt::Result {
        let mut references = vec![String::new(); self.ids.nodes.len()];
        for (tag, end) in [("incoming", 1), ("outgoing", 0)] {
            for (connector, id) in self.diagram.connectors.iter().zip(&self.ids.flows) {
                writeln!(references[connector.ends[end]], "      <{tag}>{id}</{tag}>")?;
            }
        }
        // The schema wants notes after all that cases pass.
        let mut notes = String::new();
        for ((node, id), references) in
            self.workflow.nodes.iter().zip(&self.ids.nodes).zip(references)
        {
            let (tag, name) = match node.kind {
                Kind::Start => ("startEvent", &node.name),
                Kind::End => ("endEvent", &node.name),
                Kind::Activity(_) if node.name.is_empty() => ("task", &node.label()),
                Kind::Activity(_) => ("task", &node.name),
                Kind::Exclusive => ("exclusiveGateway", &node.name),
                Kind::Parallel => ("parallelGateway", &node.name),
                Kind::Note => {
                    let text = escape(&node.name);
                    writeln!(
                        notes,
                        r#"    <textAnnotation id="{id}"><text>{text}</text></textAnnotation>"#
                    )?;
                    continue;
                }
            };
            writeln!(
                self.xml,
                "    <{tag} id=\"{id}\"{}>\n{references}    </{tag}>",
                name_attribute(name)
            )?;
        }
        for ((flow, id), connector) in
            self.workflow.flows.iter().zip(&self.ids.flows).zip(&self.diagram.connectors)
        {
            let ([from, to], name) =
                (connector.ends.map(|end| &self.ids.nodes[end]), name_attribute(&flow.name));
            writeln!(
                self.xml,
                r#"    <sequenceFlow id="{id}"{name} sourceRef="{from}" targetRef="{to}"/>"#
            )?;
        }
        self.xml.write_str(&notes)
    }

    fn drawings(&mut self) -> std::fmt::Result {
        for ((figure, node), id) in
            self.diagram.figures.iter().zip(self.workflow.nodes.iter()).zip(&self.ids.nodes)
        {
            let (own, at, size) =
                (self.ids.taken.claim(&format!("{id}_di")), figure.rect.min, figure.rect.size());
            let marker =
                if node.kind == Kind::Exclusive { r#" isMarkerVisible="true""# } else { "" };
            writeln!(
                self.xml,
                r#"      <bpmndi:BPMNShape id="{own}" bpmnElement="{id}"{marker}>"#
            )?;
            writeln!(
                self.xml,
                r#"        <dc:Bounds x="{}" y="{}" width="{}" height="{}"/>"#,
                at.x, at.y, size.x, size.y
            )?;
            writeln!(self.xml, "      </bpmndi:BPMNShape>")?;
        }
        for (connector, id) in self.diagram.connectors.iter().zip(&self.ids.flows) {
            let own = self.ids.taken.claim(&format!("{id}_di"));
            writeln!(self.xml, r#"      <bpmndi:BPMNEdge id="{own}" bpmnElement="{id}">"#)?;
            for point in &connector.points {
                writeln!(self.xml, r#"        <di:waypoint x="{}" y="{}"/>"#, point.x, point.y)?;
            }
            writeln!(self.xml, "      </bpmndi:BPMNEdge>")?;
        }
        Ok(())
    }
}
