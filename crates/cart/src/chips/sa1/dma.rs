//! The SA-1's DMA between its memories, which runs beside the processor and takes its slots first.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Register, require};

use super::Sa1;
use super::memory::Target;
use super::registers::{CONVERSION_IRQ, DMA_IRQ};
use super::timeline::{BW_RAM, IRAM, ROM};
use crate::chips::Memories;

/// Bits of $2230.
const TO_BW_RAM: u8 = 0x04;
const AUTOMATIC: u8 = 0x10;
const CONVERTS: u8 = 0x20;
const ENABLED: u8 = 0x80;

const SET_UP_SLOTS: u8 = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dma {
    control: u8,
    pub source: u32,
    pub target: u32,
    count: u32,
    /// While it runs, the next slot that it may use.
    next_slot: Option<u64>,
    /// The slots that it has yet to spend before its first byte.
    set_up: u8,
    /// It has had the first of a byte's two slots.
    halfway: bool,
}

impl Dma {
    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.next_slot.is_some()
    }

    /// Whether the SA-1's writes to the pixel registers are converted.
    pub fn converts_pixels(&self) -> bool {
        self.control & (ENABLED | CONVERTS | AUTOMATIC) == ENABLED | CONVERTS
    }

    pub fn validate(&self, now: u64) -> Result<(), InvalidState> {
        require(self.count <= 0xFFFF && self.next_slot.is_none_or(|slot| slot == now), "SA-1 DMA")
    }
}

impl Sa1 {
    /// $2230 to $2239. The last byte that the target's memory needs of its address starts a transfer.
    pub(super) fn write_dma(&mut self, time: u64, register: u16, value: u8) {
        let dma = &mut self.dma;
        match register {
            0x2230 => {
                dma.control = value;
                if value & ENABLED == 0 {
                    dma.next_slot = None;
                    self.conversion.restart();
                }
            }
            0x2231 => self.conversion.configure(value),
            0x2232..=0x2234 => dma.source.set_byte(register - 0x2232, value),
            0x2235..=0x2237 => dma.target.set_byte(register - 0x2235, value),
            _ => dma.count.set_byte(register - 0x2238, value),
        }
        let trigger = if dma.control & TO_BW_RAM != 0 { 0x2237 } else { 0x2236 };
        if dma.control & (ENABLED | CONVERTS) == ENABLED && register == trigger {
            (dma.next_slot, dma.set_up, dma.halfway) = (Some(time), SET_UP_SLOTS, false);
        } else if !dma.control & (ENABLED | CONVERTS | AUTOMATIC) == 0 && register == 0x2236 {
            self.conversion.start_feeding();
            self.link.raise_for_console(time, CONVERSION_IRQ);
        }
    }

    /// Gives the DMA its slots before `time`.
    #[inline(always)]
    pub(super) fn run_dma(&mut self, memories: &mut Memories<'_>, time: u64) {
        while let Some(slot) = self.dma.next_slot.filter(|&slot| slot < time) {
            self.dma_slot(memories, slot);
        }
    }

    /// A byte takes one free slot of both memories, or two if one of them is BW-RAM.
    fn dma_slot(&mut self, memories: &mut Memories<'_>, slot: u64) {
        let dma = &mut self.dma;
        let (source, reads) = match dma.control & 3 {
            0 => (Target::Rom(self.map.rom_offset(dma.source)), ROM),
            1 => (Target::BwRam(dma.source as usize), BW_RAM),
            _ => (Target::IRam(dma.source as usize), IRAM),
        };
        let offset = dma.target as usize;
        let (target, writes) =
            if dma.control & TO_BW_RAM != 0 { (Target::BwRam(offset), BW_RAM) } else { (Target::IRam(offset), IRAM) };
        dma.next_slot = Some(slot + 1);
        if dma.set_up > 0 {
            dma.set_up -= 1;
            self.timeline.take(slot, (reads | writes) & !IRAM);
        } else if dma.count > 0 && self.timeline.is_free(slot, reads | writes) {
            // With BW-RAM, I-RAM is needed for only the second slot.
            dma.halfway = !dma.halfway && (reads | writes) & BW_RAM != 0;
            self.timeline.take(slot, (reads | writes) & if dma.halfway { !IRAM } else { !0 });
            if !dma.halfway {
                memories.store(target, memories.load(source).unwrap_or(0));
                dma.source = dma.source.wrapping_add(1) & 0xFF_FFFF;
                dma.target = dma.target.wrapping_add(1) & 0xFF_FFFF;
                dma.count -= 1;
            }
        }
        if dma.count == 0 {
            dma.next_slot = None;
            self.link.raise_for_sa1(DMA_IRQ);
        }
    }
}
