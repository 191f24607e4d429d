//! A frame taken one step at a time, and the parts of a console that only a debugger changes.

use supercycle_apu::ApuState;
use supercycle_cart::Cartridge;
use supercycle_wdc65816::{Cpu, Interrupt};

use crate::{Console, Observer};

/// What the CPU does in its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    /// The instruction at its program counter.
    Instruction,
    /// It enters a handler.
    Interrupt(Interrupt),
    /// It stays halted by WAI or STP, or wakes.
    Halted,
    /// The rest of a step that the end of the last frame interrupted.
    Remainder,
}

/// A frame is [`begin_steps`](Self::begin_steps), then [`next_step`](Self::next_step) and
/// [`run_step`](Self::run_step) in turn until either says that it is over, then [`catch_up`](Self::catch_up). It leaves
/// what [`run_frame_observed`](Self::run_frame_observed) does. The observer must watch the CPU.
impl Console {
    /// Begins a frame.
    pub fn begin_steps(&mut self) {
        self.system.apu.clear_samples();
        self.system.begin_frame(&self.cpu);
    }

    /// Runs any DMA that comes first, and says what follows. `None` if the frame is over.
    #[inline]
    pub fn next_step(&mut self, observer: &mut impl Observer) -> Option<NextStep> {
        self.system.next_step(&self.cpu, observer)
    }

    /// Runs that step. Returns false if the frame ended within it.
    #[inline]
    pub fn run_step(&mut self, observer: &mut impl Observer) -> bool {
        self.system.step_in_full(&mut self.cpu, observer)
    }

    /// Between steps, brings every chip up to the CPU. Only then is the state whole.
    pub fn catch_up(&mut self, observer: &mut impl Observer) {
        self.system.end_frame(observer);
    }

    /// The same for the cartridge's chip alone.
    pub fn catch_up_cartridge(&mut self) {
        self.system.catch_up_cartridge();
    }

    /// Replaces the 65816's registers, between steps.
    pub fn set_cpu(&mut self, cpu: Cpu) {
        self.cpu = cpu;
        self.cpu.apply_modes();
        self.system.set_irq_mask(cpu.p.i);
    }

    /// Changes VRAM, OAM and CGRAM, in that order of arguments, while the state is whole.
    pub fn edit_video_memories(&mut self, edit: impl FnOnce(&mut [u8; 0x10000], &mut [u8; 544], &mut [u8; 512])) {
        self.system.ppu.edit_memories(edit);
    }

    /// Changes the APU, while the state is whole.
    pub fn edit_apu(&mut self, edit: impl FnOnce(&mut ApuState)) {
        let mut state = self.system.apu.state().clone();
        edit(&mut state);
        self.system.apu.restore(&state);
    }

    /// The cartridge in the slot.
    #[inline]
    pub fn cartridge(&self) -> &Cartridge {
        &self.system.cartridge
    }

    /// The same, to probe its chip or change its RAM.
    pub fn cartridge_mut(&mut self) -> &mut Cartridge {
        &mut self.system.cartridge
    }
}
