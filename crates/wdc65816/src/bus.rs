//! What the CPU needs from the machine around it.

use crate::Cpu;

/// What a cycle is for, as the VDA, VPA and VPB pins tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// An opcode fetch: VDA and VPA.
    Opcode,
    /// An operand fetch: VPA.
    Operand,
    /// Data: VDA.
    Data,
    /// An interrupt vector: VDA and VPB.
    Vector,
    /// No pin selects memory. In emulation mode a read-modify-write instruction still writes in such a cycle.
    Internal,
}

/// The status pins during one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pins {
    /// VDA, VPA and VPB.
    pub access: Access,
    /// MLB: a read-modify-write is under way.
    pub lock: bool,
    /// E: emulation mode.
    pub e: bool,
    /// M: the accumulator is 8 bits wide.
    pub m: bool,
    /// X: the index registers are 8 bits wide.
    pub x: bool,
}

/// The machine around the CPU. Addresses have 24 bits.
pub trait Bus {
    /// A read cycle.
    fn read(&mut self, address: u32, pins: Pins) -> u8;

    /// A read cycle in the run of program fetches that starts an instruction: the opcode, and up to three bytes that
    /// follow it with no other cycle between. A bus may so read them all at once.
    #[inline(always)]
    fn fetch(&mut self, address: u32, pins: Pins) -> u8 {
        self.read(address, pins)
    }

    /// A write cycle.
    fn write(&mut self, address: u32, value: u8, pins: Pins);

    /// An internal cycle.
    fn idle(&mut self, address: u32, pins: Pins);

    /// The last cycle of a two-cycle instruction with no operand. If an interrupt is about to be taken, the chip
    /// makes it a read of `address`.
    #[inline(always)]
    fn implied(&mut self, address: u32, pins: Pins) {
        self.idle(address, pins);
    }

    /// The second cycle of WDM. The SingleStepTests vectors select no memory in it, but on a SNES it lasts as long as
    /// a fetch (byuu's test_hdmatiming), so the choice is the bus's.
    #[inline(always)]
    fn reserved_operand(&mut self, address: u32, pins: Pins) {
        self.idle(address, pins);
    }

    /// An internal cycle of WAI. Returns whether an NMI, or an IRQ whether masked or not, was there as it began.
    #[inline(always)]
    fn wait(&mut self, address: u32, pins: Pins) -> bool {
        self.idle(address, pins);
        false
    }

    /// Not a cycle: the I flag now has this value, for the samples of the IRQ line that follow.
    #[inline(always)]
    fn irq_masked(&mut self, _masked: bool) {}

    /// Not a cycle: the instruction that just ended was WAI or STP.
    #[inline(always)]
    fn halted(&mut self) {}

    /// Not a cycle: the instruction that just ended went back to a lower address, and so may close a loop.
    #[inline(always)]
    fn looped(&mut self, _cpu: &Cpu) {}
}
