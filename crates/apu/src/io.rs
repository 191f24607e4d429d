//! The SPC700's view of memory: RAM, the boot ROM and the registers at $F0-$FF.

use crate::boot::{BOOT_ADDRESS, BOOT_ROM};
use crate::clock::CYCLE;
use crate::dsp::Memory;
use crate::idle::{POLLED_ENDX, POLLED_PORTS};
use crate::state::NORMAL_TEST;
use crate::{Apu, Observer};

const TEST: u16 = 0xF0;
const RAM_WRITABLE: u8 = 0x02;
const RAM_DISABLED: u8 = 0x04;

/// What disabled RAM reads as (blargg's test_ram_disable).
const FLOATING_RAM: u8 = 0x5A;

/// For each setting of the wait states, the ticks that a cycle takes and how many of those the timers miss.
static CYCLE_LENGTHS: [(u64, u64); 4] = [(2, 0), (4, 0), (10, 2), (20, 4)];

/// What a write asks of the code that runs the SPC700.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Plain,
    ChangedOutput,
    /// TEST takes a write only while the P flag is clear, which the caller knows. See [`Apu::write_test`].
    Test,
}

pub fn is_port(address: u16) -> bool {
    address & !3 == 0xF4
}

impl Apu {
    /// A cycle's row of [`CYCLE_LENGTHS`]. `None` is a cycle off the bus.
    #[inline]
    pub(crate) fn cycle_length(&self, address: Option<u16>) -> (u64, u64) {
        let smp = &self.state.smp;
        let on_chip = address.is_none_or(|address| address & !15 == TEST || address >= BOOT_ADDRESS && smp.boot_rom);
        CYCLE_LENGTHS[usize::from(smp.test >> if on_chip { 6 } else { 4 } & 3)]
    }

    /// The third on-chip speed hangs the processor until a reset (blargg's speed_2_freezes2).
    pub(crate) fn test_locks_up(&self) -> bool {
        self.state.smp.test >> 6 == 2
    }

    /// Whether cycles are all alike and RAM works.
    pub(crate) fn test_is_harmless(&self) -> bool {
        (self.state.smp.test ^ NORMAL_TEST) & 0xF6 == 0
    }

    /// A read that samples the bus at `clock`.
    #[inline(always)]
    pub(crate) fn read(&mut self, clock: u64, address: u16, observer: &mut impl Observer) -> u8 {
        if address & !15 == TEST {
            return self.read_register(clock, address, observer);
        }
        if address >= BOOT_ADDRESS && self.state.smp.boot_rom {
            return BOOT_ROM[usize::from(address - BOOT_ADDRESS)];
        }
        if self.sharing.is_echo(address) {
            self.sync_dsp(clock, observer);
            self.echo_loads += i64::from(self.is_in_echo_delay(address));
        }
        if self.state.smp.test & RAM_DISABLED != 0 { FLOATING_RAM } else { self.state.ram[usize::from(address)] }
    }

    #[inline(always)]
    fn read_register(&mut self, clock: u64, address: u16, observer: &mut impl Observer) -> u8 {
        let index = usize::from(address & 15);
        let smp = &mut self.state.smp;
        match address {
            0xF2 => smp.dsp_address,
            0xF3 => self.read_dsp(clock, observer),
            0xF4..=0xF7 => {
                self.poll_ports(clock);
                self.state.smp.input[index - 4]
            }
            0xF8 | 0xF9 => smp.spare[index - 8],
            0xFD..=0xFF => {
                let output = std::mem::take(&mut smp.timers.at(index - 13, clock).output);
                self.idle.polled |= 1 << (index - 13);
                self.idle.disturbed |= output != 0;
                output
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn poll_ports(&mut self, clock: u64) {
        self.idle.polled |= POLLED_PORTS;
        self.idle.disturbed |= self.inbox.deliver(clock, &mut self.state.smp.input);
    }

    /// A write in the cycle that ends at `clock`. It reaches RAM even under the registers and the boot ROM.
    #[inline(always)]
    pub(crate) fn write(&mut self, clock: u64, address: u16, value: u8, observer: &mut impl Observer) -> Written {
        if self.sharing.is_echo(address) {
            self.sync_dsp(clock, observer);
            self.echo_loads -= i64::from(self.is_in_echo_delay(address));
        }
        if self.state.smp.test & (RAM_WRITABLE | RAM_DISABLED) == RAM_WRITABLE {
            self.sharing.write(&mut self.state.ram, clock / CYCLE, address, value);
        }
        let index = usize::from(address & 15);
        let smp = &mut self.state.smp;
        let register = match address {
            TEST => return Written::Test,
            0xF4..=0xF7 => &mut smp.output[index - 4],
            0xF8 | 0xF9 => &mut smp.spare[index - 8],
            0xFA..=0xFC => &mut smp.timers.at(index - 10, clock).divider,
            _ => {
                match address {
                    0xF1 => self.write_control(clock, value),
                    0xF2 => smp.dsp_address = value,
                    0xF3 => self.write_dsp(clock, value, observer),
                    _ => {}
                }
                return Written::Plain;
            }
        };
        let changed = std::mem::replace(register, value) != value;
        self.idle.disturbed |= changed;
        if changed && is_port(address) { Written::ChangedOutput } else { Written::Plain }
    }

    /// Bit 0 stops the timers and bit 3 starts them. Bits 4-5 and 6-7 are the wait states off and on the chip.
    pub(crate) fn write_test(&mut self, clock: u64, value: u8) {
        let smp = &mut self.state.smp;
        if !smp.cpu.uses_page_one() {
            smp.test = value;
            smp.timers.set_running(value & 9 == 8, clock);
            self.idle.disturbed = true;
        }
    }

    fn write_control(&mut self, clock: u64, value: u8) {
        if value & 0x30 != 0 {
            self.poll_ports(clock);
        }
        let smp = &mut self.state.smp;
        for (pair, bit) in smp.input.chunks_exact_mut(2).zip([0x10, 0x20]) {
            if value & bit != 0 {
                self.idle.disturbed |= pair != [0, 0];
                pair.fill(0);
            }
        }
        for index in 0..3 {
            let enabled = value >> index & 1 != 0;
            if enabled != smp.timers.units[index].enabled {
                let timer = smp.timers.at(index, clock);
                if enabled {
                    (timer.count, timer.output) = (0, 0);
                }
                timer.enabled = enabled;
                self.idle.disturbed = true;
            }
        }
        if smp.boot_rom != (value >= 0x80) {
            smp.boot_rom = value >= 0x80;
            self.sharing.set_boot_rom(smp.boot_rom);
            self.idle.disturbed = true;
        }
    }

    #[inline(never)]
    fn read_dsp(&mut self, clock: u64, observer: &mut impl Observer) -> u8 {
        let address = self.state.smp.dsp_address & 0x7F;
        if crate::dsp::is_status(address) {
            self.sync_dsp_register(clock, address, false, observer);
        }
        self.state.dsp.read(address)
    }

    /// Addresses from $80 are read-only mirrors.
    #[inline(never)]
    fn write_dsp(&mut self, clock: u64, value: u8, observer: &mut impl Observer) {
        let address = self.state.smp.dsp_address;
        if address < 0x80 && self.state.dsp.write_matters(address, value) {
            self.sync_dsp_register(clock, address, true, observer);
            self.state.dsp.write(address, value);
            if crate::dsp::moves_echo_window(address) {
                self.update_layout();
            }
        }
    }

    /// Brings up to `clock` as much of the DSP as an access to a register concerns.
    fn sync_dsp_register(&mut self, clock: u64, address: u8, writes: bool, observer: &mut impl Observer) {
        let mut memory = Memory { ram: &mut self.state.ram, sharing: &mut self.sharing, echo_ram: &mut self.echo_ram };
        let before = self.dsp.leads;
        if !self.dsp.run_concerned(&mut self.state.dsp, &mut memory, address, writes, clock / CYCLE) {
            self.sync_dsp(clock, observer);
        }
        // If no voice had to run, ENDX is as it was, and a write finds it clear.
        self.idle.disturbed |= self.dsp.leads != before;
        self.idle.polled |= POLLED_ENDX;
    }

    #[inline(never)]
    pub(crate) fn sync_dsp(&mut self, clock: u64, observer: &mut impl Observer) {
        if self.state.dsp.time() < clock / CYCLE {
            let mut memory =
                Memory { ram: &mut self.state.ram, sharing: &mut self.sharing, echo_ram: &mut self.echo_ram };
            self.dsp.run(&mut self.state.dsp, &mut memory, clock / CYCLE, observer);
            self.update_layout();
        }
        self.sharing.clear_log();
        self.idle.disturbed = true;
    }

    pub(crate) fn update_layout(&mut self) {
        let window = if self.echo_ram.is_some() { Default::default() } else { self.state.dsp.echo_window() };
        self.sharing.set_layout(window, self.state.smp.boot_rom);
    }
}
