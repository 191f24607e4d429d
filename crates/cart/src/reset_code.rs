//! Tells start-up code from other data.
//!
//! Every program starts by leaving emulation mode, setting register widths and the stack, or writing to the
//! console's registers. Each such instruction earns points, the more the less likely it is in random bytes.

use supercycle_wdc65816::instruction_length;

/// The points that make code plausible: SEI, CLC, XCE just reach it.
pub(crate) const PLAUSIBLE: u32 = 28;

const INSTRUCTIONS: usize = 32;

/// The points of the code at `reset`. `read` gives `None` outside the ROM.
pub(crate) fn evidence(reset: u16, read: impl Fn(u32) -> Option<u8>) -> u32 {
    let mut at = u32::from(reset);
    let (mut points, mut previous) = (0, 0);
    // The M and X flags, in their places in P.
    let mut narrow = 0x30;
    // Points count twice until the first instruction that start-up code has no use for.
    let mut weight = 2;
    let mut visited = Vec::with_capacity(INSTRUCTIONS);
    // A loop would earn the same points again.
    while visited.len() < INSTRUCTIONS && !visited.contains(&at) {
        visited.push(at);
        let Some(opcode) = read(at) else { break };
        let [low, high, bank] = [1, 2, 3].map(|index| read(at + index).unwrap_or(0));
        let word = u32::from(u16::from_le_bytes([low, high]));
        let mut next = at + instruction_length(opcode, narrow & 0x20 != 0, narrow & 0x10 != 0) as u32;
        let mut earned = 0;
        match opcode {
            // BRK, COP, returns, STP, and the $FF of blank memory.
            0x00 | 0x02 | 0x40 | 0x60 | 0x6B | 0xDB | 0xFF => break,
            0xFB if previous == 0x18 => earned = 12,
            0x78 if previous == 0 => earned = 3,
            0x9A | 0x1B | 0x5B if matches!(previous, 0xA2 | 0xA9) => earned = 4,
            0xAB if previous == 0x4B => earned = 8,
            0x8C..=0x8F | 0x9C if matches!(word, 0x2100..=0x2143 | 0x4200..=0x420D) => earned = 9,
            0xC2 | 0xE2 => {
                narrow = if opcode == 0xE2 { narrow | low } else { narrow & !low };
                earned = if low & 0xC0 == 0 && low & 0x30 != 0 && low & 2 == 0 { 4 } else { 0 };
            }
            0x20 | 0x4C => next = at & 0xFF_0000 | word,
            0x22 | 0x5C => next = u32::from(bank) << 16 | word,
            0x80 => next = next.wrapping_add_signed((low as i8).into()),
            0x18 | 0x4B | 0x78 | 0xA2 | 0xA9 | 0xD8 | 0xEA => {}
            _ => weight = 1,
        }
        points += earned * weight;
        (at, previous) = (next & 0xFF_FFFF, opcode);
    }
    points
}
