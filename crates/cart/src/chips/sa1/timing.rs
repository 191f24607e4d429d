//! How long the SA-1's cycles take.

use serde::{Deserialize, Serialize};

use super::timeline::{BW_RAM, HISTORY, ROM};

/// No ROM word has this number.
const NO_WORD: u32 = u32::MAX;

/// Tells when a memory is free.
pub trait Slots {
    /// The first slot from `slot` on in which `resource` is.
    fn free_at(&mut self, slot: u64, resource: u8) -> u64;

    /// When an access of two slots ends.
    #[inline(always)]
    fn after_pair(&mut self, start: u64, resource: u8) -> u64 {
        self.search_for_pair(start, resource)
    }

    /// The rule for [`Slots::after_pair`]. The slots must be adjacent, unless FastROM leaves no such pair: then it takes the
    /// second and third single slots in a row.
    #[inline(never)]
    fn search_for_pair(&mut self, start: u64, resource: u8) -> u64 {
        let (mut first, mut singles) = (self.free_at(start, resource), 0);
        loop {
            let second = self.free_at(first + 1, resource);
            singles = if second - first <= 3 { singles + 1 } else { 0 };
            if second == first + 1 || singles == 2 && self.free_at(second + 1, resource) > second + 1 {
                return second + 1;
            }
            first = second;
        }
    }
}

/// The processor's time, and the state of the ROM's prefetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// When the last cycle ended.
    pub time: u64,
    /// The ROM is 16 bits wide: this word of it is at hand.
    word: u32,
    /// When the ROM began to read the word after it, or after a jump the first word wanted.
    prefetch_start: u64,
}

impl Pace {
    pub fn new(time: u64) -> Self {
        Self { time, word: NO_WORD, prefetch_start: time }
    }

    pub fn is_valid(&self) -> bool {
        self.prefetch_start <= self.time
    }

    /// The same pace, so many slots later.
    #[inline(always)]
    pub fn delayed(self, slots: u64) -> Self {
        Self { time: self.time + slots, prefetch_start: self.prefetch_start + slots, ..self }
    }

    /// A read or write of data.
    #[inline(always)]
    pub fn access(&mut self, slots: &mut impl Slots, resource: u8) {
        self.time = if resource == BW_RAM {
            slots.after_pair(self.time, BW_RAM)
        } else {
            slots.free_at(self.time, resource) + 1
        };
    }

    /// A read of the program. A word takes the ROM two slots, and it reads the next while the processor uses the last.
    #[inline(always)]
    pub fn fetch(&mut self, slots: &mut impl Slots, address: u32, resource: u8) {
        if resource != ROM {
            self.access(slots, resource);
        } else if self.word == address >> 1 {
            self.time += 1;
        } else {
            let start = self.prefetch_start.max(self.time.saturating_sub(HISTORY));
            self.time = slots.after_pair(start, ROM).max(self.time + 1);
            (self.word, self.prefetch_start) = (address >> 1, self.time);
        }
    }

    /// A jump throws the prefetch away. A branch that is `taken` tells the ROM during its last, internal cycle.
    #[inline(always)]
    pub fn end_instruction(&mut self, opcode: u8, taken: bool) {
        const JUMP: u8 = 1;
        const BRANCH: u8 = 2;
        const KINDS: [u8; 256] = {
            let (mut kinds, mut opcode) = ([0; 256], 0);
            while opcode < 256 {
                kinds[opcode] = match opcode {
                    0x00 | 0x02 | 0x20 | 0x22 | 0x40 | 0x44 | 0x4C | 0x54 | 0x5C | 0x60 | 0x6B | 0x6C | 0x7C | 0xDC
                    | 0xFC => JUMP,
                    _ if opcode & 0x1F == 0x10 || opcode == 0x80 || opcode == 0x82 => BRANCH,
                    _ => 0,
                };
                opcode += 1;
            }
            kinds
        };
        let kind = KINDS[usize::from(opcode)];
        if kind == JUMP || kind == BRANCH && taken {
            (self.word, self.prefetch_start) = (NO_WORD, self.time.saturating_sub(u64::from(kind == BRANCH)));
        }
    }
}
