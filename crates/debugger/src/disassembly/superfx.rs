//! The Super FX's instructions as text. A prefix is a row of its own, as it is a step of its own.

use super::Decoded;
use crate::machine::in_bank;

const WITH: u8 = 4;

#[inline(always)]
pub fn length(opcode: u8) -> u32 {
    match opcode {
        0x05..=0x0F | 0xA0..=0xAF => 2,
        0xF0..=0xFF => 3,
        _ => 1,
    }
}

pub fn decode(address: u32, [opcode, low, high, _]: [u8; 4], modes: u8) -> Decoded {
    let (n, word, alt) = (opcode & 15, u16::from_le_bytes([low, high]), usize::from(modes & 3));
    let (alt1, has_with) = (alt & 1, modes & WITH != 0);
    let register = |name: &str| format!("{name} R{n}");
    let arithmetic = |name: &str| if alt < 2 { register(name) } else { format!("{name} #{n}") };
    let target = match opcode {
        0x05..=0x0F => Some(in_bank(address, (2 + i32::from(low as i8)) as u32)),
        0xFF if alt == 0 => Some(address & 0xFF_0000 | u32::from(word)),
        _ => None,
    };
    let text = match opcode {
        0x00..=0x04 => ["STOP", "NOP", "CACHE", "LSR", "ROL"][usize::from(n)].into(),
        0x05..=0x0F => {
            let names = ["BRA", "BGE", "BLT", "BNE", "BEQ", "BPL", "BMI", "BCC", "BCS", "BVC", "BVS"];
            format!("{} ${:04X}", names[usize::from(n - 5)], target.unwrap_or(0) as u16)
        }
        0x10..=0x1F => register(if has_with { "MOVE" } else { "TO" }),
        0x20..=0x2F => register("WITH"),
        0x30..=0x3B => format!("{} (R{n})", ["STW", "STB"][alt1]),
        0x3C..=0x3F => ["LOOP", "ALT1", "ALT2", "ALT3"][usize::from(n - 12)].into(),
        0x40..=0x4B => format!("{} (R{n})", ["LDW", "LDB"][alt1]),
        0x4C => ["PLOT", "RPIX"][alt1].into(),
        0x4D => "SWAP".into(),
        0x4E => ["COLOR", "CMODE"][alt1].into(),
        0x4F => "NOT".into(),
        0x50..=0x5F => arithmetic(["ADD", "ADC"][alt1]),
        0x60..=0x6F if alt == 3 => register("CMP"),
        0x60..=0x6F => arithmetic(["SUB", "SBC"][alt1]),
        0x70 => "MERGE".into(),
        0x71..=0x7F => arithmetic(["AND", "BIC"][alt1]),
        0x80..=0x8F => arithmetic(["MULT", "UMULT"][alt1]),
        0x90 => "SBK".into(),
        0x91..=0x94 => format!("LINK #{n}"),
        0x95 => "SEX".into(),
        0x96 => ["ASR", "DIV2"][alt1].into(),
        0x97 => "ROR".into(),
        0x98..=0x9D => register(["JMP", "LJMP"][alt1]),
        0x9E => "LOB".into(),
        0x9F => ["FMULT", "LMULT"][alt1].into(),
        0xA0..=0xAF if alt == 0 => format!("IBT R{n},#${low:02X}"),
        0xA0..=0xAF if alt == 2 => format!("SMS (${:04X}),R{n}", 2 * u16::from(low)),
        0xA0..=0xAF => format!("LMS R{n},(${:04X})", 2 * u16::from(low)),
        0xB0..=0xBF => register(if has_with { "MOVES" } else { "FROM" }),
        0xC0 => "HIB".into(),
        0xC1..=0xCF => arithmetic(["OR", "XOR"][alt1]),
        0xD0..=0xDE => register("INC"),
        0xDF => ["GETC", "GETC", "RAMB", "ROMB"][alt].into(),
        0xE0..=0xEE => register("DEC"),
        0xEF => ["GETB", "GETBH", "GETBL", "GETBS"][alt].into(),
        0xF0..=0xFF if alt == 0 => format!("IWT R{n},#${word:04X}"),
        0xF0..=0xFF if alt == 2 => format!("SM (${word:04X}),R{n}"),
        0xF0..=0xFF => format!("LM R{n},(${word:04X})"),
    };
    let modes = match opcode {
        0x05..=0x0F => modes,
        0x10..=0x1F | 0xB0..=0xBF if !has_with => modes,
        0x20..=0x2F => modes | WITH,
        0x3D..=0x3F => modes & !WITH | (n - 12),
        _ => 0,
    };
    Decoded { text, length: length(opcode), target, modes }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_choose_the_instruction_that_follows() {
        let code =
            [0x3F, 0x13, 0x65, 0x65, 0x21, 0x12, 0x3E, 0xA4, 0x10, 0x3D, 0x4C, 0x08, 0xF3, 0xFF, 0x34, 0x12, 0, 0];
        let (mut at, mut modes, mut rows) = (0, 0, Vec::new());
        while let Some(&bytes) = code[at..].first_chunk() {
            let decoded = decode(0x8000 + at as u32, bytes, modes);
            (at, modes) = (at + decoded.length as usize, decoded.modes);
            rows.push(decoded.text);
        }
        let listing = "ALT3;TO R3;CMP R5;SUB R5;WITH R1;MOVE R2;ALT2;SMS ($0020),R4;ALT1;RPIX;BNE $8000;IWT R15,#$1234";
        assert_eq!(rows.join(";"), listing);
    }
}
