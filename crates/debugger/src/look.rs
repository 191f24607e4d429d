//! All that can be asked of a debugger without moving it.

use supercycle::Console;
use supercycle_formats::symbols::ld65::Line;

use crate::expression::Context;
use crate::machine::{Machine, chip_of};
use crate::{
    Breakpoint, Call, Debugger, Expression, ExpressionError, Processor, Reason, RegisterWrite, Registers, Space,
    register_name,
};

const DSP_REGISTERS: u32 = 128;

impl Debugger {
    /// The console as it is at the stop, or else after the frame that last ran. Its picture is drawn up to the beam.
    pub fn console(&self) -> &Console {
        &self.console
    }

    /// That picture, unless the frame before it was not seen.
    pub fn picture(&self) -> Option<supercycle::Frame<'_>> {
        (self.at > 0).then(|| self.console.frame())
    }

    /// The processors that this console has.
    pub fn processors(&self) -> Vec<Processor> {
        [Processor::Cpu, Processor::Spc700].into_iter().chain(chip_of(&self.console)).collect()
    }

    /// One that is missing is taken for the 65816.
    pub(crate) fn machine(&self, processor: Processor) -> Machine<'_> {
        Machine::of(&self.console, processor).unwrap_or(Machine::Cpu(&self.console))
    }

    /// A processor's registers, if the console has it. One that has not stopped itself is shown as its current
    /// instruction found it.
    pub fn registers(&self, processor: Processor) -> Option<Registers> {
        Machine::of(&self.console, processor).map(Machine::registers)
    }

    /// The address of the instruction that a processor runs next.
    pub fn program_counter(&self, processor: Processor) -> u32 {
        let (track, fetch) = (&self.tracks[processor.lane()], self.machine(processor).registers().fetch_address());
        match processor {
            Processor::SuperFx if self.stop().is_some_and(|stop| stop.moment.processor == processor) => track.address,
            Processor::SuperFx => track.pipeline_address.unwrap_or(fetch),
            _ => fetch,
        }
    }

    /// The calls that have been seen and have not returned, oldest first.
    pub fn call_stack(&self, processor: Processor) -> &[Call] {
        &self.tracks[processor.lane()].calls
    }

    /// The bytes in a space. It is 0 for one that this console lacks.
    pub fn size(&self, space: Space) -> u32 {
        match space {
            Space::Bus(processor) => Machine::of(&self.console, processor).map_or(0, |_| processor.last_address() + 1),
            Space::Dsp => DSP_REGISTERS,
            _ => space.bytes(&self.console).len() as u32,
        }
    }

    /// The byte at an address, unless that is a register of the 65816's or a chip's, or nothing.
    pub fn peek(&self, space: Space, address: u32) -> Option<u8> {
        match space {
            Space::Bus(processor) if address > processor.last_address() => None,
            Space::Bus(processor) => Machine::of(&self.console, processor)?.peek(address),
            Space::Dsp => (address < DSP_REGISTERS).then(|| self.console.apu().dsp_register(address as u8)),
            _ => space.bytes(&self.console).get(address as usize).copied(),
        }
    }

    /// Reads an expression with the debugger's symbols.
    pub fn parse(&self, text: &str, processor: Processor) -> Result<Expression, ExpressionError> {
        Expression::parse(text, processor, &self.program)
    }

    /// The value of an expression now.
    pub fn evaluate(&self, text: &str, processor: Processor) -> Result<i64, ExpressionError> {
        let machine = self.machine(processor);
        let stop = self.stop();
        let access =
            stop.and_then(|stop| if let Reason::Watchpoint(_, access) = stop.reason { Some(access) } else { None });
        let (frame, clock) = (self.frames[self.at].number, stop.map_or(self.console.clock(), |stop| stop.moment.clock));
        Ok(self.parse(text, machine.processor())?.evaluate(&Context { machine, frame, clock, access }))
    }

    /// `name` or `name+offset` for an address, from the symbols or the names of the console's registers.
    pub fn name(&self, processor: Processor, address: u32) -> Option<String> {
        let register =
            register_name(address as u16).filter(|_| processor == Processor::Cpu && address & 0x40_0000 == 0);
        register.or_else(|| self.program.name(self.machine(processor), self.console.rom().bytes(), address))
    }

    /// The line of source that made the byte at an address.
    pub fn source_line(&self, processor: Processor, address: u32) -> Option<Line> {
        self.program.line(self.machine(processor), self.console.rom().bytes(), address)
    }

    /// The first line with code from `number` on in a source file, and a breakpoint for each processor that may run it
    /// at each place that it was assembled to.
    pub fn breakpoints_for_line(&self, file: u32, number: u32) -> Option<(u32, Vec<Breakpoint>)> {
        let (lines, mut breakpoints) = (self.program.code_from(file, number), Vec::new());
        let mut end_of_last = None;
        for line in lines.iter().take(crate::MAX_BREAKPOINTS + 1) {
            // One line of C is several spans in a row.
            let goes_on = end_of_last.replace(line.address + line.size) == Some(line.address);
            if goes_on && line.kind == supercycle_formats::symbols::ld65::LineKind::External {
                continue;
            }
            let (stored, cpu) = (self.program.rom_offset(line), self.machine(Processor::Cpu).locate(line.address));
            let in_rom = cpu.space == Space::Rom;
            let runs_in_place = in_rom && cpu.offset as usize == stored;
            for processor in self.processors() {
                let may_run_it = match processor {
                    Processor::Spc700 => !runs_in_place && line.address <= processor.last_address(),
                    Processor::SuperFx => cpu.space != Space::WorkRam,
                    _ => true,
                };
                if may_run_it {
                    let is_certain = in_rom && processor != Processor::Spc700;
                    let opcode = self.console.rom().bytes().get(stored).copied().filter(|_| !is_certain);
                    breakpoints.push(Breakpoint {
                        opcode,
                        ..Breakpoint::at(processor, line.address & processor.last_address())
                    });
                }
            }
        }
        Some((lines.first()?.number, breakpoints))
    }

    /// The writes to the console's registers in this frame so far, and then those of the frame before.
    pub fn register_writes(&self) -> [&[RegisterWrite]; 2] {
        [&self.writes, &self.frames[self.at].earlier_writes]
    }

    /// Why it has stopped, for people.
    pub fn describe_stop(&self) -> Option<String> {
        let stop = self.stop()?;
        let processor = stop.moment.processor;
        Some(match stop.reason {
            Reason::Paused => "Paused".into(),
            Reason::Step => "Stepped".into(),
            Reason::OldestMoment => "Nothing earlier is kept".into(),
            Reason::Breakpoint(_) => format!("Breakpoint on the {}", processor.name()),
            Reason::Watchpoint(_, access) => {
                let [from, address] = [access.from, access.address].map(|address| processor.format_address(address));
                let (verb, way) = if access.writes { ("wrote", "to") } else { ("read", "from") };
                format!("The {} at ${from} {verb} ${:02X} {way} ${address}", processor.name(), access.value)
            }
        })
    }
}
