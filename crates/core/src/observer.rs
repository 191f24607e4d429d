//! How tools watch a console run.

use supercycle_ppu::Position;
use supercycle_wdc65816::{Access, Cpu, Step};

use crate::NextStep;

/// Who made a bus access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    /// The CPU, for this purpose.
    Cpu(Access),
    /// A DMA or HDMA channel.
    Dma,
}

/// Why an access does not do on a console what its author may expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hazard {
    /// VRAM is written while the PPU draws, so the write is lost.
    VramInUse,
    /// OAM is written while the PPU draws, so the write lands elsewhere.
    OamInUse,
    /// A product, quotient or remainder is read before it is ready.
    MathBusy,
    /// A pad register is read during the automatic read.
    PadsBusy,
}

/// One read or write on the console's buses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusAccess {
    /// Who made it.
    pub by: Accessor,
    /// Its address. A DMA's B-bus address shows as $00:21xx.
    pub address: u32,
    /// The byte read or written.
    pub value: u8,
    /// The byte of work RAM that it reached, through any mirror or $2180. With it, an observer can tell reads of
    /// memory that was never written.
    pub work_ram: Option<usize>,
    /// What is wrong with its timing, if anything.
    pub hazard: Option<Hazard>,
    /// Master clocks since power-on.
    pub time: u64,
    /// Where the beam was.
    pub position: Position,
}

/// Watches a console through [`Console::run_frame_observed`](crate::Console::run_frame_observed). Watching never
/// changes the run. The observer `()` sees nothing and compiles away.
pub trait Observer: supercycle_ppu::Observer + supercycle_apu::Observer {
    /// Whether the methods about instructions and accesses are called. Every cycle is then run
    /// singly, which is several times slower.
    const WATCHES_CPU: bool = true;

    /// An instruction or interrupt comes next. It is announced again after a pause.
    fn before_step(&mut self, _cpu: &Cpu, _next: NextStep) {}

    /// Asked between instructions. `true` ends the call to the console there; the next call goes on with the same frame.
    fn pauses(&mut self, _cpu: &Cpu) -> bool {
        false
    }

    /// An instruction or interrupt has begun. `cpu` is as it was before the first cycle.
    fn step(&mut self, _cpu: &Cpu, _step: Step) {}

    /// A byte was read.
    fn read(&mut self, _access: BusAccess) {}

    /// A byte was written.
    fn write(&mut self, _access: BusAccess) {}

    /// A line begins.
    fn line(&mut self, _line: u16) {}
}

impl Observer for () {
    const WATCHES_CPU: bool = false;
}
