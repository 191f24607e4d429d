//! DMA and HDMA on the bus. The rules are in ref-docs/cpu-timing.md.

use supercycle_wdc65816::long;

use super::io::WORK_RAM_PORT;
use super::memory::{PAGE_SIZE, is_io, work_ram_offset};
use super::{System, WORK_RAM_SIZE};
use crate::dma::{Dma, HdmaWork};
use crate::{Accessor, Observer};

/// Master clocks in a DMA cycle. Its read comes halfway, and its write at the end.
const CYCLE: u64 = 8;

/// In HDMA's first cycle the SA-1 finds the ROM taken (ref-docs/sa1.md). The real address is not known.
const HDMA_SET_UP_ADDRESS: u32 = 0xFF_FFFF;

/// A shorter run of bytes is not worth moving as a block.
const MIN_BLOCK: usize = 8;
/// The most bytes in a block that goes through a buffer.
const BLOCK: usize = 512;

/// A DMA's A-bus address reaches neither the B bus nor the 5A22's own registers.
fn reachable(address: u32) -> bool {
    !matches!(address & 0x40_FFFF, 0x2100..=0x21FF | 0x4000..=0x421F | 0x4300..=0x437F)
}

fn each_channel(mut mask: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize & 7);
        mask &= mask.wrapping_sub(1);
        index
    })
}

impl System {
    /// As a CPU cycle of `clocks` is about to start: runs the transfers that have waited a cycle, and holds the CPU
    /// until its pause has lasted a whole number of such cycles. Returns whether it was paused.
    #[inline(never)]
    pub(super) fn arbitrate(&mut self, clocks: u8, observer: &mut impl Observer) -> bool {
        if self.state.dma.granted {
            self.run_transfers(false, observer);
        }
        let paused_for = self.state.dma.paused_for.take();
        if let Some(paused_for) = paused_for {
            self.advance((clocks - paused_for % clocks).into(), observer);
        }
        self.state.dma.granted = self.state.dma.requests_bus();
        paused_for.is_some()
    }

    /// Runs the transfers that have been granted the bus. If `stoppable`, the end of the frame interrupts a DMA,
    /// which then keeps the bus until the next call.
    pub(super) fn run_transfers<O: Observer>(&mut self, stoppable: bool, observer: &mut O) {
        self.watch.disturb();
        let dma = &mut self.state.dma;
        if dma.hdma_active() == 0 {
            dma.hdma_request = None;
        }
        if dma.paused_for.is_none() && dma.requests_bus() {
            dma.paused_for = Some(0);
            self.dma_wait(CYCLE - self.state.beam.now % CYCLE, observer);
            if self.state.dma.running != 0 {
                self.dma_wait(CYCLE, observer);
            }
        }
        loop {
            if let Some(work) = self.state.dma.hdma_request.take() {
                self.run_hdma(work, observer);
            }
            if self.state.dma.running == 0 {
                break;
            }
            if stoppable && self.frame_done {
                return;
            }
            if self.lockstep {
                self.sync_chips(observer);
            }
            self.continue_dma(observer);
        }
        self.state.dma.granted = false;
    }

    #[inline(always)]
    fn dma_wait(&mut self, clocks: u64, observer: &mut impl Observer) {
        self.count_pause(clocks);
        self.advance(clocks, observer);
    }

    #[inline(always)]
    fn count_pause(&mut self, clocks: u64) {
        let total = u64::from(self.state.dma.paused_for.unwrap_or(0)) + clocks;
        self.state.dma.paused_for = Some((total % u64::from(Dma::CYCLE_MULTIPLE)) as u8);
    }

    /// The first half of a DMA cycle that reads the A bus.
    #[inline(always)]
    fn dma_read<O: Observer>(&mut self, address: u32, observer: &mut O) -> u8 {
        self.advance(CYCLE / 2, observer);
        if !reachable(address) {
            return self.state.open_bus;
        }
        self.note_access(address);
        self.observed_read(Accessor::Dma, address, observer, Self::read)
    }

    /// Moves one byte. Work RAM cannot serve both buses at once: as a source it then gives nothing, and as a target it
    /// takes $FF.
    #[inline(always)]
    fn move_byte<O: Observer>(&mut self, a_address: u32, b_address: u8, writes_a_bus: bool, observer: &mut O) {
        self.count_pause(CYCLE);
        let conflict = b_address == WORK_RAM_PORT && work_ram_offset(a_address).is_some();
        let b_long = 0x2100 | u32::from(b_address);
        if writes_a_bus {
            self.advance(CYCLE / 2, observer);
            let read = |system: &mut Self, _, observer: &mut O| system.read_b_bus(b_address, observer);
            let value = if conflict { 0xFF } else { self.observed_read(Accessor::Dma, b_long, observer, read) };
            self.note_access(a_address);
            self.advance(CYCLE / 2, observer);
            if reachable(a_address) {
                self.observe_write(Accessor::Dma, a_address, value, observer);
                self.write(a_address, value, observer);
            }
        } else {
            let stale = self.state.open_bus;
            let value = self.dma_read(a_address, observer);
            self.advance(CYCLE / 2, observer);
            if !conflict {
                self.observe_write(Accessor::Dma, b_long, value, observer);
                self.write_b_bus(b_address, value, stale, observer);
            }
        }
    }

    /// Takes the lowest running channel a step on: its set-up, a byte, or a block of bytes.
    fn continue_dma<O: Observer>(&mut self, observer: &mut O) {
        let index = self.state.dma.running.trailing_zeros() as usize & 7;
        let Some(phase) = self.state.dma.phase.map(usize::from) else {
            self.state.dma.phase = Some(0);
            return self.dma_wait(CYCLE, observer);
        };
        let channel = self.state.dma.channels[index];
        let mut moved = if O::WATCHES_CPU || self.lockstep { 0 } else { self.move_block(index, phase, observer) };
        if moved == 0 {
            self.move_byte(
                long(channel.bank, channel.address),
                channel.b_address(phase),
                channel.writes_a_bus(),
                observer,
            );
            moved = 1;
        }
        let dma = &mut self.state.dma;
        let channel = &mut dma.channels[index];
        channel.address = channel.address.wrapping_add_signed(channel.stride().wrapping_mul(moved as i16));
        channel.count = channel.count.wrapping_sub(moved as u16);
        dma.phase = Some(((phase + moved) % 4) as u8);
        if channel.count == 0 {
            dma.stop(1 << index);
        }
    }

    /// Moves many bytes at once, where nothing can tell when each one landed. Returns how many.
    fn move_block(&mut self, index: usize, phase: usize, observer: &mut impl Observer) -> usize {
        let channel = self.state.dma.channels[index];
        let (address, left) = (long(channel.bank, channel.address), usize::from(channel.count.wrapping_sub(1)) + 1);
        let targets: [u8; 4] = std::array::from_fn(|byte| channel.b_address(phase + byte));
        let to_work_ram = targets == [WORK_RAM_PORT; 4] && work_ram_offset(address).is_none();
        let to_ppu = targets.iter().all(|&target| target <= 0x33);
        if left < MIN_BLOCK || channel.writes_a_bus() || channel.stride() < 0 || !(to_work_ram || to_ppu) {
            return 0;
        }
        // A chip that watches the bus is told the real time of each byte, so no refresh may come between.
        let now = self.state.beam.now;
        let clocks =
            if self.chip.watches_bus { self.next_event - now - 1 } else { self.clocks_before(self.quiet_until()) };
        let room = if to_work_ram { BLOCK.min(WORK_RAM_SIZE - self.state.work_ram_address as usize) } else { left };
        let most = left.min(room).min((clocks / CYCLE) as usize);
        if most < MIN_BLOCK {
            return 0;
        }
        let (at, mut buffer, mut unpacked) = (self.state.beam.position(), [0; BLOCK], 0);
        let may_unpack = self.chip.contests_rom && channel.stride() == 0 && self.cheats.is_empty();
        // What has been unpacked cannot be put back, so the PPU is asked first.
        if may_unpack && (to_work_ram || self.ppu.write_block(at, targets, &[], observer)) {
            unpacked = self.cartridge.unpack(address, &mut buffer[..most.min(BLOCK)]);
            self.heed_chip();
        }
        let rom = self.cartridge.rom().bytes();
        let on_cartridge = work_ram_offset(address).is_none() && !is_io(address) && self.cheats.is_empty();
        let cartridge_ram = || self.cartridge.plain_ram(address, PAGE_SIZE - address % PAGE_SIZE);
        let source = Self::plain_memory(&self.pages, rom, &self.work_ram, address);
        let data = match source.or_else(|| on_cartridge.then(cartridge_ram)?) {
            _ if unpacked > 0 => &buffer[..unpacked],
            None => return 0,
            Some(source) if channel.stride() == 0 => {
                buffer.fill(source[0]);
                &buffer[..most.min(BLOCK)]
            }
            Some(source) => &source[..most.min(source.len())],
        };
        let (count, last) = (data.len(), data[data.len() - 1]);
        if to_work_ram {
            // The source is never work RAM, though the borrow of it says that it may be.
            let (mut copy, start) = ([0; BLOCK], self.state.work_ram_address as usize);
            copy[..count].copy_from_slice(data);
            self.work_ram[start..][..count].copy_from_slice(&copy[..count]);
            self.state.work_ram_address = ((start + count) % WORK_RAM_SIZE) as u32;
        } else if !self.ppu.write_block(at, targets, data, observer) {
            return 0;
        }
        self.state.open_bus = last;
        if self.chip.watches_bus {
            self.cartridge.note_access(now + CYCLE / 2, address);
            self.cartridge.repeat_accesses(now + CYCLE, CYCLE, now + count as u64 * CYCLE);
        }
        self.dma_wait(count as u64 * CYCLE, observer);
        count
    }

    /// HDMA takes its channels from any DMA. On a line, all of them transfer before any reads its table.
    fn run_hdma(&mut self, work: HdmaWork, observer: &mut impl Observer) {
        let active = self.state.dma.hdma_active();
        self.state.dma.stop(active);
        self.dma_wait(CYCLE / 2, observer);
        self.note_access(HDMA_SET_UP_ADDRESS);
        self.dma_wait(CYCLE / 2, observer);
        if work == HdmaWork::Start {
            self.state.dma.hdma_transfers = 0xFF;
        } else {
            for index in each_channel(active & self.state.dma.hdma_transfers) {
                self.move_hdma_unit(index, observer);
            }
        }
        for index in each_channel(active) {
            let dma = &mut self.state.dma;
            let channel = &mut dma.channels[index];
            if work == HdmaWork::Start {
                (channel.table, channel.lines) = (channel.address, 0);
            } else {
                channel.lines = channel.lines.wrapping_sub(1);
                dma.hdma_transfers = dma.hdma_transfers & !(1 << index) | channel.lines >> 7 << index;
            }
            self.read_hdma_entry(index, observer);
        }
        self.schedule();
    }

    fn move_hdma_unit(&mut self, index: usize, observer: &mut impl Observer) {
        let channel = self.state.dma.channels[index];
        let (bank, start) =
            if channel.indirect() { (channel.indirect_bank, channel.count) } else { (channel.bank, channel.table) };
        let length = channel.hdma_unit();
        for byte in 0..length {
            let address = long(bank, start.wrapping_add(byte as u16));
            self.move_byte(address, channel.b_address(byte), channel.writes_a_bus(), observer);
        }
        let channel = &mut self.state.dma.channels[index];
        *(if channel.indirect() { &mut channel.count } else { &mut channel.table }) = start.wrapping_add(length as u16);
    }

    /// Reads the byte at a channel's place in its table, and if `consume` moves past it.
    #[inline(always)]
    fn read_table(&mut self, index: usize, consume: bool, observer: &mut impl Observer) -> u8 {
        let channel = &mut self.state.dma.channels[index];
        let address = long(channel.bank, channel.table);
        channel.table = channel.table.wrapping_add(consume.into());
        self.count_pause(CYCLE);
        let value = self.dma_read(address, observer);
        self.advance(CYCLE / 2, observer);
        value
    }

    /// The next line count is read on every line, but taken only when the last has run out.
    fn read_hdma_entry(&mut self, index: usize, observer: &mut impl Observer) {
        let run_out = self.state.dma.channels[index].lines & 0x7F == 0;
        let lines = self.read_table(index, run_out, observer);
        if !run_out {
            return;
        }
        let dma = &mut self.state.dma;
        dma.channels[index].lines = lines;
        dma.hdma_transfers |= 1 << index;
        dma.hdma_ended |= u8::from(lines == 0) << index;
        if dma.channels[index].indirect() {
            // When the last active channel ends, it reads only one byte of its address, as the high one.
            let ends_last = dma.hdma_active() >> index == 0;
            let low = if ends_last { 0 } else { self.read_table(index, true, observer) };
            self.state.dma.channels[index].count = u16::from_le_bytes([low, self.read_table(index, true, observer)]);
        }
    }
}
