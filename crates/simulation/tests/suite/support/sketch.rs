//! Small workflows drawn by hand, and random ones of any size.
//!
//! The module that includes this file says what [`Drawings`] are, so that the program's tests get
//! whole projects and the engines' tests need not wait for those to compile.

#![allow(dead_code, reason = "each program uses a part")]

use rand::RngExt;
use slackline_base::{
    items::Id,
    random::{Distribution, Draws, Key},
    units::{Seconds, Share},
};
use slackline_simulation::{Arrivals, Pool};
use slackline_workflow::{Activity, Flow, Kind, Node, Workflow};

use super::Drawings;

pub fn exponential(mean: f64) -> Distribution {
    Distribution::exponential(Seconds(mean))
}

pub fn fixed(time: f64) -> Distribution {
    Distribution::Fixed(Seconds(time))
}

/// Draws one workflow with its pools.
pub struct Sketch {
    pub project: Drawings,
    pub workflow: Workflow,
}

impl Sketch {
    pub fn arriving(every: Distribution) -> Self {
        Self {
            project: Drawings::default(),
            workflow: Workflow { arrivals: Arrivals::new(every), ..Workflow::new("Test") },
        }
    }

    pub fn deadline(mut self, seconds: f64) -> Self {
        self.workflow.deadline = Some(Seconds(seconds));
        self
    }

    pub fn pool(mut self, id: &str, servers: u32) -> Self {
        self.project.pools.put(Pool {
            id: id.into(),
            cost_per_hour: 1.0,
            ..Pool::new("", servers)
        });
        self
    }

    /// An activity done by the pool `pool`, or by none if that is empty.
    pub fn task(self, id: &str, pool: &str, time: Distribution) -> Self {
        self.node(
            id,
            Kind::Activity(Activity {
                pool: (!pool.is_empty()).then(|| pool.into()),
                ..Activity::new(time)
            }),
        )
    }

    /// An activity with a pool of its own.
    pub fn station(self, id: &str, servers: u32, time: Distribution) -> Self {
        self.pool(id, servers).task(id, id, time)
    }

    pub fn node(mut self, id: &str, kind: Kind) -> Self {
        self.workflow.nodes.put(Node { id: id.into(), ..Node::new(kind, "") });
        self
    }

    /// Adds paths such as `start a x1 0.3 b end, x1 0.7 end`. A number is the probability of the flow
    /// it stands on. A new name is a start, an end, or a gateway: exclusive with x, parallel with p.
    pub fn paths(mut self, paths: &str) -> Drawings {
        for path in paths.split(',') {
            let (mut from, mut probability) = (None::<Id>, None);
            for word in path.split_whitespace() {
                if let Ok(number) = word.parse() {
                    probability = Some(Share(number));
                    continue;
                }
                if !self.workflow.nodes.contains(&word.into()) {
                    let kinds = [
                        ("s", Kind::Start),
                        ("e", Kind::End),
                        ("x", Kind::Exclusive),
                        ("p", Kind::Parallel),
                    ];
                    self = self
                        .node(word, kinds.into_iter().find(|it| word.starts_with(it.0)).unwrap().1);
                }
                if let Some(from) = from.replace(word.into()) {
                    self.workflow.flows.add(Flow {
                        from,
                        to: word.into(),
                        probability: probability.take(),
                        ..Flow::default()
                    });
                }
            }
        }
        self.finish()
    }

    pub fn finish(mut self) -> Drawings {
        slackline_workflow::diagram::place_missing(&mut self.workflow);
        self.project.workflows.add(self.workflow);
        self.project
    }
}

/// What a random nested workflow is made of.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub activities: usize,
    /// The chances that a block is parallel, a choice or a loop. The rest are sequences.
    pub parallel: f64,
    pub choice: f64,
    pub repeat: f64,
    /// How many pools all activities share, or 0 for a pool each.
    pub shared_pools: usize,
    /// The most servers' worth of work that one activity brings, when every case passes it.
    pub work: f64,
}

impl Recipe {
    pub const PLAIN: Self = Self {
        activities: 12,
        parallel: 0.25,
        choice: 0.25,
        repeat: 0.0,
        shared_pools: 0,
        work: 3.0,
    };
    pub const MIXED: Self = Self { repeat: 0.2, ..Self::PLAIN };

    /// A stable workflow with exponential times, a case a second, and pools at most 85% busy.
    pub fn make(self, seed: u64) -> Drawings {
        let sketch =
            Sketch::arriving(exponential(1.0)).node("start", Kind::Start).node("end", Kind::End);
        let mut maker = Maker {
            recipe: self,
            draws: Key::new(seed).draws(0),
            workflow: sketch.workflow,
            loads: Vec::new(),
        };
        let [entry, exit] = maker.block(self.activities, 1.0);
        maker.workflow.connect(&"start".into(), &entry);
        maker.workflow.connect(&exit, &"end".into());
        let mut sketch = Sketch { project: Drawings::default(), workflow: maker.workflow };
        for (pool, load) in maker.loads.iter().enumerate() {
            sketch = sketch.pool(&format!("pool{pool}"), (load / 0.85) as u32 + 1);
        }
        sketch.finish()
    }
}

struct Maker {
    recipe: Recipe,
    draws: Draws,
    workflow: Workflow,
    loads: Vec<f64>,
}

impl Maker {
    /// Adds a block that cases pass `visits` times, and returns its first and last node.
    fn block(&mut self, activities: usize, visits: f64) -> [Id; 2] {
        let Recipe { parallel, choice, repeat, .. } = self.recipe;
        if visits < 3.0 && self.draws.random_bool(repeat) {
            let again = f64::from(self.draws.random_range(10..40)) / 100.0;
            let [head, tail] = self.gateways(Kind::Exclusive);
            let body = self.block(activities, visits / (1.0 - again));
            self.span(&head, body, &tail, None);
            self.workflow.flows.add(Flow {
                from: tail.clone(),
                to: head.clone(),
                probability: Some(Share(again)),
                ..Flow::default()
            });
            return [head, tail];
        } else if activities == 1 {
            let activity = self.activity(visits);
            return [activity.clone(), activity];
        }
        let first = self.draws.random_range(1..activities);
        let sizes = [first, activities - first];
        let (kind, odds) = match self.draws.random::<f64>() {
            draw if draw < parallel => (Kind::Parallel, [None; 2]),
            draw if draw < parallel + choice => {
                let percent = self.draws.random_range(20..80);
                (Kind::Exclusive, [percent, 100 - percent].map(|it| Some(f64::from(it) / 100.0)))
            }
            _ => {
                let [[entry, from], [to, exit]] = sizes.map(|size| self.block(size, visits));
                self.workflow.connect(&from, &to);
                return [entry, exit];
            }
        };
        let [split, join] = self.gateways(kind);
        for (size, odds) in sizes.into_iter().zip(odds) {
            let branch = self.block(size, visits * odds.unwrap_or(1.0));
            self.span(&split, branch, &join, odds);
        }
        [split, join]
    }

    fn gateways(&mut self, kind: Kind) -> [Id; 2] {
        [kind.clone(), kind].map(|kind| self.workflow.nodes.add(Node::new(kind, "")))
    }

    fn span(&mut self, from: &Id, [entry, exit]: [Id; 2], to: &Id, odds: Option<f64>) {
        self.workflow.flows.add(Flow {
            from: from.clone(),
            to: entry,
            probability: odds.map(Share),
            ..Flow::default()
        });
        self.workflow.connect(&exit, to);
    }

    fn activity(&mut self, visits: f64) -> Id {
        let mean = self.draws.random_range(0.05..1.0) * self.recipe.work;
        let pool = match self.recipe.shared_pools {
            0 => self.loads.len(),
            pools => self.draws.random_range(0..pools),
        };
        self.loads.resize(self.loads.len().max(pool + 1), 0.0);
        self.loads[pool] += mean * visits;
        let activity = Activity {
            pool: Some(format!("pool{pool}").into()),
            ..Activity::new(exponential(mean))
        };
        let name = format!("Activity {}", self.workflow.nodes.len());
        self.workflow.nodes.add(Node::new(Kind::Activity(activity), &name))
    }
}
