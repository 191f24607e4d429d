//! The 65816 under test vectors.

use serde::{Deserialize, Serialize};
use supercycle::wdc65816::{Access, Bus, Cpu, Pins, Run};
use supercycle_plain::Rng;

use super::{Processor, Recorder, edgy_byte, edgy_word};

const BLOCK_MOVES: [u8; 2] = [0x44, 0x54];
/// The cycles that a block move spends on each byte.
const MOVE_CYCLES: usize = 7;

/// The 65816's registers in a case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wdc65816 {
    pc: u16,
    s: u16,
    p: u8,
    a: u16,
    x: u16,
    y: u16,
    dbr: u8,
    d: u16,
    pbr: u8,
    e: u8,
}

impl From<Cpu> for Wdc65816 {
    fn from(Cpu { a, x, y, s, d, pc, pbr, dbr, p, e, .. }: Cpu) -> Self {
        Self { pc, s, p: p.into(), a, x, y, dbr, d, pbr, e: e.into() }
    }
}

impl From<Wdc65816> for Cpu {
    fn from(Wdc65816 { pc, s, p, a, x, y, dbr, d, pbr, e }: Wdc65816) -> Self {
        let mut cpu = Self { a, x, y, s, d, pc, pbr, dbr, p: p.into(), e: e != 0, run: Run::Running };
        cpu.apply_modes();
        cpu
    }
}

impl Recorder {
    fn note(&mut self, address: u32, value: Option<u8>, pins: Pins, direction: char) {
        let data = matches!(pins.access, Access::Opcode | Access::Data | Access::Vector);
        let program = matches!(pins.access, Access::Opcode | Access::Operand);
        let high = [data, program, pins.access == Access::Vector, true, pins.e, pins.m, pins.x, pins.lock];
        let letters = ['d', 'p', 'v', direction, 'e', 'm', 'x', 'l'].into_iter().zip(high);
        self.cycles.push((
            Some(address),
            value,
            letters.map(|(letter, high)| if high { letter } else { '-' }).collect(),
        ));
    }
}

impl Bus for Recorder {
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        let value = *self.byte(address);
        self.note(address, Some(value), pins, 'r');
        value
    }

    fn write(&mut self, address: u32, value: u8, pins: Pins) {
        *self.byte(address) = value;
        self.note(address, Some(value), pins, 'w');
    }

    fn idle(&mut self, address: u32, pins: Pins) {
        self.note(address, None, pins, 'r');
    }
}

impl Processor for Wdc65816 {
    const MODES: &[&str] = &[" e", " n"];

    /// The cases of a mode go round the four register widths, then again with the direct page on a page boundary.
    fn invent(rng: &mut Rng, mode: &str, index: u32) -> Self {
        let [pc, s, a, x, y, d] = std::array::from_fn(|_| edgy_word(rng));
        let (p, d) = (rng.byte() & 0xCF | (index as u8 & 3) << 4, if index & 4 != 0 { d & 0xFF00 } else { d });
        Cpu::from(Self { pc, s, p, a, x, y, dbr: edgy_byte(rng), d, pbr: edgy_byte(rng), e: (mode == " e").into() })
            .into()
    }

    fn program_address(&self) -> u32 {
        Cpu::from(*self).program_address()
    }

    fn run(self, bus: &mut Recorder, cycles: Option<usize>) -> Self {
        let mut cpu = Cpu::from(self);
        let moves_block = BLOCK_MOVES.contains(bus.byte(cpu.program_address()));
        cpu.step(bus, None);
        if cpu.run != Run::Running {
            // This is how the format says "halted".
            bus.cycles.push((Some(0), None, "---r----".into()));
        }
        while let Some(cycles) = cycles.filter(|&cycles| moves_block && cpu.a != 0xFFFF && bus.cycles.len() < cycles) {
            if bus.cycles.len() + MOVE_CYCLES <= cycles {
                cpu.step(bus, None);
                continue;
            }
            // Upstream stops a long move after two fetches of its last byte, when only the program counter has moved.
            let (left, memory, mut last) = (cycles - bus.cycles.len(), bus.memory.clone(), cpu);
            last.step(bus, None);
            bus.cycles.truncate(cycles);
            bus.memory = memory;
            cpu.pc = cpu.pc.wrapping_add(left as u16);
        }
        cpu.into()
    }
}
