//! The observer behind the text port, `pc=`, the strict mode and the list of last instructions.

use std::collections::VecDeque;

use supercycle::apu::spc700::Spc700;
use supercycle::wdc65816::{Step, disassemble};
use supercycle::{BusAccess, Console, Cpu, NextStep, Observer, apu, ppu};
use supercycle_formats::symbols::Symbols;
use supercycle_script::Traps;

use super::strict::{Strict, named};

/// Nothing on a console answers at these addresses. The first is where no$sns takes text too.
const TEXT_PORT: u32 = 0x21FC;
const EXIT_PORT: u32 = 0x21FD;

/// The ROM's text is cut off here.
const TEXT_LIMIT: usize = 1 << 20;
const LAST_STEPS: usize = 12;

/// With `SOUND`, the APU is watched too, which is much slower.
#[derive(Default)]
pub struct Watcher<const SOUND: bool> {
    pub port: bool,
    pub text: Vec<u8>,
    pub exit_code: Option<u8>,
    /// Addresses that are all the one to stop at.
    pub breakpoints: Vec<u32>,
    pub strict: Option<Strict>,
    /// Those of a script, while a frame runs.
    pub traps: Traps,
    pub last: VecDeque<(Cpu, Step)>,
}

impl<const SOUND: bool> Watcher<SOUND> {
    fn pc(&self) -> u32 {
        self.last.back().map_or(0, |(cpu, _)| cpu.program_address())
    }

    /// Adds to what the run has printed.
    pub fn print(&mut self, text: &str) {
        self.text.extend(text.bytes().take(TEXT_LIMIT.saturating_sub(self.text.len())));
    }

    /// The last instructions, oldest first.
    pub fn listing(&self, console: &Console, symbols: &Symbols) -> Vec<String> {
        let line = |(cpu, step): &(Cpu, Step)| {
            let bytes = [0, 1, 2, 3]
                .map(|index| console.peek(u32::from(cpu.pbr) << 16 | u32::from(cpu.pc.wrapping_add(index))));
            let text = match step {
                Step::Opcode(_) => disassemble(cpu.program_address(), bytes, cpu.p.m, cpu.p.x),
                Step::Interrupt(interrupt) => format!("({interrupt:?})").to_uppercase(),
            };
            format!("  {text:<16}{}", named(cpu.program_address(), symbols))
        };
        self.last.iter().map(line).collect()
    }
}

impl<const SOUND: bool> ppu::Observer for Watcher<SOUND> {}

impl<const SOUND: bool> apu::Observer for Watcher<SOUND> {
    const ENABLED: bool = SOUND;

    fn spc_instruction(&mut self, cpu: &Spc700) {
        self.strict.iter_mut().for_each(|strict| strict.spc_opcode(cpu.pc));
    }

    fn spc_write(&mut self, address: u16, _: u8) {
        self.strict.iter_mut().for_each(|strict| strict.spc_write(address));
    }

    fn echo_write(&mut self, address: u16, _: i16) {
        self.strict.iter_mut().for_each(|strict| (0..2).for_each(|byte| strict.echo_write(address.wrapping_add(byte))));
    }
}

impl<const SOUND: bool> Observer for Watcher<SOUND> {
    fn before_step(&mut self, cpu: &Cpu, next: NextStep) {
        self.traps.before_step(cpu, next);
    }

    fn pauses(&mut self, cpu: &Cpu) -> bool {
        // Mirrors share their low bits, which rules out nearly every address at once.
        self.traps.pauses(cpu)
            || self.exit_code.is_some()
            || self.breakpoints.first().is_some_and(|&any| (any ^ cpu.program_address()) & 0x1FFF == 0)
                && self.breakpoints.contains(&cpu.program_address())
    }

    fn step(&mut self, cpu: &Cpu, step: Step) {
        self.traps.step(cpu, step);
        if self.last.len() == LAST_STEPS {
            self.last.pop_front();
        }
        self.last.push_back((*cpu, step));
    }

    fn read(&mut self, access: BusAccess) {
        self.traps.read(access);
        let pc = self.pc();
        self.strict.iter_mut().for_each(|strict| strict.access(access, false, pc));
    }

    fn write(&mut self, access: BusAccess) {
        self.traps.write(access);
        let pc = self.pc();
        self.strict.iter_mut().for_each(|strict| strict.access(access, true, pc));
        match access.address & 0x40_FFFF {
            TEXT_PORT if self.port && self.text.len() < TEXT_LIMIT => self.text.push(access.value),
            EXIT_PORT if self.port => _ = self.exit_code.get_or_insert(access.value),
            _ => {}
        }
    }
}
