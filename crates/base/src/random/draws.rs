//! Random numbers addressed by name instead of by order.
//!
//! Invariant: a draw depends only on its key and its index, never on which draws came before. Two
//! runs therefore see the same cases, whatever their staffing, event order or number of threads.

use std::convert::Infallible;

/// 2⁶⁴ divided by the golden ratio: the step of the SplitMix64 generator.
const INDEX_STEP: u64 = 0x9E37_79B9_7F4A_7C15;
/// A second odd step, for the numbers that one draw takes after its first.
const RETRY_STEP: u64 = 0xD1B5_4A32_D192_ED03;

/// The SplitMix64 output function.
#[inline]
const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Names one independent family of draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The key for a seed.
    #[inline]
    pub const fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(RETRY_STEP)))
    }

    /// An independent key for a numbered part, such as a replication.
    #[inline]
    pub const fn part(self, number: u64) -> Self {
        Self(mix(self.0 ^ Self::new(number).0.rotate_left(32)))
    }

    /// An independent key for a named part, such as an activity.
    pub fn named(self, name: &str) -> Self {
        name.bytes().fold(self.part(name.len() as u64), |key, byte| key.part(byte.into()))
    }

    /// An independent key for this key within another.
    #[inline]
    pub const fn within(self, outer: Self) -> Self {
        outer.part(self.0)
    }

    /// The random numbers of draw number `index`.
    #[inline]
    pub const fn draws(self, index: u64) -> Draws {
        Draws(self.0.wrapping_add(index.wrapping_mul(INDEX_STEP)))
    }
}

/// As many random numbers as one draw needs.
#[derive(Clone, Debug)]
pub struct Draws(u64);

impl rand::TryRng for Draws {
    type Error = Infallible;

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let bits = mix(self.0);
        self.0 = self.0.wrapping_add(RETRY_STEP);
        Ok(bits)
    }

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.try_next_u64()? >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}
