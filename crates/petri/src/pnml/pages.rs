//! Finds the elements of a net on all its pages.

use std::collections::HashSet;

use slackline_base::files::xml::XmlElement;

use super::labels::label;

/// An element, and the number of the page that it is drawn on.
pub type Drawn<'a> = (&'a XmlElement, usize);

#[derive(Default)]
pub struct Contents<'a> {
    pub places: Vec<Drawn<'a>>,
    pub transitions: Vec<Drawn<'a>>,
    pub arcs: Vec<Drawn<'a>>,
    /// Stand-ins for nodes of other pages.
    pub references: Vec<&'a XmlElement>,
    /// What else lies in the net or on a page.
    pub others: Vec<&'a XmlElement>,
    /// The ids of the WoPeD sub-processes that have been replaced by their pages.
    pub unfolded: HashSet<&'a str>,
    /// The pages that repeat the places around a sub-process.
    pub inner_pages: HashSet<usize>,
    pub pages: usize,
}

impl<'a> Contents<'a> {
    /// A sub-process that is not unfolded stays one transition.
    pub fn of(net: &'a XmlElement, unfolds: bool) -> Self {
        let mut all = Self::default();
        let mut open = std::collections::VecDeque::from([net]);
        while let Some(page) = open.pop_front() {
            let number = all.pages;
            all.pages += 1;
            if page.name == "net" && number > 0 {
                all.inner_pages.insert(number);
            }
            for child in &page.children {
                match &*child.name {
                    "place" => all.places.push((child, number)),
                    "transition" => all.transitions.push((child, number)),
                    "referencePlace" | "referenceTransition" => all.references.push(child),
                    "page" => match child.children_named("net").next() {
                        None => open.push_back(child),
                        Some(inner)
                            if unfolds && inner.children_named("transition").count() > 0 =>
                        {
                            all.unfolded.extend(child.attribute("id"));
                            open.push_back(inner);
                        }
                        Some(_) => {}
                    },
                    name if name == "arc" || child.attribute("source").is_some() => {
                        all.arcs.push((child, number))
                    }
                    _ => all.others.push(child),
                }
            }
        }
        all.drop_unfolded();
        all
    }

    /// The proper ends that ProM lists for the net.
    pub fn final_markings(&self) -> impl Iterator<Item = &'a XmlElement> {
        let lists = self.others.iter().filter(|it| it.name == "finalmarkings");
        lists.flat_map(|list| list.children_named("marking"))
    }

    /// Removes each transition that was replaced by its sub-process, and its arcs.
    fn drop_unfolded(&mut self) {
        let is_marked = |transition: &XmlElement| {
            transition
                .children_named("toolspecific")
                .any(|it| label(it, "subprocess") == Some("true"))
        };
        let marked = self.transitions.iter().filter(|it| is_marked(it.0));
        let marked: HashSet<&str> = marked.filter_map(|it| it.0.attribute("id")).collect();
        self.unfolded.retain(|id| marked.contains(id));
        let names = |element: &XmlElement, attribute: &str| {
            element.attribute(attribute).is_some_and(|id| self.unfolded.contains(id))
        };
        self.transitions.retain(|it| !names(it.0, "id"));
        self.arcs.retain(|it| !names(it.0, "source") && !names(it.0, "target"));
    }
}
