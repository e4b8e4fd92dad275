//! A pipeline as a general Petri net, without its times.

use slackline_base::items::Id;
use slackline_petri::{Arc, ArcKind, Net, Place, Transition};

use super::{Part, Pipeline};

impl Pipeline {
    /// The net with the same runs. A job starts and ends by a transition each, and holds its
    /// tokens in between. A table gets a token from each writer, and a reader needs them all.
    /// The goal is the marking in which every job is done. Names that lead nowhere are left out.
    pub fn to_net(&self) -> Net {
        let mut net = Net { id: self.id.clone(), name: self.name.clone(), ..Net::default() };
        let mut place = |id: Id, name: &str, tokens, goal| {
            net.places.put(Place { goal, ..Place::new(id, name, tokens) });
        };
        for it in self.resources.iter() {
            place(Part::Resource(it.id.clone()).key(), &it.label(), it.capacity, it.capacity);
        }
        for it in self.tables.iter() {
            let tokens = it.source.into();
            place(Part::Table(it.id.clone()).key(), &it.label(), tokens, tokens);
        }
        for job in self.jobs.iter() {
            for (state, tokens, goal) in [("waits", 1, 0), ("runs", 0, 0), ("done", 0, 1)] {
                place(node(state, &job.id), &format!("{} {state}", job.label()), tokens, goal);
            }
        }
        for key in self.jobs.iter().flat_map(|job| tables(&job.writes)) {
            if let Some(table) = net.places.get_mut(&key) {
                table.goal += 1;
            }
        }

        for job in self.jobs.iter() {
            let [start, end] = ["start", "end"].map(|step| {
                let name = format!("{step} {}", job.label());
                net.transitions.add(Transition::new(node(step, &job.id), &name))
            });
            let [waits, runs, done] = ["waits", "runs", "done"].map(|it| node(it, &job.id));
            let moves = |from: &Id, to: &Id, weight| Arc::new(from, to, ArcKind::Normal, weight);
            let reads = |from: &Id, weight| Arc::new(from, &start, ArcKind::Read, weight);
            let steps = [(&waits, &start), (&start, &runs), (&runs, &end), (&end, &done)];
            let mut arcs = Vec::from(steps.map(|(from, to)| moves(from, to, 1)));
            for (id, &tokens) in &job.needs {
                let resource = Part::Resource(id.clone()).key();
                arcs.extend([moves(&resource, &start, tokens), moves(&end, &resource, tokens)]);
            }
            let written = tables(&job.writes);
            for key in tables(&job.reads) {
                let all = net.places.get(&key).map_or(0, |table| table.goal);
                arcs.push(reads(&key, all.saturating_sub(written.contains(&key).into()).max(1)));
            }
            arcs.extend(written.iter().map(|table| moves(&end, table, 1)));
            arcs.extend(job.awaited().map(|other| reads(&node("done", other), 1)));
            for arc in arcs {
                if net.refuses(&arc).is_none() {
                    net.arcs.add(arc);
                }
            }
        }
        net
    }
}

fn node(kind: &str, job: &Id) -> Id {
    format!("{kind}:{job}").into()
}

fn tables(ids: &[Id]) -> std::collections::BTreeSet<Id> {
    ids.iter().map(|id| Part::Table(id.clone()).key()).collect()
}
