//! The 65816 alone, from any registers and memory.

use supercycle::wdc65816::{Bus, Cpu, Interrupt, Pins, disassemble};

pub use crate::input::noisy_seeds as seeds;
use crate::input::{Input, tiled};

struct Memory {
    bytes: Vec<u8>,
    cycles: u32,
}

impl Memory {
    fn cycle(&mut self, address: u32) -> &mut u8 {
        assert!(address < 1 << 24);
        self.cycles += 1;
        &mut self.bytes[(address ^ address >> 12) as usize % 0x1000]
    }
}

impl Bus for Memory {
    fn read(&mut self, address: u32, _: Pins) -> u8 {
        *self.cycle(address)
    }

    fn write(&mut self, address: u32, value: u8, _: Pins) {
        *self.cycle(address) = value;
    }

    fn idle(&mut self, address: u32, _: Pins) {
        self.cycle(address);
    }

    fn wait(&mut self, address: u32, _: Pins) -> bool {
        *self.cycle(address) & 1 == 0
    }
}

pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let [a, x, y, s, d, pc, interrupts] = [(); 7].map(|()| input.word());
    let [dbr, pbr, p, e] = input.array();
    let mut cpu = Cpu { a, x, y, s, d, pc, dbr, pbr, p: p.into(), e: e & 1 != 0, ..Cpu::default() };
    cpu.apply_modes();
    disassemble(cpu.program_address(), input.array(), cpu.p.m, cpu.p.x);
    let mut memory = Memory { bytes: tiled(input.0, 0x1000), cycles: 0 };
    for step in 0..256 {
        let interrupt = [Interrupt::Nmi, Interrupt::Irq].into_iter().zip(interrupts.to_le_bytes());
        cpu.step(&mut memory, interrupt.filter(|&(_, at)| u16::from(at) == step).map(|(kind, _)| kind).next());
        // The longest is a 16-bit read-modify-write, absolute and indexed.
        assert!((1..=9).contains(&std::mem::take(&mut memory.cycles)));
        let mut tidied = cpu;
        tidied.apply_modes();
        assert_eq!(cpu, tidied);
    }
    cpu.reset(&mut memory);
    true
}
