//! The observer that pauses the console for a script's address callbacks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use supercycle::wdc65816::{Access, Step};
use supercycle::{Accessor, BusAccess, Console, Cpu, NextStep, Observer, apu, ppu};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Kind {
    Execute,
    Read,
    Write,
}

pub struct Hit {
    pub kind: Kind,
    pub address: u32,
    pub value: Option<u8>,
}

/// A bit for each address and kind of access. It is empty until something is marked.
#[derive(Clone, Default)]
pub struct Marks(Vec<u8>);

impl Marks {
    fn index(kind: Kind, address: u32) -> usize {
        (kind as usize) << 21 | address as usize >> 3
    }

    pub fn mark(&mut self, kind: Kind, addresses: RangeInclusive<u32>, on: bool) {
        self.0.resize(3 << 21, 0);
        let (first, last) = addresses.into_inner();
        for start in (first & !7..=last).step_by(8) {
            let mask = (0xFFu8 << first.saturating_sub(start)) & (0xFF >> (start + 7).saturating_sub(last));
            let byte = &mut self.0[Self::index(kind, start)];
            *byte = if on { *byte | mask } else { *byte & !mask };
        }
    }

    fn has(&self, kind: Kind, address: u32) -> bool {
        self.0.get(Self::index(kind, address)).is_some_and(|byte| byte >> (address & 7) & 1 != 0)
    }
}

/// Pauses before an instruction that a script has asked about, and after one that made such a read or write.
#[derive(Default)]
pub struct Traps {
    /// `None` while the script has no address callback, and while it may be changing them.
    pub(crate) marks: Option<Arc<Marks>>,
    pub(crate) hits: Vec<Hit>,
    /// The instruction whose callback has been called, and which has yet to begin.
    announced: Option<u32>,
}

impl Traps {
    /// Whether the console can run unobserved, which is several times faster.
    pub fn is_empty(&self) -> bool {
        self.marks.is_none()
    }

    /// Runs the console to the end of its frame or the next trap.
    pub fn run_frame(&mut self, console: &mut Console) {
        if self.is_empty() { console.run_frame() } else { console.run_frame_observed(self) }
    }

    #[inline]
    fn has(&self, kind: Kind, address: u32) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.has(kind, address))
    }

    #[inline]
    fn check(&mut self, kind: Kind, address: u32, value: Option<u8>) {
        if self.has(kind, address) {
            self.hits.push(Hit { kind, address, value });
        }
    }

    #[inline]
    fn access(&mut self, kind: Kind, access: BusAccess) {
        self.check(kind, access.address, Some(access.value));
        if let (Some(offset), 0x2180) = (access.work_ram, access.address & 0x40_FFFF) {
            self.check(kind, 0x7E_0000 + offset as u32, Some(access.value));
        }
    }
}

impl ppu::Observer for Traps {}

impl apu::Observer for Traps {
    const ENABLED: bool = false;
}

impl Observer for Traps {
    #[inline]
    fn before_step(&mut self, cpu: &Cpu, next: NextStep) {
        let address = cpu.program_address();
        if next == NextStep::Instruction && self.announced.replace(address) != Some(address) {
            self.check(Kind::Execute, address, None);
        }
    }

    #[inline]
    fn pauses(&mut self, _: &Cpu) -> bool {
        !self.hits.is_empty()
    }

    #[inline]
    fn step(&mut self, _: &Cpu, _: Step) {
        self.announced = None;
    }

    #[inline]
    fn read(&mut self, access: BusAccess) {
        if !matches!(access.by, Accessor::Cpu(Access::Opcode | Access::Operand)) {
            self.access(Kind::Read, access);
        }
    }

    #[inline]
    fn write(&mut self, access: BusAccess) {
        self.access(Kind::Write, access);
    }
}
