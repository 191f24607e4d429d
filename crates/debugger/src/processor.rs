//! The processors, and their registers by name.

use supercycle::Cpu;
use supercycle::apu::spc700::Spc700;
use supercycle::cart::{ChipRegisters, SuperFxRegisters};

/// A processor that can be debugged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Processor {
    /// The console's 65816.
    #[default]
    Cpu,
    /// The sound module's.
    Spc700,
    /// A cartridge's second 65816.
    Sa1,
    /// A cartridge's GSU.
    SuperFx,
}

/// A register, or a flag within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// As expressions write it.
    pub name: &'static str,
    /// Its width.
    pub bits: u8,
    /// Which of the processor's words it lies in, and from which bit.
    word: u8,
    shift: u8,
}

const fn whole(name: &'static str, bits: u8, word: u8) -> Register {
    Register { name, bits, word, shift: 0 }
}

const fn flag(name: &'static str, word: u8, shift: u8) -> Register {
    Register { name, bits: 1, word, shift }
}

#[rustfmt::skip]
const WDC65816: &[Register] = &[
    whole("a", 16, 0), whole("x", 16, 1), whole("y", 16, 2), whole("s", 16, 3), whole("d", 16, 4), whole("db", 8, 5),
    whole("p", 8, 6), whole("pc", 24, 7),
    flag("p.n", 6, 7), flag("p.v", 6, 6), flag("p.m", 6, 5), flag("p.x", 6, 4), flag("p.d", 6, 3), flag("p.i", 6, 2),
    flag("p.z", 6, 1), flag("p.c", 6, 0), flag("p.e", 8, 0),
];

#[rustfmt::skip]
const SPC700: &[Register] = &[
    whole("a", 8, 0), whole("x", 8, 1), Register { name: "y", bits: 8, word: 0, shift: 8 }, whole("ya", 16, 0),
    whole("sp", 8, 2), whole("psw", 8, 3), whole("pc", 16, 4),
    flag("psw.n", 3, 7), flag("psw.v", 3, 6), flag("psw.p", 3, 5), flag("psw.b", 3, 4), flag("psw.h", 3, 3),
    flag("psw.i", 3, 2), flag("psw.z", 3, 1), flag("psw.c", 3, 0),
];

#[rustfmt::skip]
const SUPER_FX: &[Register] = &[
    whole("r0", 16, 0), whole("r1", 16, 1), whole("r2", 16, 2), whole("r3", 16, 3), whole("r4", 16, 4),
    whole("r5", 16, 5), whole("r6", 16, 6), whole("r7", 16, 7), whole("r8", 16, 8), whole("r9", 16, 9),
    whole("r10", 16, 10), whole("r11", 16, 11), whole("r12", 16, 12), whole("r13", 16, 13), whole("r14", 16, 14),
    whole("r15", 16, 15), whole("sfr", 16, 16), whole("pbr", 7, 17), whole("rombr", 7, 18), whole("rambr", 2, 19),
    whole("sreg", 4, 20), whole("dreg", 4, 21),
    flag("sfr.z", 16, 1), flag("sfr.cy", 16, 2), flag("sfr.s", 16, 3), flag("sfr.ov", 16, 4), flag("sfr.alt1", 16, 8),
    flag("sfr.alt2", 16, 9), flag("sfr.b", 16, 12),
];

impl Register {
    /// Its largest value.
    pub fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }

    /// A value in hexadecimal, with as many digits as the register has.
    pub fn format(self, value: u32) -> String {
        format!("{value:0digits$X}", digits = usize::from(self.bits.div_ceil(4)))
    }
}

impl Processor {
    /// All four. A cartridge has at most one of the last two.
    pub const ALL: [Self; 4] = [Self::Cpu, Self::Spc700, Self::Sa1, Self::SuperFx];

    /// For people.
    pub fn name(self) -> &'static str {
        ["65816", "SPC700", "SA-1", "Super FX"][self as usize]
    }

    /// Its registers, and then its flags, which have one bit.
    pub fn registers(self) -> &'static [Register] {
        [WDC65816, SPC700, WDC65816, SUPER_FX][self as usize]
    }

    /// The register of a name, in either case.
    pub fn register(self, name: &str) -> Option<Register> {
        self.registers().iter().copied().find(|register| register.name.eq_ignore_ascii_case(name))
    }

    /// Its highest address.
    pub fn last_address(self) -> u32 {
        [0xFF_FFFF, 0xFFFF, 0xFF_FFFF, 0x7F_FFFF][self as usize]
    }

    /// One of its addresses, in hexadecimal.
    pub fn format_address(self, address: u32) -> String {
        if self == Self::Spc700 { format!("{address:04X}") } else { format!("{address:06X}") }
    }

    /// The SA-1 and the Super FX share the last of three places.
    pub(crate) fn lane(self) -> usize {
        (self as usize).min(2)
    }
}

/// The values of a processor's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registers {
    /// The console's CPU, or the SA-1.
    Wdc65816(Cpu),
    /// The SPC700.
    Spc700(Spc700),
    /// The Super FX.
    SuperFx(SuperFxRegisters),
}

impl From<ChipRegisters> for Registers {
    #[inline]
    fn from(registers: ChipRegisters) -> Self {
        match registers {
            ChipRegisters::Sa1(cpu) => Self::Wdc65816(cpu),
            ChipRegisters::SuperFx(registers) => Self::SuperFx(registers),
        }
    }
}

impl Registers {
    fn word(&self, word: u8) -> u32 {
        match (self, word) {
            (Self::Wdc65816(cpu), 7) => cpu.program_address(),
            (Self::Wdc65816(cpu), 8..) => cpu.e.into(),
            (Self::Wdc65816(cpu), _) => {
                [cpu.a, cpu.x, cpu.y, cpu.s, cpu.d, cpu.dbr.into(), u8::from(cpu.p).into()][usize::from(word)].into()
            }
            (Self::Spc700(spc), 0) => u16::from_le_bytes([spc.a, spc.y]).into(),
            (Self::Spc700(spc), 1..=3) => [spc.x, spc.sp, spc.psw()][usize::from(word - 1)].into(),
            (Self::Spc700(spc), _) => spc.pc.into(),
            (Self::SuperFx(gsu), ..16) => gsu.r[usize::from(word)].into(),
            (Self::SuperFx(gsu), 16) => gsu.status.into(),
            (Self::SuperFx(gsu), _) => [gsu.program_bank, gsu.rom_bank, gsu.ram_bank, gsu.source, gsu.destination]
                [usize::from(word - 17)]
            .into(),
        }
    }

    /// The value of one of this processor's registers.
    pub fn get(&self, register: Register) -> u32 {
        self.word(register.word) >> register.shift & register.mask()
    }

    pub(crate) fn set(&mut self, register: Register, value: u32) {
        let kept = self.word(register.word) & !(register.mask() << register.shift);
        let long = kept | (value & register.mask()) << register.shift;
        let (word, byte) = (long as u16, long as u8);
        match (self, register.word) {
            (Self::Wdc65816(cpu), index @ ..5) => {
                *[&mut cpu.a, &mut cpu.x, &mut cpu.y, &mut cpu.s, &mut cpu.d][usize::from(index)] = word;
            }
            (Self::Wdc65816(cpu), 5) => cpu.dbr = byte,
            (Self::Wdc65816(cpu), 6) => cpu.p = byte.into(),
            (Self::Wdc65816(cpu), 7) => (cpu.pbr, cpu.pc) = ((long >> 16) as u8, word),
            (Self::Wdc65816(cpu), _) => cpu.e = byte != 0,
            (Self::Spc700(spc), 0) => [spc.a, spc.y] = word.to_le_bytes(),
            (Self::Spc700(spc), 1) => spc.x = byte,
            (Self::Spc700(spc), 2) => spc.sp = byte,
            (Self::Spc700(spc), 3) => spc.set_psw(byte),
            (Self::Spc700(spc), _) => spc.pc = word,
            (Self::SuperFx(gsu), index @ ..16) => gsu.r[usize::from(index)] = word,
            (Self::SuperFx(gsu), 16) => gsu.status = word,
            (Self::SuperFx(gsu), index) => {
                let SuperFxRegisters { program_bank, rom_bank, ram_bank, source, destination, .. } = gsu;
                *[program_bank, rom_bank, ram_bank, source, destination][usize::from(index - 17)] = byte;
            }
        }
    }

    /// The next address to fetch from.
    #[inline]
    pub(crate) fn fetch_address(&self) -> u32 {
        match self {
            Self::Wdc65816(cpu) => cpu.program_address(),
            Self::Spc700(spc) => spc.pc.into(),
            Self::SuperFx(gsu) => u32::from(gsu.program_bank) << 16 | u32::from(gsu.r[15]),
        }
    }

    /// The bits that decide what the next opcode means: M and X, or ALT1, ALT2 and WITH, from bit 0.
    #[inline]
    pub(crate) fn modes(&self) -> u8 {
        match self {
            Self::Wdc65816(cpu) => u8::from(cpu.p.m) | u8::from(cpu.p.x) << 1,
            Self::Spc700(_) => 0,
            Self::SuperFx(gsu) => (gsu.status >> 8 & 3 | gsu.status >> 10 & 4) as u8,
        }
    }
}
