//! Distributions of times, and the seeded draws that sample them.

mod distribution;
mod draws;
mod fit;
mod moments;
mod sampler;

pub use distribution::{Bell, Distribution, Family};
pub use draws::{Draws, Key};
pub use fit::{best_fit, bin_means, cut_log_normal};
pub use moments::Moments;
pub use sampler::Sampler;
