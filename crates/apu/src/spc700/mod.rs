//! The SPC700 processor, generic over its bus. One bus call is one cycle.

mod alu;
mod cycles;
mod instructions;
mod opcodes;

pub(crate) use cycles::MOST_CYCLES;

use serde::{Deserialize, Serialize};

/// What the SPC700 is wired to. Each call is one cycle.
pub trait Bus {
    /// Reads a byte.
    fn read(&mut self, address: u16) -> u8;

    /// Writes a byte.
    fn write(&mut self, address: u16, value: u8);

    /// Spends a cycle off the bus.
    fn idle(&mut self);

    /// Reads the instruction's next byte, at most its third. No write of the instruction has come before.
    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        self.read(address)
    }
}

/// The processor's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spc700 {
    /// The program counter.
    pub pc: u16,
    /// The accumulator.
    pub a: u8,
    /// The X index.
    pub x: u8,
    /// The Y index, and the high byte of YA.
    pub y: u8,
    /// The stack pointer, within page 1.
    pub sp: u8,
    /// SLEEP or STOP has run. Only a reset ends either, as nothing is wired to the interrupt pins.
    pub halted: bool,
    /// Z is set when the low byte is 0, and N when bit 7 or bit 8 is.
    sign_zero: u16,
    carry: bool,
    /// V, P, B, H and I, in their places.
    flags: u8,
}

const OVERFLOW: u8 = 0x40;
const DIRECT_PAGE: u8 = 0x20;
const BREAK: u8 = 0x10;
const HALF_CARRY: u8 = 0x08;
const INTERRUPT: u8 = 0x04;

impl Spc700 {
    /// A processor about to run the instruction at `pc`, with every flag clear.
    pub fn new(pc: u16) -> Self {
        Self { pc, a: 0, x: 0, y: 0, sp: 0xFF, halted: false, sign_zero: 1, carry: false, flags: 0 }
    }

    /// The status register, NVPBHIZC.
    #[inline(always)]
    pub fn psw(&self) -> u8 {
        u8::from(self.negative()) << 7 | self.flags | u8::from(self.zero()) << 1 | u8::from(self.carry)
    }

    /// Sets the status register.
    #[inline(always)]
    pub fn set_psw(&mut self, psw: u8) {
        self.sign_zero = u16::from(psw & 0x80) << 1 | u16::from(!psw & 2);
        self.carry = psw & 1 != 0;
        self.flags = psw & 0x7C;
    }

    /// Runs one instruction or, when halted, the two cycles that then repeat for ever.
    pub fn step(&mut self, bus: &mut impl Bus) {
        if self.halted { self.halt(bus) } else { self.execute(bus) }
    }

    /// Whether the P flag has moved the direct page to $0100.
    #[inline(always)]
    pub(crate) fn uses_page_one(&self) -> bool {
        self.flags & DIRECT_PAGE != 0
    }

    #[inline(always)]
    fn negative(&self) -> bool {
        self.sign_zero & 0x180 != 0
    }

    #[inline(always)]
    fn zero(&self) -> bool {
        self.sign_zero as u8 == 0
    }

    #[inline(always)]
    fn set_flag(&mut self, flag: u8, on: bool) {
        self.flags = self.flags & !flag | if on { flag } else { 0 };
    }

    #[inline(always)]
    fn ya(&self) -> u16 {
        u16::from_le_bytes([self.a, self.y])
    }

    #[inline(always)]
    fn fetch(&mut self, bus: &mut impl Bus) -> u8 {
        let value = bus.fetch(self.pc);
        self.pc = self.pc.wrapping_add(1);
        value
    }

    /// The second cycle of a one-byte instruction reads the next opcode and drops it.
    #[inline(always)]
    fn implied(&self, bus: &mut impl Bus) {
        bus.fetch(self.pc);
    }

    #[inline(always)]
    fn pause(bus: &mut impl Bus, cycles: u8) {
        for _ in 0..cycles {
            bus.idle();
        }
    }

    #[inline(always)]
    fn halt(&mut self, bus: &mut impl Bus) {
        self.halted = true;
        self.implied(bus);
        bus.idle();
    }

    #[inline(always)]
    fn push(&mut self, bus: &mut impl Bus, value: u8) {
        bus.write(0x100 | u16::from(self.sp), value);
        self.sp = self.sp.wrapping_sub(1);
    }

    #[inline(always)]
    fn pull(&mut self, bus: &mut impl Bus) -> u8 {
        self.sp = self.sp.wrapping_add(1);
        bus.read(0x100 | u16::from(self.sp))
    }

    #[inline(always)]
    fn push_pc(&mut self, bus: &mut impl Bus) {
        self.push(bus, (self.pc >> 8) as u8);
        self.push(bus, self.pc as u8);
    }

    #[inline(always)]
    fn pull_pc(&mut self, bus: &mut impl Bus) {
        self.pc = u16::from_le_bytes([self.pull(bus), self.pull(bus)]);
    }

    #[inline(always)]
    fn jump_through(&mut self, bus: &mut impl Bus, vector: u16) {
        self.pc = u16::from_le_bytes([bus.read(vector), bus.read(vector.wrapping_add(1))]);
    }

    #[inline(always)]
    fn in_page(&self, offset: u8) -> u16 {
        u16::from(self.flags & DIRECT_PAGE) << 3 | u16::from(offset)
    }

    /// A word in the direct page wraps within it.
    #[inline(always)]
    fn pointer(&self, bus: &mut impl Bus, offset: u8) -> u16 {
        u16::from_le_bytes([bus.read(self.in_page(offset)), bus.read(self.in_page(offset.wrapping_add(1)))])
    }

    /// `dp`
    #[inline(always)]
    fn direct(&mut self, bus: &mut impl Bus) -> u16 {
        let offset = self.fetch(bus);
        self.in_page(offset)
    }

    /// `dp+X`, `dp+Y`
    #[inline(always)]
    fn direct_indexed(&mut self, bus: &mut impl Bus, index: u8) -> u16 {
        let offset = self.fetch(bus);
        bus.idle();
        self.in_page(offset.wrapping_add(index))
    }

    /// `!abs`
    #[inline(always)]
    fn absolute(&mut self, bus: &mut impl Bus) -> u16 {
        u16::from_le_bytes([self.fetch(bus), self.fetch(bus)])
    }

    /// `!abs+X`, `!abs+Y`
    #[inline(always)]
    fn absolute_indexed(&mut self, bus: &mut impl Bus, index: u8) -> u16 {
        let base = self.absolute(bus);
        bus.idle();
        base.wrapping_add(index.into())
    }

    /// `(X)`
    #[inline(always)]
    fn at_x(&mut self, bus: &mut impl Bus) -> u16 {
        self.implied(bus);
        self.in_page(self.x)
    }

    /// `[dp+X]`
    #[inline(always)]
    fn indexed_indirect(&mut self, bus: &mut impl Bus) -> u16 {
        let offset = self.fetch(bus);
        bus.idle();
        self.pointer(bus, offset.wrapping_add(self.x))
    }

    /// `[dp]+Y` in a load. The store idles after the pointer instead.
    #[inline(always)]
    fn indirect_indexed(&mut self, bus: &mut impl Bus) -> u16 {
        let offset = self.fetch(bus);
        bus.idle();
        self.pointer(bus, offset).wrapping_add(self.y.into())
    }

    /// `mem.bit`: 13 bits of address under 3 of bit number. Returns the address and the bit's mask.
    #[inline(always)]
    fn absolute_bit(&mut self, bus: &mut impl Bus) -> (u16, u8) {
        let operand = self.absolute(bus);
        (operand & 0x1FFF, 1 << (operand >> 13))
    }
}
