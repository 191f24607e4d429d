//! The cartridge slot: accesses that reach a chip, and the chip's IRQ line.

use supercycle_cart::Location;

use super::System;

impl System {
    /// A read of anything but work RAM, the console's registers and plain ROM.
    pub(super) fn read_cartridge(&mut self, address: u32) -> u8 {
        let value = match self.cartridge.locate(address) {
            Location::Rom(_) if self.chip.contests_rom => {
                self.access_chip(|system, now| system.cartridge.read_chip(now, address))
            }
            Location::Chip => {
                self.chip_polled |= self.chip.busy.is_some_and(|flag| flag.address == address as u16);
                self.access_chip(|system, now| system.cartridge.read_chip(now, address))
            }
            location => self.cartridge.byte_at(location),
        };
        value.unwrap_or(self.state.open_bus)
    }

    pub(super) fn write_cartridge(&mut self, address: u32, value: u8) {
        match self.cartridge.locate(address) {
            Location::Chip => self.access_chip(|system, now| system.cartridge.write_chip(now, address, value)),
            Location::Ram(_) => self.cartridge.poke(address, value),
            Location::Rom(_) | Location::Open => {}
        }
    }

    #[inline(always)]
    fn access_chip<T>(&mut self, access: impl FnOnce(&mut Self, u64) -> T) -> T {
        self.watch.disturb();
        self.finish_chip_sample();
        let result = access(self, self.state.beam.now);
        self.heed_chip();
        result
    }

    /// Brings the chip up to now.
    #[inline(never)]
    pub(super) fn sync_chip(&mut self) {
        self.finish_chip_sample();
        self.cartridge.run_to(self.state.beam.now);
        self.chip_synced = self.state.beam.now;
        self.heed_chip();
    }

    /// Takes note of the chip's signals, after anything that may have changed them.
    #[inline]
    pub(super) fn heed_chip(&mut self) {
        let old = std::mem::replace(&mut self.chip, self.cartridge.signals());
        if old.map != self.chip.map {
            self.map_pages();
        } else if old.contests_rom != self.chip.contests_rom {
            self.select_pages();
        }
    }

    /// Tells a chip that watches the bus of an access that lasts from now for 4 clocks.
    #[inline(always)]
    pub(super) fn note_access(&mut self, address: u32) {
        if self.chip.watches_bus {
            self.cartridge.note_access(self.state.beam.now, address);
        }
    }

    /// The CPU samples the chip's IRQ line. Only an instruction's last sample counts, so the chip is not asked yet.
    #[inline(always)]
    pub(super) fn start_chip_sample(&mut self) {
        self.chip_sample = (self.chip.may_irq && !self.irq_masked).then_some(self.state.beam.now);
    }

    /// Asks the chip about the last sample, before it is run any further or the answer is needed.
    #[inline(always)]
    pub(super) fn finish_chip_sample(&mut self) {
        if self.chip_sample.take().is_some_and(|time| self.chip_irq_at(time)) {
            self.state.interrupts.sampled_cartridge_irq();
        }
    }

    #[inline(never)]
    pub(super) fn chip_irq_at(&mut self, time: u64) -> bool {
        let asserted = self.cartridge.irq_at(time, self.state.beam.now);
        self.heed_chip();
        asserted
    }

    /// Whether the chip's IRQ line is asserted now.
    #[inline(always)]
    pub(super) fn chip_irq(&mut self) -> bool {
        self.chip.may_irq && {
            self.finish_chip_sample();
            self.chip_irq_at(self.state.beam.now)
        }
    }
}
