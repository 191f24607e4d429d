//! The program cache: two slots, each for a page of 256 instructions.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use super::{Cx4, MASK, Memories};

const PAGE_SIZE: u16 = 512;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Slot {
    /// Where its page came from.
    address: Option<u32>,
    #[serde(with = "serde_bytes")]
    bytes: [u8; PAGE_SIZE as usize],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cache {
    /// Which slot is in use.
    pub second_slot: bool,
    /// How many bytes of it have been loaded, until that is over.
    loaded: Option<u16>,
    slots: [Slot; 2],
}

impl Cache {
    pub fn new() -> Self {
        Self { second_slot: false, loaded: None, slots: [(); 2].map(|()| Slot { address: None, bytes: [0; _] }) }
    }

    pub fn is_loading(&self) -> bool {
        self.loaded.is_some()
    }

    fn slot(&mut self, second: bool) -> &mut Slot {
        &mut self.slots[usize::from(second)]
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.loaded.is_none_or(|loaded| loaded <= PAGE_SIZE), "place in the Cx4's cache")
    }
}

impl Cx4 {
    fn page_address(&self) -> u32 {
        (self.ports.program_base() + u32::from(self.registers.page) * u32::from(PAGE_SIZE)) & MASK
    }

    /// Starts to load the current page into the slot in use.
    pub(super) fn start_loading(&mut self) {
        self.cache.slot(self.cache.second_slot).address = None;
        self.cache.loaded = Some(0);
    }

    pub(super) fn load_program_byte(&mut self, memories: &mut Memories<'_>) {
        let (page, second) = (self.page_address(), self.cache.second_slot);
        let Some(loaded) = self.cache.loaded.take().filter(|&loaded| loaded < PAGE_SIZE) else {
            self.cache.slot(second).address = Some(page);
            return;
        };
        let address = (page + u32::from(loaded)) & MASK;
        self.cache.slot(second).bytes[usize::from(loaded)] = self.read_bus(memories, self.time, address);
        self.cache.loaded = Some(loaded + 1);
        self.pass(memories, self.access_cycles(address));
    }

    /// The next instruction, if its page is in the cache. If not, starts to load it, or halts for want of a slot.
    #[inline(always)]
    pub(super) fn fetch(&mut self) -> Option<u16> {
        let (page, current) = (Some(self.page_address()), self.cache.second_slot);
        let Some(second) = [current, !current].into_iter().find(|&slot| self.cache.slot(slot).address == page) else {
            match [!current, current].into_iter().find(|&slot| !self.ports.is_locked(slot)) {
                Some(second) => {
                    self.cache.second_slot = second;
                    self.start_loading();
                }
                None => self.halt(),
            }
            return None;
        };
        self.cache.second_slot = second;
        let opcode = u16::from_le_bytes(self.cache.slot(second).bytes.as_chunks().0[usize::from(self.registers.pc)]);
        self.advance();
        Some(opcode)
    }

    /// Only the first slot's page runs on into another, the one in P.
    #[inline(always)]
    pub(super) fn advance(&mut self) {
        self.registers.pc = self.registers.pc.wrapping_add(1);
        if self.registers.pc == 0 {
            if std::mem::replace(&mut self.cache.second_slot, true) || self.ports.is_locked(true) {
                self.halt();
            } else {
                self.registers.page = self.registers.far_page;
            }
        }
    }
}
