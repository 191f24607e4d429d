//! What is known of a processor only by following it: its call stack, and where the Super FX's next opcode came from.

use supercycle::wdc65816::Interrupt;

use crate::disassembly::superfx;
use crate::machine::{Place, in_bank};
use crate::processor::Registers;

/// Older calls are forgotten.
const MAX_CALLS: usize = 256;

/// How a routine was entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// By an instruction.
    Call,
    /// By the non-maskable interrupt.
    Nmi,
    /// By the maskable one.
    Irq,
}

/// A call that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The instruction that called, or that was about to run when the interrupt came.
    pub from: u32,
    /// Which of those it was.
    pub kind: CallKind,
    /// The stack pointer before it. The Super FX has none, and this is the address in R11.
    level: u16,
}

/// A read or write that a watchpoint covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// On the processor's bus, or within VRAM, OAM or CGRAM.
    pub address: u32,
    /// The byte read or written.
    pub value: u8,
    /// Whether it was written.
    pub writes: bool,
    /// The instruction that made it, or the last before a DMA that did.
    pub from: u32,
}

#[derive(Clone, Copy, Debug, Default)]
enum Flow {
    #[default]
    Plain,
    Call(Call),
    Return,
}

#[derive(Clone, Debug, Default)]
pub struct Track {
    pub calls: Vec<Call>,
    /// The depth below `calls`. Returns from calls that were not seen take it below 0.
    base: i64,
    /// The address of the last step that began, and what it does.
    pub address: u32,
    flow: Flow,
    /// The address of the byte in the Super FX's pipeline.
    pub pipeline_address: Option<u32>,
    /// Accesses that may be watched, which stop the processor before its next instruction.
    pub accesses: Vec<(Access, Option<Place>)>,
}

impl Track {
    #[inline(always)]
    pub fn depth(&self) -> i64 {
        self.base + self.calls.len() as i64
    }

    /// Takes note of the step that has ended. Returns the address of the next, unless it has none.
    #[inline(always)]
    pub fn arrive(&mut self, registers: &Registers) -> Option<u32> {
        let flow = std::mem::take(&mut self.flow);
        if !matches!(flow, Flow::Plain) {
            self.follow(flow, registers);
        }
        let Registers::SuperFx(gsu) = registers else { return Some(registers.fetch_address()) };
        let last_fetch = in_bank(registers.fetch_address(), superfx::length(gsu.pipeline) - 1);
        let address = self.pipeline_address.replace(last_fetch)?;
        if let Some(returned) = self.calls.iter().rposition(|call| call.level == address as u16) {
            self.calls.truncate(returned);
        }
        Some(address)
    }

    /// Going by the stack pointer keeps up with programs that drop return addresses, or jump by pushing one.
    fn follow(&mut self, flow: Flow, registers: &Registers) {
        let level = match (flow, registers) {
            (Flow::Call(call), Registers::SuperFx(_)) => {
                self.calls.retain(|older| older.level != call.level);
                None
            }
            (Flow::Call(call), _) => Some(call.level),
            _ => Some(stack_pointer(registers)),
        };
        self.base -= i64::from(matches!(flow, Flow::Return) && self.calls.is_empty());
        while self.calls.pop_if(|call| level.is_some_and(|level| call.level <= level)).is_some() {}
        if let Flow::Call(call) = flow {
            if self.calls.len() == MAX_CALLS {
                self.calls.remove(0);
                self.base += 1;
            }
            self.calls.push(call);
        }
    }

    /// Takes note of the instruction that begins.
    #[inline(always)]
    pub fn depart(&mut self, address: u32, opcode: u8, registers: &Registers) {
        let call = |level| Flow::Call(Call { from: address, kind: CallKind::Call, level });
        self.address = address;
        self.flow = match (registers, opcode) {
            // BRK, COP, JSR and JSL; RTI, RTS and RTL.
            (Registers::Wdc65816(cpu), 0x00 | 0x02 | 0x20 | 0x22 | 0xFC) => call(cpu.s),
            (Registers::Wdc65816(_), 0x40 | 0x60 | 0x6B) => Flow::Return,
            // BRK, CALL, PCALL and TCALL; RET and RETI.
            (Registers::Spc700(spc), _) if matches!(opcode, 0x0F | 0x3F | 0x4F) || opcode & 15 == 1 => {
                call(spc.sp.into())
            }
            (Registers::Spc700(_), 0x6F | 0x7F) => Flow::Return,
            // LINK.
            (Registers::SuperFx(gsu), 0x91..=0x94) => call(gsu.r[15].wrapping_add((opcode & 15).into())),
            _ => Flow::Plain,
        };
    }

    pub fn enter(&mut self, address: u32, interrupt: Interrupt, registers: &Registers) {
        let kind = if interrupt == Interrupt::Nmi { CallKind::Nmi } else { CallKind::Irq };
        self.flow = Flow::Call(Call { from: address, kind, level: stack_pointer(registers) });
    }

    /// The Super FX has stopped, and will start somewhere new.
    pub fn stop(&mut self) {
        self.calls.clear();
        (self.pipeline_address, self.flow) = (None, Flow::Plain);
    }
}

fn stack_pointer(registers: &Registers) -> u16 {
    match registers {
        Registers::Wdc65816(cpu) => cpu.s,
        Registers::Spc700(spc) => spc.sp.into(),
        Registers::SuperFx(_) => 0,
    }
}
