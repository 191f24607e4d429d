//! What memory holds at power-on.

use serde::{Deserialize, Serialize};

/// What memory holds at power-on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fill {
    /// Noise that the seed fixes.
    Pattern(u64),
    /// Every byte is $00.
    Zeros,
    /// Every byte is $FF.
    Ones,
}

impl Fill {
    /// Fills one memory. Memories with different `name`s get different noise from one seed.
    pub fn apply(self, name: &str, memory: &mut [u8]) {
        match self {
            Self::Zeros => memory.fill(0),
            Self::Ones => memory.fill(0xFF),
            Self::Pattern(seed) => {
                let salted = name.bytes().fold(seed, |seed, byte| Rng(seed ^ u64::from(byte)).next_u64());
                Rng(salted).fill(memory);
            }
        }
    }
}

/// SplitMix64 (Steele, Lea and Flood). Stored seeds depend on its exact output, so no library stands in for it.
#[derive(Clone, Debug)]
pub struct Rng(pub u64);

impl Rng {
    /// The next 64 bits.
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// The next byte.
    pub fn byte(&mut self) -> u8 {
        self.next_u64() as u8
    }

    /// A number from 0 up to, and not including, `bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        (((self.next_u64() >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// Overwrites `bytes` with noise.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.next_u64().to_le_bytes()[..chunk.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first output of the published algorithm for seed 0.
    #[test]
    fn the_generator_is_splitmix64() {
        assert_eq!(Rng(0).next_u64(), 0xE220_A839_7B1D_CDAF);
    }

    #[test]
    fn a_pattern_depends_on_seed_and_memory_alone() {
        let filled = |seed, name| {
            let mut memory = [0; 21];
            Fill::Pattern(seed).apply(name, &mut memory);
            memory
        };
        assert_eq!(filled(1, "wram"), filled(1, "wram"));
        assert_ne!(filled(1, "wram"), filled(2, "wram"));
        assert_ne!(filled(1, "wram"), filled(1, "vram"));
    }
}
