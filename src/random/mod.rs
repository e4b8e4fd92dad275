//! Distributions of times, and the seeded draws that sample them.

mod distribution;
mod draws;
mod moments;
mod sampler;

pub use distribution::{Bell, Distribution, Family};
pub use draws::{Draws, Key};
pub use moments::Moments;
pub use sampler::Sampler;
