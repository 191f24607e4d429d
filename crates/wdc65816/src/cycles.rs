//! The single cycles that instructions are made of.

use crate::{Access, Bus, Cpu, Pins, registers::long};

/// A CPU joined to its bus for the length of one step.
pub(crate) struct Exec<'a, B> {
    pub cpu: &'a mut Cpu,
    pub bus: &'a mut B,
}

impl<B: Bus> Exec<'_, B> {
    #[inline(always)]
    pub fn pins(&self, access: Access) -> Pins {
        Pins { access, lock: false, e: self.cpu.e, m: self.cpu.p.m, x: self.cpu.p.x }
    }

    #[inline(always)]
    pub fn read_as(&mut self, address: u32, access: Access) -> u8 {
        self.bus.read(address, self.pins(access))
    }

    #[inline(always)]
    pub fn read(&mut self, address: u32) -> u8 {
        self.read_as(address, Access::Data)
    }

    /// Reads a word that wraps within its bank.
    #[inline(always)]
    pub fn read_word(&mut self, bank: u8, offset: u16, access: Access) -> u16 {
        let low = self.read_as(long(bank, offset), access);
        u16::from_le_bytes([low, self.read_as(long(bank, offset.wrapping_add(1)), access)])
    }

    #[inline(always)]
    pub fn write(&mut self, address: u32, value: u8) {
        self.bus.write(address, value, self.pins(Access::Data));
    }

    #[inline(always)]
    pub fn idle_at(&mut self, address: u32) {
        self.bus.idle(address, self.pins(Access::Internal));
    }

    /// An internal cycle that shows the address of the next opcode.
    #[inline(always)]
    pub fn idle(&mut self) {
        self.idle_at(self.cpu.program_address());
    }

    /// An internal cycle that shows the address of the last byte fetched.
    #[inline(always)]
    pub fn idle_on_operand(&mut self) {
        self.idle_at(long(self.cpu.pbr, self.cpu.pc.wrapping_sub(1)));
    }

    /// Spends the second cycle of a two-cycle instruction, and hands over the registers for its work.
    #[inline(always)]
    pub fn implied(&mut self) -> &mut Cpu {
        self.bus.implied(self.cpu.program_address(), self.pins(Access::Internal));
        self.cpu
    }

    #[inline(always)]
    fn next_program_address(&mut self) -> u32 {
        let address = self.cpu.program_address();
        self.cpu.pc = self.cpu.pc.wrapping_add(1);
        address
    }

    #[inline(always)]
    pub fn fetch_as(&mut self, access: Access) -> u8 {
        let address = self.next_program_address();
        self.bus.fetch(address, self.pins(access))
    }

    /// Fetches an operand byte after the instruction has done something else.
    #[inline(always)]
    pub fn fetch_late(&mut self) -> u8 {
        let address = self.next_program_address();
        self.read_as(address, Access::Operand)
    }

    #[inline(always)]
    pub fn fetch(&mut self) -> u8 {
        self.fetch_as(Access::Operand)
    }

    #[inline(always)]
    pub fn fetch_word(&mut self) -> u16 {
        let low = self.fetch();
        u16::from_le_bytes([low, self.fetch()])
    }

    /// A push by an instruction that the 6502 lacks: in emulation mode it may leave page 1 until the instruction ends.
    #[inline(always)]
    pub fn push_unconfined(&mut self, value: u8) {
        self.write(self.cpu.s.into(), value);
        self.cpu.s = self.cpu.s.wrapping_sub(1);
    }

    #[inline(always)]
    pub fn push(&mut self, value: u8) {
        self.push_unconfined(value);
        self.cpu.confine_stack();
    }

    #[inline(always)]
    pub fn push_word(&mut self, value: u16) {
        self.push((value >> 8) as u8);
        self.push(value as u8);
    }

    /// Pushes a word that may leave page 1, and then returns the stack to it.
    #[inline(always)]
    pub fn push_word_unconfined(&mut self, value: u16) {
        self.push_unconfined((value >> 8) as u8);
        self.push(value as u8);
    }

    #[inline(always)]
    pub fn pull_unconfined(&mut self) -> u8 {
        self.cpu.s = self.cpu.s.wrapping_add(1);
        self.read(self.cpu.s.into())
    }

    #[inline(always)]
    pub fn pull(&mut self) -> u8 {
        self.cpu.s = self.cpu.s.wrapping_add(1);
        self.cpu.confine_stack();
        self.read(self.cpu.s.into())
    }

    #[inline(always)]
    pub fn pull_word(&mut self) -> u16 {
        let low = self.pull();
        u16::from_le_bytes([low, self.pull()])
    }

    #[inline(always)]
    pub fn pull_word_unconfined(&mut self) -> u16 {
        let low = self.pull_unconfined();
        u16::from_le_bytes([low, self.pull_unconfined()])
    }
}
