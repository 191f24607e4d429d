//! Runs the SPC700 by whole instructions, where none can be cut short and every cycle is two ticks.

use crate::Apu;
use crate::boot::{BOOT_ADDRESS, BOOT_ROM};
use crate::clock::CYCLE;
use crate::io::{Written, is_port};
use crate::run::Goal;
use crate::spc700::{Bus, MOST_CYCLES};

/// Longer than any run.
const IRREGULAR: u32 = 1 << 30;

/// The ticks that each opcode needs at most. Most write only in their last cycle, or only to the stack.
/// The irregular ones do not (DECW, INCW, DBNZ and MOVW), or they halt.
static TICKS: [u32; 256] = {
    let mut ticks = [0; 256];
    let mut opcode = 0;
    while opcode < 256 {
        let irregular = matches!(opcode, 0x1A | 0x3A | 0x6E | 0xDA | 0xEF | 0xFF);
        ticks[opcode] = if irregular { IRREGULAR } else { MOST_CYCLES[opcode] as u32 * CYCLE as u32 };
        opcode += 1;
    }
    ticks
};

/// Why [`Apu::run_whole`] came back.
pub enum Stop {
    /// The next instruction may end after the target. No output port changes before this tick.
    Short(u64),
    /// The next instruction must run cycle by cycle.
    Irregular,
    /// The last cycle changed an output port, and the goal was to stop there.
    ChangedOutput,
}

struct WholeBus<'a> {
    apu: &'a mut Apu,
    clock: u64,
    /// No instruction starts unless it ends by this tick.
    limit: u64,
    /// The instruction's bytes that are yet to be fetched.
    code: u32,
}

impl Bus for WholeBus<'_> {
    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.clock += CYCLE;
        if self.apu.sharing.is_special(address) {
            self.apu.read_special(self.clock, address)
        } else {
            self.apu.state.ram[usize::from(address)]
        }
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        self.clock += CYCLE;
        if !self.apu.sharing.is_special(address) {
            self.apu.sharing.write(&mut self.apu.state.ram, self.clock / CYCLE, address, value);
        } else if self.apu.write_special(self.clock, address, value) {
            self.limit = 0;
        }
    }

    #[inline(always)]
    fn idle(&mut self) {
        self.clock += CYCLE;
    }

    #[inline(always)]
    fn fetch(&mut self, _: u16) -> u8 {
        self.clock += CYCLE;
        let byte = self.code as u8;
        self.code >>= 8;
        byte
    }
}

/// A write after which whole instructions cannot simply go on.
#[derive(Clone, Copy, Debug)]
pub enum Interruption {
    Test(u8),
    ChangedOutput,
}

impl Apu {
    #[inline(never)]
    fn read_special(&mut self, clock: u64, address: u16) -> u8 {
        self.read(clock - u64::from(is_port(address)), address, &mut ())
    }

    /// Returns whether the write interrupts the run.
    #[inline(never)]
    fn write_special(&mut self, clock: u64, address: u16, value: u8) -> bool {
        self.interruption = match self.write(clock, address, value, &mut ()) {
            Written::Test => Some(Interruption::Test(value)),
            Written::ChangedOutput if self.goal == Goal::OutputChange => Some(Interruption::ChangedOutput),
            _ => return false,
        };
        true
    }

    /// The three bytes from `pc`, unless reading them has side effects or depends on the time.
    #[inline(always)]
    fn code_at(&self, pc: u16) -> Option<u32> {
        let word = |bytes: &[u8], at: u16| bytes.get(usize::from(at)..)?.first_chunk().copied().map(u32::from_le_bytes);
        if !self.sharing.is_near_special(pc) {
            word(&self.state.ram[..], pc)
        } else if pc >= BOOT_ADDRESS && self.state.smp.boot_rom {
            word(&BOOT_ROM, pc - BOOT_ADDRESS)
        } else if self.sharing.is_special(pc) || self.sharing.is_special(pc.wrapping_add(2)) {
            None
        } else {
            word(&self.state.ram[..], pc)
        }
    }

    /// Whether an irregular instruction can run whole: it does not halt, nor write early to what interrupts a run.
    #[inline(always)]
    fn can_run_whole(&self, code: u32) -> bool {
        let [opcode, operand, ..] = code.to_le_bytes();
        let interrupts =
            matches!(operand, 0xEF | 0xF0) || self.goal == Goal::OutputChange && matches!(operand, 0xF3..=0xF7);
        opcode & 0xEF != 0xEF && !interrupts
    }

    /// Runs as many instructions as end by `target`. The processor must be between two, and not halted.
    #[inline(never)]
    pub(crate) fn run_whole(&mut self, target: u64) -> Stop {
        loop {
            let mut cpu = self.state.smp.cpu;
            let watched = self.idle.watched;
            let mut bus =
                WholeBus { clock: self.state.smp.clock, limit: target.min(self.idle.deadline), code: 0, apu: self };
            let mut came_back = false;
            // The ticks that the instruction which could not run needs, if it is a regular one.
            let needed = loop {
                let Some(code) = bus.apu.code_at(cpu.pc) else { break None };
                let ticks = TICKS[usize::from(code as u8)];
                if bus.clock + u64::from(ticks) > bus.limit {
                    if ticks != IRREGULAR {
                        break Some(u64::from(ticks));
                    }
                    if bus.clock + 7 * CYCLE > bus.limit || !bus.apu.can_run_whole(code) {
                        break None;
                    }
                }
                bus.code = code;
                cpu.execute(&mut bus);
                if u32::from(cpu.pc) == watched {
                    came_back = true;
                    break None;
                }
            };
            let clock = bus.clock;
            (self.state.smp.cpu, self.state.smp.clock) = (cpu, clock);
            match self.interruption.take() {
                Some(Interruption::ChangedOutput) => return Stop::ChangedOutput,
                Some(Interruption::Test(value)) => {
                    self.write_test(clock, value);
                    self.state.smp.cpu.halted |= self.test_locks_up();
                    return Stop::Irregular;
                }
                None => {}
            }
            let end = clock + needed.unwrap_or(7 * CYCLE);
            if came_back || end > self.idle.deadline && end <= target {
                self.look_for_idle_loop(target, !came_back);
            } else if needed.is_some() {
                return Stop::Short(end);
            } else {
                return Stop::Irregular;
            }
        }
    }
}
