//! A log of the last instructions.

use std::collections::VecDeque;
use std::fmt;

use crate::disassembly::decode;
use crate::machine::Machine;
use crate::{Moment, Registers};

/// Older entries are forgotten.
pub const MAX_TRACE_ENTRIES: usize = 500_000;

/// An instruction, with the registers as it found them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceEntry {
    /// When it began, and whose it is.
    pub moment: Moment,
    /// Where it lies.
    pub address: u32,
    /// The registers.
    pub registers: Registers,
    bytes: [u8; 4],
}

impl TraceEntry {
    pub(crate) fn new(moment: Moment, machine: Machine<'_>, address: u32) -> Self {
        let registers = machine.registers();
        let fetched = machine.code(registers.fetch_address());
        let bytes = match registers {
            Registers::SuperFx(gsu) => [gsu.pipeline, fetched[0], fetched[1], 0],
            _ => fetched,
        };
        Self { moment, address, registers, bytes }
    }
}

/// The frame, the master clock, the processor, the address, the instruction and the registers.
impl fmt::Display for TraceEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Moment { frame, clock, processor } = self.moment;
        let text = decode(processor, self.address, self.bytes, self.registers.modes(), &self.registers).text;
        let (name, address) = (processor.name(), processor.format_address(self.address));
        write!(formatter, "{frame} {clock} {name:<8} {address:>6}  {text:<18}")?;
        for register in processor.registers().iter().filter(|one| one.bits > 1 && !matches!(one.name, "pc" | "ya")) {
            let digits = usize::from(register.bits.div_ceil(4));
            write!(formatter, " {}={:0digits$X}", register.name, self.registers.get(*register))?;
        }
        Ok(())
    }
}

/// The instructions up to the debugger's position, in order of time.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Whether each of [`Processor::ALL`](crate::Processor::ALL) is logged.
    pub processors: [bool; 4],
    entries: VecDeque<TraceEntry>,
}

impl Trace {
    /// The entries, oldest first. At a stop, the last is the instruction that is about to run.
    pub fn entries(&self) -> &VecDeque<TraceEntry> {
        &self.entries
    }

    /// Forgets them.
    pub fn clear(&mut self) {
        self.entries = VecDeque::new();
    }

    /// Writes a line for each.
    pub fn write_to(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.entries.iter().try_for_each(|entry| writeln!(out, "{entry}"))
    }

    pub(crate) fn extend(&mut self, new: Vec<TraceEntry>) {
        let new = &new[new.len().saturating_sub(MAX_TRACE_ENTRIES)..];
        self.entries.drain(..(self.entries.len() + new.len()).saturating_sub(MAX_TRACE_ENTRIES));
        self.entries.extend(new);
    }

    pub(crate) fn forget_after(&mut self, moment: Moment) {
        self.entries.truncate(self.entries.partition_point(|entry| entry.moment <= moment));
    }
}
