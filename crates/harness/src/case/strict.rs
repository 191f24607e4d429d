//! Finds what works in lenient emulators and breaks on a console.

use std::collections::HashSet;

use supercycle::wdc65816::Access;
use supercycle::{Accessor, BusAccess, Hazard};
use supercycle_formats::symbols::Symbols;

/// More findings than this are only counted.
const SHOWN: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fault {
    Unwritten,
    Timing(Hazard),
    EchoOverCode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SoundByte {
    Data,
    Code,
    Echo,
}

struct Finding {
    fault: Fault,
    address: u32,
    /// The instruction that made the access, or that started its DMA.
    pc: u32,
    frame: u64,
}

pub struct Strict {
    written: Vec<bool>,
    sound_ram: Vec<SoundByte>,
    /// Each fault is reported once for each instruction.
    seen: HashSet<(Fault, u32)>,
    findings: Vec<Finding>,
    pub frame: u64,
}

impl Strict {
    /// After a loaded state nothing is known of what was written, so all of it counts as written.
    pub fn new(from_power_on: bool) -> Self {
        let (written, sound_ram) = (vec![!from_power_on; 128 << 10], vec![SoundByte::Data; 64 << 10]);
        Self { written, sound_ram, seen: HashSet::new(), findings: Vec::new(), frame: 0 }
    }

    fn find(&mut self, fault: Fault, address: u32, pc: u32) {
        if self.seen.insert((fault, pc)) && self.findings.len() < SHOWN {
            self.findings.push(Finding { fault, address, pc, frame: self.frame });
        }
    }

    pub fn access(&mut self, access: BusAccess, writes: bool, pc: u32) {
        if let Some(hazard) = access.hazard {
            self.find(Fault::Timing(hazard), access.address, pc);
        }
        match access.work_ram {
            Some(offset) if writes => self.written[offset] = true,
            Some(offset) if !self.written[offset] && access.by != Accessor::Cpu(Access::Internal) => {
                self.find(Fault::Unwritten, 0x7E_0000 + offset as u32, pc);
            }
            _ => {}
        }
    }

    /// Only opcodes count, as the SPC700 also fetches the byte after a routine's last.
    pub fn spc_opcode(&mut self, address: u16) {
        if std::mem::replace(&mut self.sound_ram[usize::from(address)], SoundByte::Code) == SoundByte::Echo {
            self.find(Fault::EchoOverCode, address.into(), 0);
        }
    }

    pub fn spc_write(&mut self, address: u16) {
        self.sound_ram[usize::from(address)] = SoundByte::Data;
    }

    /// The boot ROM's code is not in the RAM beneath it.
    pub fn echo_write(&mut self, address: u16) {
        if address < 0xFFC0
            && std::mem::replace(&mut self.sound_ram[usize::from(address)], SoundByte::Echo) == SoundByte::Code
        {
            self.find(Fault::EchoOverCode, address.into(), 0);
        }
    }

    pub fn report(&self, symbols: &Symbols) -> Vec<String> {
        let line = |&Finding { fault, address, pc, frame }: &Finding| {
            let what = match fault {
                Fault::EchoOverCode => {
                    return format!(
                        "strict: the echo buffer overwrites SPC700 code at ${address:04X}, in frame {frame}"
                    );
                }
                Fault::Unwritten => "read of RAM that was never written",
                Fault::Timing(Hazard::VramInUse) => "VRAM write during display",
                Fault::Timing(Hazard::OamInUse) => "OAM write during display",
                Fault::Timing(Hazard::MathBusy) => "multiply or divide read too early",
                Fault::Timing(Hazard::PadsBusy) => "pad register read during the automatic read",
                Fault::Timing(_) => "badly timed access",
            };
            let target = if fault == Fault::Unwritten { named(address, symbols) } else { format!("${address:06X}") };
            format!("strict: {what}, at {target}, by {}, in frame {frame}", named(pc, symbols))
        };
        let more = self.seen.len() - self.findings.len();
        self.findings.iter().map(line).chain((more > 0).then(|| format!("strict: and {more} more"))).collect()
    }
}

/// An address, with its symbol if it has one.
pub fn named(address: u32, symbols: &Symbols) -> String {
    symbols.name(address).map_or(format!("${address:06X}"), |name| format!("${address:06X} ({name})"))
}
