//! The distribution of a time, as masses on an even grid, and the ways that blocks combine two.
//!
//! Each has a grid of its own that spans only the times it can take, so short and long blocks are
//! equally fine. Moving mass to another grid splits it between two points and keeps its mean.
//! A `limit` is a time from which on all count as equally late.

use std::sync::{Arc, LazyLock};

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex, num_complex::Complex};

/// The most points of a grid.
const POINTS: usize = 512;
/// The mass that a tail may have and still be folded into the last point.
const TAIL: f64 = 1e-7;
/// The length of a transform, which holds the sum of two grids.
const SIZE: usize = 2 * POINTS;

static FORWARD: LazyLock<Arc<dyn RealToComplex<f64>>> =
    LazyLock::new(|| RealFftPlanner::new().plan_fft_forward(SIZE));
static INVERSE: LazyLock<Arc<dyn ComplexToReal<f64>>> =
    LazyLock::new(|| RealFftPlanner::new().plan_fft_inverse(SIZE));

/// The distribution of a time.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Masses {
    /// The time of the first mass.
    start: f64,
    /// From one to the next. A fixed time has one mass and a step of 0.
    step: f64,
    masses: Vec<f64>,
}

/// An even grid: its start, step and number of points.
#[derive(Clone, Copy)]
struct Grid(f64, f64, usize);

impl Grid {
    fn spanning(start: f64, end: f64) -> Self {
        if end > start {
            Self(start, (end - start) / (POINTS - 1) as f64, POINTS)
        } else {
            Self(start, 0.0, 1)
        }
    }

    /// Puts masses at any times onto the grid.
    fn gather(self, masses: impl Iterator<Item = (f64, f64)>) -> Masses {
        let Self(start, step, points) = self;
        let mut gathered = vec![0.0; points + 1];
        let per_second = if step > 0.0 { 1.0 / step } else { 0.0 };
        for (time, mass) in masses {
            let place = ((time - start) * per_second).clamp(0.0, (points - 1) as f64);
            let (point, part) = (place as u32 as usize, place - f64::from(place as u32));
            gathered[point] += mass * (1.0 - part);
            gathered[point + 1] += mass * part;
        }
        gathered.pop();
        Masses { start, step, masses: gathered }
    }
}

impl Masses {
    pub fn fixed(time: f64) -> Self {
        Self { start: time, step: 0.0, masses: vec![1.0] }
    }

    /// From the probability and the integral of the time up to any time, between two times.
    pub fn from_integrals(start: f64, end: f64, up_to: impl Fn(f64) -> (f64, f64)) -> Self {
        let grid @ Grid(_, step, points) = Grid::spanning(start, end);
        let edges = (0..points).map(|point| start + step * point as f64).chain([f64::INFINITY]);
        grid.gather(edges.map(up_to).scan((0.0, 0.0), |before, now| {
            let (mass, integral) = (now.0 - before.0, now.1 - before.1);
            *before = now;
            Some(if mass > 0.0 { (integral / mass, mass) } else { (start, 0.0) })
        }))
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.masses
            .iter()
            .enumerate()
            .map(|(point, &mass)| (self.start + self.step * point as f64, mass))
    }

    pub fn step(&self) -> f64 {
        self.step
    }

    fn end(&self) -> f64 {
        self.start + self.step * (self.masses.len() - 1) as f64
    }

    /// The masses, moved to a grid with the same start and this step.
    fn with_step(&self, step: f64) -> Vec<f64> {
        Grid(self.start, step, ((self.end() - self.start) / step).ceil() as usize + 1)
            .gather(self.points())
            .masses
    }

    /// Folds in the tails, and the rounding of a transform.
    fn trimmed(mut self) -> Self {
        for _ in 0..2 {
            let mut tail = 0.0;
            while let [.., _, last] = self.masses[..]
                && tail + last < TAIL
            {
                tail += last;
                self.masses.pop();
            }
            if let Some(last) = self.masses.last_mut() {
                *last += tail;
            }
            // Turning it round lets the second pass do the other tail, and turns it back.
            self.start = self.end();
            self.step = -self.step;
            self.masses.reverse();
        }
        let total: f64 = self.masses.iter().map(|mass| mass.max(0.0)).sum();
        self.masses.iter_mut().for_each(|mass| *mass = mass.max(0.0) / total);
        self
    }

    /// Moves all the mass beyond `limit` to the first point at or after it.
    fn cut_off(mut self, limit: f64) -> Self {
        if self.start >= limit {
            return Self::fixed(limit);
        } else if self.end() > limit {
            let last =
                (((limit - self.start) / self.step).ceil() as usize).min(self.masses.len() - 1);
            let beyond: f64 = self.masses.drain(last + 1..).sum();
            self.masses[last] += beyond;
        }
        self
    }

    /// A time that is this one with some probability, and otherwise the other.
    pub fn or(&self, probability: f64, other: &Self) -> Self {
        let weighted = |weight: f64| move |(time, mass): (f64, f64)| (time, mass * weight);
        let both = self
            .points()
            .map(weighted(probability))
            .chain(other.points().map(weighted(1.0 - probability)));
        Grid::spanning(self.start.min(other.start), self.end().max(other.end()))
            .gather(both)
            .trimmed()
    }

    /// The later of two independent times.
    pub fn beside(&self, other: &Self) -> Self {
        let grid = Grid::spanning(self.start.max(other.start), self.end().max(other.end()));
        let (mut latest, second) = (grid.gather(self.points()), grid.gather(other.points()));
        let (mut first_done, mut second_done) = (0.0, 0.0);
        for (mass, other) in latest.masses.iter_mut().zip(second.masses) {
            let before = first_done * second_done;
            first_done += *mass;
            second_done += other;
            *mass = first_done * second_done - before;
        }
        latest.trimmed()
    }

    /// The sum of two independent times.
    pub fn then(&self, other: &Self, limit: f64) -> Self {
        self.plus(other).cut_off(limit)
    }

    fn plus(&self, other: &Self) -> Self {
        let start = self.start + other.start;
        match (self.masses.len(), other.masses.len()) {
            (1, _) => return Self { start, ..other.clone() },
            (_, 1) => return Self { start, ..self.clone() },
            _ => {}
        }
        let step =
            ((self.end() + other.end() - start) / (SIZE - 4) as f64).max(self.step.min(other.step));
        // The transforms fail only on buffers of the wrong length.
        let [first, second] = [self, other].map(|spread| {
            let (mut masses, mut spectrum) = (spread.with_step(step), FORWARD.make_output_vec());
            masses.resize(SIZE, 0.0);
            let _ = FORWARD.process(&mut masses, &mut spectrum);
            spectrum
        });
        let mut product: Vec<Complex<f64>> =
            first.iter().zip(second).map(|(a, b)| a * b / SIZE as f64).collect();
        let mut masses = INVERSE.make_output_vec();
        let _ = INVERSE.process(&mut product, &mut masses);
        Self { start, step, masses }.trimmed()
    }

    /// The sum of as many independent copies as there are successes before a failure.
    ///
    /// The binary digits of such a count are independent, so each doubling is there or not by itself.
    pub fn repeated(&self, success: f64, limit: f64) -> Self {
        let (mut sum, mut doubled, mut odds) = (Self::fixed(0.0), self.clone(), success);
        while odds > TAIL {
            sum = sum.then(&doubled.or(odds / (1.0 + odds), &Self::fixed(0.0)), limit);
            doubled = doubled.then(&doubled, limit);
            odds *= odds;
        }
        sum
    }

    pub fn mean(&self) -> f64 {
        self.points().map(|(time, mass)| time * mass).sum()
    }

    /// The share that stays within a time. Each mass counts as spread over its own step.
    pub fn share_within(&self, within: f64) -> f64 {
        let part = |time: f64| match self.step {
            0.0 => f64::from(time <= within * (1.0 + 1e-12)),
            step => ((within - time) / step + 0.5).clamp(0.0, 1.0),
        };
        self.points().map(|(time, mass)| mass * part(time)).sum::<f64>().min(1.0)
    }

    /// The time that a share stays within.
    pub fn quantile(&self, mut share: f64) -> f64 {
        let found = self.points().find_map(|(time, mass)| {
            share -= mass;
            (share <= 0.0 && mass > 0.0).then(|| time + self.step * (share / mass + 0.5))
        });
        found.map_or(self.end(), |time| time.max(self.start).min(self.end()))
    }
}
