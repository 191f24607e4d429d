//! The SPC700's instructions as text, in Sony's syntax.

use super::Decoded;

/// `d` and `i` stand for the first byte as a direct address and as a value, `e` for the second as a direct address, `w`
/// for a word, `m` for 13 bits of address with a bit's number, and `r` for a branch by the last byte.
#[rustfmt::skip]
const TABLE: [&str; 256] = [
    "NOP", "TCALL 0", "SET1 d.0", "BBS d.0,r", "OR A,d", "OR A,!w", "OR A,(X)", "OR A,[d+X]",
    "OR A,#i", "OR e,d", "OR1 C,m", "ASL d", "ASL !w", "PUSH PSW", "TSET1 !w", "BRK",
    "BPL r", "TCALL 1", "CLR1 d.0", "BBC d.0,r", "OR A,d+X", "OR A,!w+X", "OR A,!w+Y", "OR A,[d]+Y",
    "OR e,#i", "OR (X),(Y)", "DECW d", "ASL d+X", "ASL A", "DEC X", "CMP X,!w", "JMP [!w+X]",
    "CLRP", "TCALL 2", "SET1 d.1", "BBS d.1,r", "AND A,d", "AND A,!w", "AND A,(X)", "AND A,[d+X]",
    "AND A,#i", "AND e,d", "OR1 C,/m", "ROL d", "ROL !w", "PUSH A", "CBNE d,r", "BRA r",
    "BMI r", "TCALL 3", "CLR1 d.1", "BBC d.1,r", "AND A,d+X", "AND A,!w+X", "AND A,!w+Y", "AND A,[d]+Y",
    "AND e,#i", "AND (X),(Y)", "INCW d", "ROL d+X", "ROL A", "INC X", "CMP X,d", "CALL !w",
    "SETP", "TCALL 4", "SET1 d.2", "BBS d.2,r", "EOR A,d", "EOR A,!w", "EOR A,(X)", "EOR A,[d+X]",
    "EOR A,#i", "EOR e,d", "AND1 C,m", "LSR d", "LSR !w", "PUSH X", "TCLR1 !w", "PCALL i",
    "BVC r", "TCALL 5", "CLR1 d.2", "BBC d.2,r", "EOR A,d+X", "EOR A,!w+X", "EOR A,!w+Y", "EOR A,[d]+Y",
    "EOR e,#i", "EOR (X),(Y)", "CMPW YA,d", "LSR d+X", "LSR A", "MOV X,A", "CMP Y,!w", "JMP !w",
    "CLRC", "TCALL 6", "SET1 d.3", "BBS d.3,r", "CMP A,d", "CMP A,!w", "CMP A,(X)", "CMP A,[d+X]",
    "CMP A,#i", "CMP e,d", "AND1 C,/m", "ROR d", "ROR !w", "PUSH Y", "DBNZ d,r", "RET",
    "BVS r", "TCALL 7", "CLR1 d.3", "BBC d.3,r", "CMP A,d+X", "CMP A,!w+X", "CMP A,!w+Y", "CMP A,[d]+Y",
    "CMP e,#i", "CMP (X),(Y)", "ADDW YA,d", "ROR d+X", "ROR A", "MOV A,X", "CMP Y,d", "RETI",
    "SETC", "TCALL 8", "SET1 d.4", "BBS d.4,r", "ADC A,d", "ADC A,!w", "ADC A,(X)", "ADC A,[d+X]",
    "ADC A,#i", "ADC e,d", "EOR1 C,m", "DEC d", "DEC !w", "MOV Y,#i", "POP PSW", "MOV e,#i",
    "BCC r", "TCALL 9", "CLR1 d.4", "BBC d.4,r", "ADC A,d+X", "ADC A,!w+X", "ADC A,!w+Y", "ADC A,[d]+Y",
    "ADC e,#i", "ADC (X),(Y)", "SUBW YA,d", "DEC d+X", "DEC A", "MOV X,SP", "DIV YA,X", "XCN A",
    "EI", "TCALL 10", "SET1 d.5", "BBS d.5,r", "SBC A,d", "SBC A,!w", "SBC A,(X)", "SBC A,[d+X]",
    "SBC A,#i", "SBC e,d", "MOV1 C,m", "INC d", "INC !w", "CMP Y,#i", "POP A", "MOV (X)+,A",
    "BCS r", "TCALL 11", "CLR1 d.5", "BBC d.5,r", "SBC A,d+X", "SBC A,!w+X", "SBC A,!w+Y", "SBC A,[d]+Y",
    "SBC e,#i", "SBC (X),(Y)", "MOVW YA,d", "INC d+X", "INC A", "MOV SP,X", "DAS A", "MOV A,(X)+",
    "DI", "TCALL 12", "SET1 d.6", "BBS d.6,r", "MOV d,A", "MOV !w,A", "MOV (X),A", "MOV [d+X],A",
    "CMP X,#i", "MOV !w,X", "MOV1 m,C", "MOV d,Y", "MOV !w,Y", "MOV X,#i", "POP X", "MUL YA",
    "BNE r", "TCALL 13", "CLR1 d.6", "BBC d.6,r", "MOV d+X,A", "MOV !w+X,A", "MOV !w+Y,A", "MOV [d]+Y,A",
    "MOV d,X", "MOV d+Y,X", "MOVW d,YA", "MOV d+X,Y", "DEC Y", "MOV A,Y", "CBNE d+X,r", "DAA A",
    "CLRV", "TCALL 14", "SET1 d.7", "BBS d.7,r", "MOV A,d", "MOV A,!w", "MOV A,(X)", "MOV A,[d+X]",
    "MOV A,#i", "MOV X,!w", "NOT1 m", "MOV Y,d", "MOV Y,!w", "NOTC", "POP Y", "SLEEP",
    "BEQ r", "TCALL 15", "CLR1 d.7", "BBC d.7,r", "MOV A,d+X", "MOV A,!w+X", "MOV A,!w+Y", "MOV A,[d]+Y",
    "MOV X,d", "MOV X,d+Y", "MOV e,d", "MOV Y,d+X", "INC Y", "MOV Y,A", "DBNZ Y,r", "STOP",
];

pub fn decode(address: u16, bytes: [u8; 4]) -> Decoded {
    let form = TABLE[usize::from(bytes[0])];
    let length = 1 + form.matches(['d', 'e', 'i', 'r']).count() + 2 * form.matches(['w', 'm']).count();
    let word = u16::from_le_bytes([bytes[1], bytes[2]]);
    let branch = address.wrapping_add(length as u16).wrapping_add_signed((bytes[length - 1] as i8).into());
    let piece = |letter| match letter {
        'd' | 'i' => format!("${:02X}", bytes[1]),
        'e' => format!("${:02X}", bytes[2]),
        'w' => format!("${word:04X}"),
        'm' => format!("${:04X}.{}", word & 0x1FFF, word >> 13),
        'r' => format!("${branch:04X}"),
        other => String::from(other),
    };
    let target = match form.chars().rfind(char::is_ascii_lowercase) {
        Some('d') => Some(bytes[1].into()),
        Some('w') => Some(word),
        Some('r') => Some(branch),
        _ => None,
    };
    Decoded { text: form.chars().map(piece).collect(), length: length as u32, target: target.map(u32::from), modes: 0 }
}

#[cfg(test)]
mod tests {
    use supercycle::apu::spc700::{Bus, Spc700};

    use super::*;

    #[test]
    fn operands_are_in_sonys_order() {
        let instructions = [[0x8F, 0xAA, 0xF4], [0xFA, 1, 2], [0xE3, 5, 0xFD], [0xAA, 0x34, 0xF2], [0x1F, 0, 3]];
        assert_eq!(
            instructions.map(|[opcode, first, second]| decode(0x200, [opcode, first, second, 0]).text),
            ["MOV $F4,#$AA", "MOV $02,$01", "BBS $05.7,$0200", "MOV1 C,$1234.7", "JMP [!$0300+X]"]
        );
    }

    /// With operands of 0, a branch ends at the next instruction whether it is taken or not.
    #[test]
    fn every_length_is_how_far_the_processor_moves() {
        struct Memory(u8);
        impl Bus for Memory {
            fn read(&mut self, address: u16) -> u8 {
                if address == 0x200 { self.0 } else { 0 }
            }
            fn write(&mut self, _: u16, _: u8) {}
            fn idle(&mut self) {}
        }
        for opcode in 0..=255 {
            let (decoded, mut spc) = (decode(0x200, [opcode, 0, 0, 0]), Spc700::new(0x200));
            spc.step(&mut Memory(opcode));
            if !["CALL", "JMP", "RET", "BRK"].iter().any(|jump| decoded.text.contains(jump)) {
                assert_eq!(u32::from(spc.pc) - 0x200, decoded.length, "{}", decoded.text);
            }
        }
    }
}
