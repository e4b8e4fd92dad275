//! Gives an attribute in a case's row of points its next value.

use rand::RngExt;
use rand_distr::StandardNormal;
use slackline_base::{
    conditions::{Attributes, Point, Vocabulary},
    random::Key,
};

use crate::model::{AttributeLaw, Draw};

/// A [`Draw`] for one column.
#[derive(Clone, Debug)]
pub struct AttributeUpdate {
    column: usize,
    key: Key,
    law: AttributeLaw,
    /// For a list of values, each value with the total probability of those before it.
    points: Vec<(Point, f64)>,
}

impl AttributeUpdate {
    /// The updates at one place in a workflow. The name of the place keeps their random draws apart.
    pub fn all(place: &str, draws: &Attributes<Draw>, vocabulary: &mut Vocabulary) -> Vec<Self> {
        let mut updates = Vec::new();
        for (name, draw) in draws.iter() {
            let (mut points, mut sum) = (Vec::new(), 0.0);
            if let AttributeLaw::OneOf(values) = draw.law() {
                for (value, share) in values {
                    points.push((vocabulary.point(value), sum));
                    sum += share;
                }
            }
            let key = Key::default().named(place).named(name.as_str());
            let (column, law) = (vocabulary.column(name), draw.law().clone());
            updates.push(Self { column, key, law, points });
        }
        updates
    }

    /// A copy that takes its random draws from one run.
    pub fn within(&self, run: Key) -> Self {
        Self { key: self.key.within(run), ..self.clone() }
    }

    /// Updates a row. The same `index` always gives the same random draw.
    #[inline]
    pub fn apply(&self, row: &mut [Point], index: u64) {
        let (value, mut draws) = (&mut row[self.column], self.key.draws(index));
        *value = match self.law {
            AttributeLaw::OneOf(_) => {
                let draw: f64 = draws.random();
                self.points[self.points[1..].partition_point(|it| it.1 <= draw)].0
            }
            AttributeLaw::Between(low, high) => {
                Point::number(low + (high - low) * draws.random::<f64>())
            }
            AttributeLaw::Normal(mean, sd) => {
                Point::number(mean + sd * draws.sample::<f64, _>(StandardNormal))
            }
            AttributeLaw::Add(step) => {
                let sum = value.as_number().unwrap_or(0.0) + step;
                // Rounding to nine decimals makes three steps of 0.1 reach 0.3.
                let is_whole = sum as i64 as f64 == sum;
                Point::number(if is_whole { sum } else { (sum * 1e9).round() / 1e9 })
            }
        };
    }
}
