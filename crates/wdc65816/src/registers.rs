//! The CPU's state.

use serde::{Deserialize, Serialize};

/// The P register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// Carry.
    pub c: bool,
    /// Zero.
    pub z: bool,
    /// IRQs are masked.
    pub i: bool,
    /// Decimal arithmetic.
    pub d: bool,
    /// The index registers are 8 bits wide.
    pub x: bool,
    /// The accumulator is 8 bits wide.
    pub m: bool,
    /// Overflow.
    pub v: bool,
    /// Negative.
    pub n: bool,
}

impl From<u8> for Status {
    #[inline(always)]
    fn from(byte: u8) -> Self {
        let bit = |index: u8| byte >> index & 1 != 0;
        Self { c: bit(0), z: bit(1), i: bit(2), d: bit(3), x: bit(4), m: bit(5), v: bit(6), n: bit(7) }
    }
}

impl From<Status> for u8 {
    #[inline(always)]
    fn from(p: Status) -> Self {
        let bit = |flag: bool, index: u8| u8::from(flag) << index;
        bit(p.c, 0) | bit(p.z, 1) | bit(p.i, 2) | bit(p.d, 3) | bit(p.x, 4) | bit(p.m, 5) | bit(p.v, 6) | bit(p.n, 7)
    }
}

/// Whether the CPU runs instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Run {
    /// It does.
    Running,
    /// It waits, after WAI, for an interrupt line.
    Waiting,
    /// It has seen an interrupt line, and runs again after one more cycle.
    Waking,
    /// It waits, after STP, for a reset.
    Stopped,
}

/// A hardware interrupt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interrupt {
    /// The non-maskable interrupt.
    Nmi,
    /// The maskable interrupt.
    Irq,
}

/// What the first cycle of a step began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// An instruction.
    Opcode(u8),
    /// The entry to an interrupt handler.
    Interrupt(Interrupt),
}

/// The registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cpu {
    /// The accumulator, with B in its high byte.
    pub a: u16,
    /// Index register X.
    pub x: u16,
    /// Index register Y.
    pub y: u16,
    /// The stack pointer.
    pub s: u16,
    /// The direct page.
    pub d: u16,
    /// The program counter.
    pub pc: u16,
    /// The program bank.
    pub pbr: u8,
    /// The data bank.
    pub dbr: u8,
    /// The flags.
    pub p: Status,
    /// Emulation mode. After changing this or `p`, call [`Cpu::apply_modes`].
    pub e: bool,
    /// Whether WAI or STP has halted the CPU.
    pub run: Run,
}

impl Default for Cpu {
    fn default() -> Self {
        Self { a: 0, x: 0, y: 0, s: 0x1FF, d: 0, pc: 0, pbr: 0, dbr: 0, p: 0x34.into(), e: true, run: Run::Running }
    }
}

impl Cpu {
    /// The program bank and counter as one address.
    #[inline(always)]
    pub fn program_address(&self) -> u32 {
        long(self.pbr, self.pc)
    }

    /// PC, A, X and Y in one number: a cheap first test of whether a loop is getting anywhere.
    #[inline(always)]
    pub fn signature(&self) -> u64 {
        u64::from(self.pc) | u64::from(self.a) << 16 | u64::from(self.x) << 32 | u64::from(self.y) << 48
    }

    /// Forces what the modes imply: emulation mode fixes M, X and the stack's page, and X clears the high bytes of
    /// the index registers.
    #[inline(always)]
    pub fn apply_modes(&mut self) {
        if self.e {
            (self.p.m, self.p.x) = (true, true);
        }
        self.confine_stack();
        if self.p.x {
            self.x &= 0xFF;
            self.y &= 0xFF;
        }
    }

    #[inline(always)]
    pub(crate) fn confine_stack(&mut self) {
        if self.e {
            self.s = 0x100 | self.s & 0xFF;
        }
    }
}

/// The 24-bit address of an offset in a bank.
#[inline(always)]
pub fn long(bank: u8, offset: u16) -> u32 {
    u32::from(bank) << 16 | u32::from(offset)
}
