//! Instructions as text.

/// Each opcode's mnemonic and operand. `b`, `w` and `l` stand for 1, 2 and 3 bytes, `m` and `i` for as many as the
/// accumulator and the index registers have, and `r` and `R` for a branch's 1 and 2.
#[rustfmt::skip]
const TABLE: [&str; 256] = [
    "BRK #b", "ORA (b,X)", "COP #b", "ORA b,S", "TSB b", "ORA b", "ASL b", "ORA [b]",
    "PHP", "ORA #m", "ASL A", "PHD", "TSB w", "ORA w", "ASL w", "ORA l",
    "BPL r", "ORA (b),Y", "ORA (b)", "ORA (b,S),Y", "TRB b", "ORA b,X", "ASL b,X", "ORA [b],Y",
    "CLC", "ORA w,Y", "INC A", "TCS", "TRB w", "ORA w,X", "ASL w,X", "ORA l,X",
    "JSR w", "AND (b,X)", "JSL l", "AND b,S", "BIT b", "AND b", "ROL b", "AND [b]",
    "PLP", "AND #m", "ROL A", "PLD", "BIT w", "AND w", "ROL w", "AND l",
    "BMI r", "AND (b),Y", "AND (b)", "AND (b,S),Y", "BIT b,X", "AND b,X", "ROL b,X", "AND [b],Y",
    "SEC", "AND w,Y", "DEC A", "TSC", "BIT w,X", "AND w,X", "ROL w,X", "AND l,X",
    "RTI", "EOR (b,X)", "WDM #b", "EOR b,S", "MVP b,b", "EOR b", "LSR b", "EOR [b]",
    "PHA", "EOR #m", "LSR A", "PHK", "JMP w", "EOR w", "LSR w", "EOR l",
    "BVC r", "EOR (b),Y", "EOR (b)", "EOR (b,S),Y", "MVN b,b", "EOR b,X", "LSR b,X", "EOR [b],Y",
    "CLI", "EOR w,Y", "PHY", "TCD", "JML l", "EOR w,X", "LSR w,X", "EOR l,X",
    "RTS", "ADC (b,X)", "PER R", "ADC b,S", "STZ b", "ADC b", "ROR b", "ADC [b]",
    "PLA", "ADC #m", "ROR A", "RTL", "JMP (w)", "ADC w", "ROR w", "ADC l",
    "BVS r", "ADC (b),Y", "ADC (b)", "ADC (b,S),Y", "STZ b,X", "ADC b,X", "ROR b,X", "ADC [b],Y",
    "SEI", "ADC w,Y", "PLY", "TDC", "JMP (w,X)", "ADC w,X", "ROR w,X", "ADC l,X",
    "BRA r", "STA (b,X)", "BRL R", "STA b,S", "STY b", "STA b", "STX b", "STA [b]",
    "DEY", "BIT #m", "TXA", "PHB", "STY w", "STA w", "STX w", "STA l",
    "BCC r", "STA (b),Y", "STA (b)", "STA (b,S),Y", "STY b,X", "STA b,X", "STX b,Y", "STA [b],Y",
    "TYA", "STA w,Y", "TXS", "TXY", "STZ w", "STA w,X", "STZ w,X", "STA l,X",
    "LDY #i", "LDA (b,X)", "LDX #i", "LDA b,S", "LDY b", "LDA b", "LDX b", "LDA [b]",
    "TAY", "LDA #m", "TAX", "PLB", "LDY w", "LDA w", "LDX w", "LDA l",
    "BCS r", "LDA (b),Y", "LDA (b)", "LDA (b,S),Y", "LDY b,X", "LDA b,X", "LDX b,Y", "LDA [b],Y",
    "CLV", "LDA w,Y", "TSX", "TYX", "LDY w,X", "LDA w,X", "LDX w,Y", "LDA l,X",
    "CPY #i", "CMP (b,X)", "REP #b", "CMP b,S", "CPY b", "CMP b", "DEC b", "CMP [b]",
    "INY", "CMP #m", "DEX", "WAI", "CPY w", "CMP w", "DEC w", "CMP l",
    "BNE r", "CMP (b),Y", "CMP (b)", "CMP (b,S),Y", "PEI (b)", "CMP b,X", "DEC b,X", "CMP [b],Y",
    "CLD", "CMP w,Y", "PHX", "STP", "JML [w]", "CMP w,X", "DEC w,X", "CMP l,X",
    "CPX #i", "SBC (b,X)", "SEP #b", "SBC b,S", "CPX b", "SBC b", "INC b", "SBC [b]",
    "INX", "SBC #m", "NOP", "XBA", "CPX w", "SBC w", "INC w", "SBC l",
    "BEQ r", "SBC (b),Y", "SBC (b)", "SBC (b,S),Y", "PEA w", "SBC b,X", "INC b,X", "SBC [b],Y",
    "SED", "SBC w,Y", "PLX", "XCE", "JSR (w,X)", "SBC w,X", "INC w,X", "SBC l,X",
];

/// The length of the instruction that starts with `opcode`, given whether the accumulator and the index registers are
/// 8 bits wide.
pub fn instruction_length(opcode: u8, m: bool, x: bool) -> usize {
    let form = TABLE[usize::from(opcode)];
    let bytes = |letter| match letter {
        'b' | 'r' => 1,
        'w' | 'R' => 2,
        'l' => 3,
        'm' => 2 - usize::from(m),
        'i' => 2 - usize::from(x),
        _ => 0,
    };
    1 + form[3..].chars().map(bytes).sum::<usize>()
}

/// The instruction at `address`, whose first bytes are `bytes`.
pub fn disassemble(address: u32, bytes: [u8; 4], m: bool, x: bool) -> String {
    let (form, length) = (TABLE[usize::from(bytes[0])], instruction_length(bytes[0], m, x));
    let operand = u32::from_le_bytes(bytes) >> 8 & ((1 << (8 * (length - 1))) - 1);
    let target =
        |offset: i16| format!("${:04X}", (address as u16).wrapping_add(length as u16).wrapping_add_signed(offset));
    if form.ends_with("b,b") {
        return format!("{} ${:02X},${:02X}", &form[..3], bytes[2], bytes[1]);
    }
    let piece = |letter: char| match letter {
        'b' | 'w' | 'l' | 'm' | 'i' => format!("${operand:0digits$X}", digits = 2 * (length - 1)),
        'r' => target((operand as i8).into()),
        'R' => target(operand as i16),
        other => other.to_string(),
    };
    form[..3].to_owned() + &form[3..].chars().map(piece).collect::<String>()
}

/// The address that the operand of that instruction names, before any index or indirection, given the direct page and
/// the data bank. `None` for an immediate, the stack or a block move.
pub fn operand_address(address: u32, bytes: [u8; 4], d: u16, dbr: u8) -> Option<u32> {
    let (mnemonic, operand) = TABLE[usize::from(bytes[0])].split_at(3);
    let (word, program_bank) = (u16::from_le_bytes([bytes[1], bytes[2]]), address & 0xFF_0000);
    let relative =
        |length, offset| program_bank | u32::from((address as u16).wrapping_add(length).wrapping_add(offset));
    if mnemonic == "PEA" || operand.contains(['#', 'S']) || operand == " b,b" {
        return None;
    }
    Some(match operand.chars().find(|letter| "bwlrR".contains(*letter))? {
        'b' => d.wrapping_add(bytes[1].into()).into(),
        'r' => relative(2, bytes[1] as i8 as u16),
        'R' => relative(3, word),
        'l' => u32::from_le_bytes(bytes) >> 8,
        _ if matches!(operand, " (w)" | " [w]") => word.into(),
        _ if mnemonic.starts_with('J') => program_bank | u32::from(word),
        _ => u32::from(dbr) << 16 | u32::from(word),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Bus, Cpu, Pins};

    #[test]
    fn operands_are_written_as_assemblers_take_them() {
        let text = |bytes| disassemble(0x8000, bytes, false, true);
        let instructions = [
            [0xA9, 0x34, 0x12, 9],
            [0xA2, 0x34, 9, 9],
            [0xB7, 0x10, 9, 9],
            [0xD0, 0xFE, 9, 9],
            [0x54, 1, 2, 9],
            [0x9F, 1, 2, 3],
        ];
        assert_eq!(
            instructions.map(text),
            ["LDA #$1234", "LDX #$34", "LDA [$10],Y", "BNE $8000", "MVN $02,$01", "STA $030201,X"]
        );
    }

    #[test]
    fn operands_name_addresses_in_the_bank_that_the_cpu_uses() {
        // With $1234 as the operand: LDA dp, LDA abs, JSR, JMP (abs), JSL, BRA, BRL, LDA #, LDA sr,S, MVN, PEA and NOP.
        let named = [0xA5, 0xAD, 0x20, 0x6C, 0x22, 0x80, 0x82, 0xA9, 0xA3, 0x54, 0xF4, 0xEA]
            .map(|opcode| operand_address(0x02_8000, [opcode, 0x34, 0x12, 0x05], 0x100, 0x7E).unwrap_or(0));
        assert_eq!(named, [0x134, 0x7E_1234, 0x02_1234, 0x1234, 0x05_1234, 0x02_8036, 0x02_9237, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn every_length_is_what_the_cpu_fetches() {
        struct Counter(u8, usize);
        impl Bus for Counter {
            fn read(&mut self, _: u32, pins: Pins) -> u8 {
                self.1 += usize::from(matches!(pins.access, Access::Opcode | Access::Operand));
                self.0
            }
            fn write(&mut self, _: u32, _: u8, _: Pins) {}
            fn idle(&mut self, _: u32, _: Pins) {}
            fn reserved_operand(&mut self, _: u32, _: Pins) {
                self.1 += 1;
            }
        }
        for (opcode, p) in (0..=255).flat_map(|opcode| [(opcode, 0x10), (opcode, 0x20)]) {
            let mut bus = Counter(opcode, 0);
            Cpu { e: false, p: p.into(), ..Cpu::default() }.step(&mut bus, None);
            assert_eq!(instruction_length(opcode, p == 0x20, p == 0x10), bus.1, "{opcode:02X}");
        }
    }
}
