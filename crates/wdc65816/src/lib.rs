//! A WDC 65C816 that is exact on the bus: each call of a [`Bus`] cycle method is one cycle of the chip.
//!
//! ```
//! use supercycle_wdc65816::{Bus, Cpu, Pins};
//!
//! struct Memory(Vec<u8>);
//! impl Bus for Memory {
//!     fn read(&mut self, address: u32, _: Pins) -> u8 { self.0[address as usize] }
//!     fn write(&mut self, address: u32, value: u8, _: Pins) { self.0[address as usize] = value }
//!     fn idle(&mut self, _: u32, _: Pins) {}
//! }
//!
//! let mut cpu = Cpu::default();
//! cpu.step(&mut Memory(vec![0xA9, 0x42]), None); // LDA #$42
//! assert_eq!(cpu.a, 0x42);
//! ```
#![forbid(unsafe_code)]

/// Expands `$body` once for each register width, so that `$wide` is a constant in both copies.
macro_rules! by_width {
    ($narrow:expr, |$wide:ident| $body:expr) => {
        if $narrow {
            let $wide = false;
            $body
        } else {
            let $wide = true;
            $body
        }
    };
}

mod addressing;
mod alu;
mod bus;
mod control;
mod cycles;
mod disassembly;
mod memory_ops;
mod opcodes;
mod register_ops;
mod registers;

pub use bus::{Access, Bus, Pins};
pub use disassembly::{disassemble, instruction_length, operand_address};
pub use registers::{Cpu, Interrupt, Run, Status, Step, long};

use cycles::Exec;

impl Cpu {
    /// Runs one instruction, or enters `interrupt`, or spends one cycle halted.
    ///
    /// The bus owns the interrupt lines. It samples them as each cycle starts, and the caller passes what the last
    /// sample found. A halted CPU ignores `interrupt`: it wakes through [`Bus::wait`].
    pub fn step(&mut self, bus: &mut impl Bus, interrupt: Option<Interrupt>) {
        if self.run != Run::Running {
            return self.halted_cycle(bus);
        }
        match self.begin(bus, interrupt) {
            Step::Opcode(opcode) => self.execute(bus, opcode),
            Step::Interrupt(interrupt) => self.enter(bus, interrupt),
        }
    }

    /// The first cycle of a step: an opcode fetch, which an interrupt discards. [`Cpu::execute`] or [`Cpu::enter`]
    /// runs the rest, so a host can stop between the two.
    #[inline(always)]
    pub fn begin(&mut self, bus: &mut impl Bus, interrupt: Option<Interrupt>) -> Step {
        let Some(interrupt) = interrupt else { return Step::Opcode(self.fetch_opcode(bus)) };
        let address = self.program_address();
        Exec { cpu: self, bus }.read_as(address, Access::Opcode);
        Step::Interrupt(interrupt)
    }

    /// The first cycle of an instruction.
    #[inline(always)]
    pub fn fetch_opcode(&mut self, bus: &mut impl Bus) -> u8 {
        Exec { cpu: self, bus }.fetch_as(Access::Opcode)
    }

    /// The cycles of an instruction that follow its opcode fetch. This inlines every opcode, so call it in one place.
    #[inline(always)]
    pub fn execute(&mut self, bus: &mut impl Bus, opcode: u8) {
        Exec { cpu: self, bus }.execute(opcode);
    }

    /// The cycles of an interrupt entry that follow [`Cpu::begin`].
    pub fn enter(&mut self, bus: &mut impl Bus, interrupt: Interrupt) {
        Exec { cpu: self, bus }.hardware_interrupt(interrupt);
    }

    /// One cycle after WAI or STP.
    pub fn halted_cycle(&mut self, bus: &mut impl Bus) {
        Exec { cpu: self, bus }.halted_cycle();
    }

    /// The seven cycles that follow the release of the reset line.
    pub fn reset(&mut self, bus: &mut impl Bus) {
        Exec { cpu: self, bus }.reset();
    }
}
