//! The registers at $2000 to $5FFF.

use supercycle_plain::Register;

use super::{System, SystemState, WORK_RAM_SIZE};
use crate::Observer;

/// $4210 bits 0 to 3.
const CPU_VERSION: u8 = 2;

/// $4212 bit 6 is clear from the first of these clocks until the second.
const HBLANK_END: u16 = 4;
const HBLANK_START: u16 = 1098;

/// The B-bus address of the work RAM port.
pub const WORK_RAM_PORT: u8 = 0x80;

impl SystemState {
    /// $4212 at a time in this line, and when it next changes. The automatic read must have no step due.
    #[inline]
    pub(super) fn status_at(&self, time: u64) -> (u8, u64) {
        let (hblank, changes_at) = match (time - self.beam.line_start) as u16 {
            ..HBLANK_END => (true, HBLANK_END),
            HBLANK_END..HBLANK_START => (false, HBLANK_START),
            _ => (true, self.beam.line_length + HBLANK_END),
        };
        let flags = u8::from(self.beam.in_vblank()) << 7 | u8::from(hblank) << 6 | u8::from(self.ports.is_busy());
        (flags | self.open_bus & 0x3E, self.beam.time_of(changes_at).min(self.ports.stable_until()))
    }
}

impl System {
    pub(super) fn read_io(&mut self, address: u32, observer: &mut impl Observer) -> u8 {
        match address as u16 {
            0x2000..=0x2007 if self.cartridge.has_msu1() => self.read_msu1(address as u8, observer),
            0x2100..=0x21FF => self.read_b_bus(address as u8, observer),
            // These lie inside the 5A22, and do not drive the bus outside it.
            register @ 0x4000..=0x43FF => self.read_internal(register),
            _ => {
                self.state.open_bus = self.read_cartridge(address);
                self.state.open_bus
            }
        }
    }

    pub(super) fn read_b_bus(&mut self, address: u8, observer: &mut impl Observer) -> u8 {
        self.latch_for_gun();
        let state = &self.state;
        let latch_pin = state.ports.pins() & 0x80 != 0;
        self.state.open_bus = match address {
            0x00..=0x3F => {
                self.watch.disturb();
                if address == 0x37 && latch_pin {
                    self.ppu.latch_counters(state.beam.dot(), state.beam.line);
                }
                self.ppu.read(state.beam.position(), address, state.open_bus, latch_pin, observer)
            }
            0x40..=0x7F => {
                let value = self.apu.read_port(state.beam.now, address & 3, observer);
                self.watch.read_apu_port(address & 3, value);
                value
            }
            WORK_RAM_PORT => {
                self.watch.disturb();
                let offset = self.next_work_ram_offset();
                self.work_ram[offset]
            }
            _ => state.open_bus,
        };
        self.state.open_bus
    }

    /// A gun latches the PPU's counters as the beam passes. Nothing can tell until they are next used.
    #[inline]
    pub(super) fn latch_for_gun(&mut self) {
        let SystemState { beam, ports, .. } = &mut self.state;
        if let Some((dot, line)) = ports.take_sighting(beam.dot(), beam.line) {
            self.ppu.latch_counters(dot, line);
        }
    }

    fn next_work_ram_offset(&mut self) -> usize {
        let offset = self.state.work_ram_address as usize % WORK_RAM_SIZE;
        self.state.work_ram_address = ((offset + 1) % WORK_RAM_SIZE) as u32;
        offset
    }

    fn read_internal(&mut self, register: u16) -> u8 {
        let (state, watch) = (&mut self.state, &mut self.watch);
        let (now, open) = (state.beam.now, state.open_bus);
        match register {
            0x4016 | 0x4017 => {
                watch.disturb();
                let data = state.ports.read_serial(now, usize::from(register & 1));
                data | if register == 0x4016 { open & 0xFC } else { open & 0xE0 | 0x1C }
            }
            0x4210 | 0x4211 => {
                let (flag, rest) = match register {
                    0x4210 => (state.interrupts.take_nmi_flag(&state.beam), open & 0x70 | CPU_VERSION),
                    _ => (state.interrupts.take_irq_flag(), open & 0x7F),
                };
                if flag {
                    watch.disturb();
                }
                u8::from(flag) << 7 | rest
            }
            0x4212 => {
                state.ports.run_to(now);
                let (value, stable_until) = state.status_at(now);
                watch.read_until(stable_until);
                value
            }
            0x4213 => state.ports.pins(),
            0x4214..=0x4217 => {
                if state.math.busy() {
                    watch.disturb();
                }
                state.math.read(register - 0x4214)
            }
            0x4218..=0x421F => {
                let value = state.ports.read_result(now, usize::from(register & 7));
                watch.read_until(state.ports.stable_until());
                value
            }
            0x4300..=0x437F => state.dma.channels[usize::from(register >> 4 & 7)].read(register & 15).unwrap_or(open),
            _ => open,
        }
    }

    pub(super) fn write_io(&mut self, address: u32, value: u8, observer: &mut impl Observer) {
        let state = &mut self.state;
        let stale = state.open_bus;
        match address as u16 {
            0x2100..=0x21FF => self.write_b_bus(address as u8, value, stale, observer),
            0x4016 => state.ports.write_strobe(state.beam.now, value & 1 != 0),
            0x4200 => {
                state.ports.enable_auto_read(state.beam.now, value & 1 != 0);
                state.interrupts.write_enables(value);
                self.reschedule();
            }
            0x4201 => {
                self.latch_for_gun();
                let state = &mut self.state;
                if state.ports.pins() & !value & 0x80 != 0 {
                    self.ppu.latch_counters(state.beam.dot(), state.beam.line);
                }
                state.ports.write_pins(state.beam.now, value);
            }
            register @ 0x4202..=0x4206 => state.math.write(register, value, self.math_was_busy),
            register @ 0x4207..=0x420A => {
                state.interrupts.write_target(&state.beam, register - 0x4207, value);
                self.reschedule();
            }
            0x420B => state.dma.running |= value,
            0x420C => {
                state.dma.hdma_enabled = value;
                self.reschedule();
            }
            0x420D => self.set_fast_rom(value & 1 != 0),
            register @ 0x4300..=0x437F => {
                state.dma.channels[usize::from(register >> 4 & 7)].write(register & 15, value);
                self.cartridge.note_dma_register(register, value);
            }
            0x2000..=0x2007 if self.cartridge.has_msu1() => self.write_msu1(address as u8, value, observer),
            _ => self.write_cartridge(address, value),
        }
    }

    /// `stale` is the byte that the data bus held before this cycle.
    #[inline]
    pub(super) fn write_b_bus(&mut self, address: u8, value: u8, stale: u8, observer: &mut impl Observer) {
        // Overscan moves the start of vblank.
        if address == 0x33 {
            self.horizon = 0;
        }
        let state = &mut self.state;
        match address {
            0x00 => self.ppu.write_display(state.beam.position(), value, stale, observer),
            0x01..=0x33 => self.ppu.write(state.beam.position(), address, value, observer),
            0x40..=0x7F => self.apu.write_port(state.beam.now, address & 3, value, observer),
            WORK_RAM_PORT => {
                let offset = self.next_work_ram_offset();
                self.work_ram[offset] = value;
            }
            0x81..=0x83 => {
                state.work_ram_address.set_byte(address - 0x81, value);
                state.work_ram_address %= WORK_RAM_SIZE as u32;
            }
            _ => {}
        }
    }
}
