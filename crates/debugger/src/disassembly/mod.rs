//! Memory as instructions.

mod spc700;
pub(crate) mod superfx;

use supercycle::wdc65816;

use crate::lane::EXECUTED;
use crate::machine::Machine;
use crate::{Debugger, Processor, Registers};

/// No instruction is longer.
const LONGEST: u32 = 4;

pub(crate) struct Decoded {
    pub text: String,
    pub length: u32,
    /// The address that the last number in the text stands for.
    pub target: Option<u32>,
    /// The modes of the instruction that follows, as far as this one tells.
    pub modes: u8,
}

/// `registers` give the direct page and data bank that operands are taken to be in.
pub(crate) fn decode(processor: Processor, address: u32, bytes: [u8; 4], modes: u8, registers: &Registers) -> Decoded {
    match (processor, registers) {
        (Processor::Spc700, _) => spc700::decode(address as u16, bytes),
        (_, Registers::Wdc65816(cpu)) => {
            let (m, x) = (modes & 1 != 0, modes & 2 != 0);
            let named = bytes[1] >> 5 & 1 | bytes[1] >> 3 & 2;
            Decoded {
                text: wdc65816::disassemble(address, bytes, m, x),
                length: wdc65816::instruction_length(bytes[0], m, x) as u32,
                target: wdc65816::operand_address(address, bytes, cpu.d, cpu.dbr),
                modes: match bytes[0] {
                    // REP and SEP.
                    0xC2 => modes & !named,
                    0xE2 => modes | named,
                    _ => modes,
                },
            }
        }
        _ => superfx::decode(address, bytes, modes),
    }
}

/// A row of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it begins.
    pub address: u32,
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// As an assembler takes it, with names for the addresses that have one.
    pub text: String,
    /// The label at its address.
    pub label: Option<String>,
    /// Whether it has been seen to run. If not, it may be data, or have operands of another width.
    pub has_run: bool,
}

impl Instruction {
    /// Its bytes in hexadecimal.
    pub fn hex(&self) -> String {
        self.bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
    }
}

impl Debugger {
    /// Up to `before` instructions that lead to `address`, and up to `after` from there on. There are fewer only at the
    /// ends of the address space.
    ///
    /// Where an instruction has run, its start and modes are known. The rest is read in a straight line from those.
    pub fn disassemble(&self, processor: Processor, address: u32, before: usize, after: usize) -> Vec<Instruction> {
        let Some(machine) = Machine::of(&self.console, processor) else { return Vec::new() };
        let (registers, pc, log) =
            (machine.registers(), self.program_counter(processor), &self.code_logs[processor.lane()]);
        let known_modes = |at: u32| {
            let logged = log.get(machine.code_log_index(machine.locate(at))).filter(|&&logged| logged >= EXECUTED);
            if at == pc { Some(registers.modes()) } else { logged.map(|logged| logged & !EXECUTED) }
        };
        let address = address.min(processor.last_address());
        let mut at = address.saturating_sub((before.min(1 << 16) as u32).saturating_mul(LONGEST));
        let mut modes = if processor == Processor::SuperFx { 0 } else { registers.modes() };
        let (mut rows, mut rows_before) = (Vec::new(), 0);
        while at <= processor.last_address() && (at < address || rows.len() - rows_before < after) {
            let (known, bytes) = (known_modes(at), machine.code(at));
            let mut decoded = decode(processor, at, bytes, known.unwrap_or(modes), &registers);
            let hides_a_start = (at + 1..at + decoded.length)
                .any(|inside| inside == address || inside == pc || known.is_none() && known_modes(inside).is_some());
            if hides_a_start {
                decoded = Decoded { text: format!(".byte ${:02X}", bytes[0]), length: 1, target: None, modes };
            }
            rows_before += usize::from(at < address);
            let (length, next_modes) = (decoded.length, decoded.modes);
            rows.push((at, bytes, decoded, known.is_some()));
            (at, modes) = (at + length, next_modes);
        }
        let row = |(address, bytes, decoded, has_run): (u32, [u8; 4], Decoded, bool)| Instruction {
            address,
            bytes: bytes[..decoded.length as usize].to_vec(),
            text: self.with_names(processor, decoded),
            label: self.name(processor, address).filter(|name| !name.contains('+')),
            has_run,
        };
        rows.into_iter().skip(rows_before.saturating_sub(before)).map(row).collect()
    }

    fn with_names(&self, processor: Processor, Decoded { mut text, target, .. }: Decoded) -> String {
        if let Some(name) = target.and_then(|target| self.name(processor, target))
            && let Some(start) = text.rfind('$')
        {
            let digits = text[start + 1..].bytes().take_while(u8::is_ascii_hexdigit).count();
            text.replace_range(start..=start + digits, &name);
        }
        text
    }
}
