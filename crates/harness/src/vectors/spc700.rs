//! The SPC700 under test vectors.

use serde::{Deserialize, Serialize};
use supercycle::apu::spc700;
use supercycle_plain::Rng;

use super::{Processor, Recorder, edgy_byte, edgy_word};

/// The cycles of SLEEP and STOP that upstream's cases hold.
const HALT_CYCLES: usize = 7;

/// The SPC700's registers in a case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spc700 {
    pc: u16,
    a: u8,
    x: u8,
    y: u8,
    sp: u8,
    psw: u8,
}

impl spc700::Bus for Recorder {
    fn read(&mut self, address: u16) -> u8 {
        let value = *self.byte(address.into());
        self.cycles.push((Some(address.into()), Some(value), "read".into()));
        value
    }

    fn write(&mut self, address: u16, value: u8) {
        *self.byte(address.into()) = value;
        self.cycles.push((Some(address.into()), Some(value), "write".into()));
    }

    fn idle(&mut self) {
        self.cycles.push((None, None, "wait".into()));
    }
}

impl Processor for Spc700 {
    const MODES: &[&str] = &[""];

    fn invent(rng: &mut Rng, _: &str, _: u32) -> Self {
        let [a, x, y, sp] = std::array::from_fn(|_| edgy_byte(rng));
        Self { pc: edgy_word(rng), a, x, y, sp, psw: rng.byte() }
    }

    fn program_address(&self) -> u32 {
        self.pc.into()
    }

    fn run(self, bus: &mut Recorder, cycles: Option<usize>) -> Self {
        let mut cpu = spc700::Spc700::new(self.pc);
        (cpu.a, cpu.x, cpu.y, cpu.sp) = (self.a, self.x, self.y, self.sp);
        cpu.set_psw(self.psw);
        cpu.step(bus);
        while cpu.halted && bus.cycles.len() < cycles.unwrap_or(HALT_CYCLES) {
            cpu.step(bus);
        }
        Self { pc: cpu.pc, a: cpu.a, x: cpu.x, y: cpu.y, sp: cpu.sp, psw: cpu.psw() }
    }
}
