//! The DMA controller's registers and state. `system::transfers` moves the bytes.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Register, require};

/// For each mode, what the bytes of a transfer add to the B-bus address, and how many make one HDMA unit.
const PATTERNS: [([u8; 4], usize); 8] = [
    ([0, 0, 0, 0], 1),
    ([0, 1, 0, 1], 2),
    ([0, 0, 0, 0], 2),
    ([0, 0, 1, 1], 4),
    ([0, 1, 2, 3], 4),
    ([0, 1, 0, 1], 4),
    ([0, 0, 0, 0], 2),
    ([0, 0, 1, 1], 4),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Channel {
    control: u8,
    b_address: u8,
    /// The A-bus address of a DMA, or the start of an HDMA table.
    pub address: u16,
    pub bank: u8,
    /// The bytes that a DMA has left, or the data address of an indirect HDMA.
    pub count: u16,
    pub indirect_bank: u8,
    /// Where an HDMA is in its table.
    pub table: u16,
    /// The lines left in a table entry, with the repeat flag in bit 7.
    pub lines: u8,
    spare: u8,
}

impl Channel {
    pub fn writes_a_bus(&self) -> bool {
        self.control & 0x80 != 0
    }

    pub fn indirect(&self) -> bool {
        self.control & 0x40 != 0
    }

    /// What each byte of a DMA adds to the A-bus address. HDMA always counts up.
    pub fn stride(&self) -> i16 {
        match self.control >> 3 & 3 {
            0 => 1,
            2 => -1,
            _ => 0,
        }
    }

    /// The B-bus address of byte `index` of a transfer.
    pub fn b_address(&self, index: usize) -> u8 {
        self.b_address.wrapping_add(PATTERNS[usize::from(self.control & 7)].0[index & 3])
    }

    pub fn hdma_unit(&self) -> usize {
        PATTERNS[usize::from(self.control & 7)].1
    }

    /// $43x0 to $43xF. `None` is open bus.
    pub fn read(&self, register: u16) -> Option<u8> {
        let half = |word: u16, first: u16| word.to_le_bytes()[usize::from(register - first)];
        Some(match register {
            0 => self.control,
            1 => self.b_address,
            2 | 3 => half(self.address, 2),
            4 => self.bank,
            5 | 6 => half(self.count, 5),
            7 => self.indirect_bank,
            8 | 9 => half(self.table, 8),
            10 => self.lines,
            11 | 15 => self.spare,
            _ => return None,
        })
    }

    pub fn write(&mut self, register: u16, value: u8) {
        match register {
            0 => self.control = value,
            1 => self.b_address = value,
            2 | 3 => self.address.set_byte(register - 2, value),
            4 => self.bank = value,
            5 | 6 => self.count.set_byte(register - 5, value),
            7 => self.indirect_bank = value,
            8 | 9 => self.table.set_byte(register - 8, value),
            10 => self.lines = value,
            11 | 15 => self.spare = value,
            _ => {}
        }
    }
}

/// What HDMA wants the bus for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HdmaWork {
    /// To start its tables, at the top of the frame.
    Start,
    /// To serve a line.
    Line,
}

/// Each `u8` but `phase` has a bit for each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dma {
    pub channels: [Channel; 8],
    /// The channels whose DMA was started and has not ended.
    pub running: u8,
    /// Once the lowest of them has spent its 8 clocks of set-up, its place in its B-bus pattern.
    pub phase: Option<u8>,
    /// $420C.
    pub hdma_enabled: u8,
    /// The channels whose table has ended for this frame.
    pub hdma_ended: u8,
    /// The channels that transfer on the next line.
    pub hdma_transfers: u8,
    pub hdma_request: Option<HdmaWork>,
    /// The CPU has had its one cycle since a request, and gives up the bus before the next.
    pub granted: bool,
    /// The clocks for which the CPU has been paused, refresh aside, modulo [`Dma::CYCLE_MULTIPLE`].
    pub paused_for: Option<u8>,
}

impl Dma {
    /// A multiple of every length that a CPU cycle can have.
    pub const CYCLE_MULTIPLE: u8 = 24;

    pub fn new() -> Self {
        let channel = Channel {
            control: 0xFF,
            b_address: 0xFF,
            address: 0xFFFF,
            bank: 0xFF,
            count: 0xFFFF,
            indirect_bank: 0xFF,
            table: 0xFFFF,
            lines: 0xFF,
            spare: 0xFF,
        };
        Self::idle([channel; 8])
    }

    pub fn idle(channels: [Channel; 8]) -> Self {
        Self {
            channels,
            running: 0,
            phase: None,
            hdma_enabled: 0,
            hdma_ended: 0,
            hdma_transfers: 0,
            hdma_request: None,
            granted: false,
            paused_for: None,
        }
    }

    #[inline(always)]
    pub fn hdma_active(&self) -> u8 {
        self.hdma_enabled & !self.hdma_ended
    }

    #[inline(always)]
    pub fn requests_bus(&self) -> bool {
        (self.running != 0) | self.hdma_request.is_some()
    }

    /// Whether the start of a CPU cycle has anything to do with DMA.
    #[inline(always)]
    pub fn concerns_cpu(&self) -> bool {
        self.requests_bus() | self.paused_for.is_some()
    }

    /// Ends the DMA of the given channels.
    pub fn stop(&mut self, channels: u8) {
        if channels & self.running & self.running.wrapping_neg() != 0 {
            self.phase = None;
        }
        self.running &= !channels;
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        let even = self.paused_for.is_none_or(|clocks| clocks < Self::CYCLE_MULTIPLE && clocks % 2 == 0);
        let in_pattern = self.phase.is_none_or(|phase| phase < 4);
        require(even && in_pattern && (!self.granted || self.requests_bus()), "DMA progress")
    }
}
