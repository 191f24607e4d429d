//! The registers at $2200 to $23FF, and the messages and interrupts between the two CPUs.

use serde::{Deserialize, Serialize};
use supercycle_wdc65816::Interrupt;

use super::Sa1;
use super::memory::Side;
use crate::chips::Memories;

/// Bits of $2200.
const RESET: u8 = 0x20;
const WAIT: u8 = 0x40;

/// The SA-1's interrupt sources, as bits of $220A, $220B and $2301.
const NMI: u8 = 0x10;
pub const DMA_IRQ: u8 = 0x20;
pub const TIMER_IRQ: u8 = 0x40;

/// The IRQ from the other CPU, in both CPUs' registers.
const MESSAGE_IRQ: u8 = 0x80;

/// The console's other source, as a bit of $2201, $2202 and $2300.
pub const CONVERSION_IRQ: u8 = 0x20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// $2200.
    to_sa1: u8,
    /// $2209.
    to_console: u8,
    sa1_flags: u8,
    sa1_enabled: u8,
    /// The NMI is an edge, which has yet to be taken.
    nmi_pending: bool,
    console_flags: u8,
    console_enabled: u8,
    console_irq_since: Option<u64>,
    /// $2203 to $2208: the SA-1's reset, NMI and IRQ vectors.
    sa1_vectors: [u8; 6],
    /// $220C to $220F: the console's NMI and IRQ vectors.
    console_vectors: [u8; 4],
}

impl Link {
    pub fn new() -> Self {
        Self { to_sa1: RESET, ..Self::default() }
    }

    #[inline(always)]
    pub fn holds_processor(&self) -> bool {
        self.to_sa1 & (RESET | WAIT) != 0
    }

    #[inline(always)]
    fn sa1_irq(&self) -> bool {
        self.sa1_flags & self.sa1_enabled & !NMI != 0
    }

    #[inline(always)]
    pub fn wakes_sa1(&self) -> bool {
        self.nmi_pending || self.sa1_irq()
    }

    #[inline(always)]
    pub fn interrupts_sa1(&self, irq_masked: bool) -> bool {
        self.nmi_pending || self.sa1_irq() && !irq_masked
    }

    #[inline(always)]
    pub fn take_sa1_interrupt(&mut self, irq_masked: bool) -> Option<Interrupt> {
        if self.nmi_pending {
            self.nmi_pending = false;
            return Some(Interrupt::Nmi);
        }
        (self.sa1_irq() && !irq_masked).then_some(Interrupt::Irq)
    }

    fn set_sa1_lines(&mut self, flags: u8, enabled: u8) {
        self.nmi_pending |= flags & enabled & !(self.sa1_flags & self.sa1_enabled) & NMI != 0;
        (self.sa1_flags, self.sa1_enabled) = (flags & 0xF0, enabled & 0xF0);
    }

    pub fn raise_for_sa1(&mut self, sources: u8) {
        self.set_sa1_lines(self.sa1_flags | sources, self.sa1_enabled);
    }

    fn set_console_lines(&mut self, time: u64, flags: u8, enabled: u8) {
        let sources = MESSAGE_IRQ | CONVERSION_IRQ;
        (self.console_flags, self.console_enabled) = (flags & sources, enabled & sources);
        self.console_irq_since = self.console_irq_since.or(Some(time)).filter(|_| flags & enabled & sources != 0);
    }

    pub fn raise_for_console(&mut self, time: u64, sources: u8) {
        self.set_console_lines(time, self.console_flags | sources, self.console_enabled);
    }

    #[inline(always)]
    pub fn console_irq_since(&self) -> Option<u64> {
        self.console_irq_since
    }

    pub fn console_takes_irqs(&self) -> bool {
        self.console_enabled != 0
    }

    /// $2300.
    pub fn console_status(&self) -> u8 {
        self.to_console & 0x5F | self.console_flags
    }

    pub fn console_vector(&self, address: u32) -> Option<u8> {
        let first = match address & !1 {
            0xFFEA if self.to_console & 0x10 != 0 => 0,
            0xFFEE if self.to_console & 0x40 != 0 => 2,
            _ => return None,
        };
        Some(self.console_vectors[first + address as usize % 2])
    }

    pub fn sa1_vector(&self, address: u32) -> Option<u8> {
        let first = match address & !1 {
            0xFFFC => 0,
            0xFFEA | 0xFFFA => 2,
            0xFFEE | 0xFFFE => 4,
            _ => return None,
        };
        Some(self.sa1_vectors[first + address as usize % 2])
    }
}

impl Sa1 {
    /// A read by the SA-1.
    pub(super) fn read_register(&mut self, memories: &Memories<'_>, time: u64, register: u16) -> Option<u8> {
        Some(match register {
            0x2301 => self.link.to_sa1 & 0x0F | self.link.sa1_flags,
            0x2302..=0x2305 => self.timer.read(time, register - 0x2302, self.region),
            0x2306..=0x230B => self.arithmetic.read(register - 0x2306),
            0x230C | 0x230D => self.bit_reader.read(&self.map, memories, register == 0x230D),
            _ => return None,
        })
    }

    pub(super) fn write_register(
        &mut self,
        memories: &mut Memories<'_>,
        time: u64,
        register: u16,
        value: u8,
        side: Side,
    ) {
        let (link, map) = (&mut self.link, &mut self.map);
        match (side, register) {
            (Side::Console, 0x2200) => {
                if link.to_sa1 & !value & RESET != 0 {
                    self.processor.reset();
                    map.iram_writable[Side::Sa1 as usize] = 0;
                }
                link.to_sa1 = value;
                link.raise_for_sa1(value & (MESSAGE_IRQ | NMI));
            }
            (Side::Console, 0x2201) => link.set_console_lines(time, link.console_flags, value),
            (Side::Console, 0x2202) => link.set_console_lines(time, link.console_flags & !value, link.console_enabled),
            (Side::Console, 0x2203..=0x2208) => link.sa1_vectors[usize::from(register - 0x2203)] = value,
            (Side::Sa1, 0x2209) => {
                link.to_console = value;
                link.raise_for_console(time, value & MESSAGE_IRQ);
            }
            (Side::Sa1, 0x220A) => link.set_sa1_lines(link.sa1_flags, value),
            (Side::Sa1, 0x220B) => link.set_sa1_lines(link.sa1_flags & !value, link.sa1_enabled),
            (Side::Sa1, 0x220C..=0x220F) => link.console_vectors[usize::from(register - 0x220C)] = value,
            (Side::Sa1, 0x2210..=0x2215) => self.timer.write(time, register - 0x2210, value, self.region),
            (Side::Console, 0x2220..=0x2223) => map.rom_blocks[usize::from(register - 0x2220)] = value,
            (Side::Console, 0x2224) | (Side::Sa1, 0x2225) => map.windows[side as usize] = value,
            (Side::Console, 0x2226) | (Side::Sa1, 0x2227) => map.bw_ram_writable[side as usize] = value >= 0x80,
            (Side::Console, 0x2228) => map.protected_size = value,
            (Side::Console, 0x2229) | (Side::Sa1, 0x222A) => map.iram_writable[side as usize] = value,
            (Side::Sa1, 0x2230 | 0x2238 | 0x2239) | (_, 0x2231..=0x2237) => self.write_dma(time, register, value),
            (Side::Sa1, 0x223F) => map.two_bit_pixels = value >= 0x80,
            (Side::Sa1, 0x2240..=0x224F) => self.write_pixel(memories, usize::from(register & 15), value),
            (Side::Sa1, 0x2250..=0x2254) => self.arithmetic.write(register - 0x2250, value),
            (Side::Sa1, 0x2258..=0x225B) => self.bit_reader.write(register - 0x2258, value),
            _ => {}
        }
    }
}
