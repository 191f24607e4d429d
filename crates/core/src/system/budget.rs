//! The CPU's fast path.
//!
//! With no event, DMA or interrupt in sight, a cycle on plain memory has nothing to do but take time, so it only takes
//! its cost from a budget. Refresh and the starts of lines do not end a budget: they add the same to the clock
//! whenever they are counted. Any other cycle settles the budget and is run in full.

use supercycle_wdc65816::{Access, Bus, Cpu, Pins};

use super::System;
use super::bus::{IDLE_CLOCKS, READ_LEAD};
use super::memory::{IN_WORK_RAM, PAGE_SIZE, WORK_RAM_SIZE};
use crate::Observer;

/// A cost or budget holds clocks above this many bits, and cycles in them, so that one subtraction counts both.
const CYCLE_BITS: u32 = 12;
const CYCLE_MASK: i32 = (1 << CYCLE_BITS) - 1;

/// The most clocks in a budget: its cycles must fit their bits.
const MAX_BUDGET: u64 = CYCLE_MASK as u64 * IDLE_CLOCKS as u64;

/// The bytes in the longest instruction.
const LONGEST: usize = 4;

/// What a cycle takes from a budget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cost(i32);

impl Cost {
    /// More than any budget.
    pub const SLOW: Self = Self(1 << 28);
    const IDLE: Self = Self::of_cycle(IDLE_CLOCKS);

    #[inline(always)]
    pub const fn of_cycle(clocks: u8) -> Self {
        Self((clocks as i32) << CYCLE_BITS | 1)
    }
}

/// What the CPU may spend before the next event that concerns it.
#[derive(Clone, Copy, Default)]
pub struct Budget(i32);

impl Budget {
    pub const NONE: Self = Self(-1);

    #[inline(always)]
    pub fn of_clocks(clocks: u64) -> Self {
        Self((clocks as i32) << CYCLE_BITS | CYCLE_MASK)
    }

    #[inline(always)]
    pub fn is_spent(self) -> bool {
        self.0 < 0
    }

    /// Spends again what has gone since the budget was `earlier`, as often as it can afford and at most `times`.
    pub fn repeat(&mut self, earlier: Self, times: i32) {
        let cost = earlier.0 - self.0;
        self.0 -= (self.0 / cost).min(times) * cost;
    }

    #[inline(always)]
    fn pay(&mut self, cost: Cost) -> bool {
        let left = self.0 - cost.0;
        if left < 0 {
            std::hint::cold_path();
            return false;
        }
        self.0 = left;
        true
    }
}

/// It never escapes from the CPU's loop, so its fields can live in registers. With `AHEAD`, the CPU is running ahead of
/// a cartridge chip, as `speculation` describes.
struct BudgetBus<'a, O, const AHEAD: bool> {
    system: &'a mut System,
    rom: &'a [u8],
    observer: &'a mut O,
    budget: Budget,
    /// The bytes of this instruction that are yet to be fetched, and the cost of each.
    code: u32,
    fetch_cost: Cost,
}

impl<O: Observer, const AHEAD: bool> BudgetBus<'_, O, AHEAD> {
    /// Reads the instruction at `address` ahead, if it lies in plain memory and the budget covers its fetches.
    #[inline(always)]
    fn prefetch(&mut self, address: u32) -> bool {
        let page = self.system.pages.at(address);
        if AHEAD && page.cost == Cost::SLOW {
            let Some(found) = self.system.read_ahead(address) else { return false };
            (self.code, self.fetch_cost) = found;
            return self.budget.0 >= LONGEST as i32 * self.fetch_cost.0;
        }
        if self.budget.0 < LONGEST as i32 * page.cost.0 || address % PAGE_SIZE > PAGE_SIZE - LONGEST as u32 {
            return false;
        }
        let index = page.index(address) as usize;
        let word_at =
            |memory: &[u8], index: usize| memory.get(index..index + LONGEST)?.try_into().ok().map(u32::from_le_bytes);
        let code = word_at(self.rom, index).or_else(|| word_at(&self.system.work_ram[..], index % WORK_RAM_SIZE));
        let Some(code) = code else { return false };
        (self.code, self.fetch_cost) = (code, page.cost);
        true
    }

    /// Tells the chip of the access that has just been paid for.
    #[inline(always)]
    fn note(&mut self, address: u32) {
        if AHEAD {
            let time = self.system.time_with(self.budget) - u64::from(READ_LEAD);
            self.system.cartridge.note_access(time, address);
        }
    }

    /// Runs `cycle` in full, out of line.
    #[inline(always)]
    fn in_full<T: Default>(&mut self, cycle: impl FnOnce(&mut System, &mut O) -> T) -> T {
        if AHEAD {
            let left = std::mem::replace(&mut self.budget, Budget::NONE);
            return self.system.once_confirmed(left, self.observer, cycle);
        }
        let result;
        (self.budget, result) = self.system.between_budgets(self.budget, self.observer, cycle);
        result
    }
}

impl<O: Observer, const AHEAD: bool> Bus for BudgetBus<'_, O, AHEAD> {
    #[inline(always)]
    fn fetch(&mut self, address: u32, _: Pins) -> u8 {
        let value = self.code as u8;
        self.code >>= 8;
        self.budget.0 -= self.fetch_cost.0;
        self.note(address);
        self.system.state.open_bus = value;
        value
    }

    #[inline(always)]
    fn read(&mut self, address: u32, _: Pins) -> u8 {
        let page = self.system.pages.at(address);
        if !self.budget.pay(page.cost) {
            if AHEAD && let Some((budget, value)) = self.system.read_on_budget(self.budget, address) {
                self.budget = budget;
                return value;
            }
            return self.in_full(move |system, observer| system.read_cycle(address, Access::Data, observer));
        }
        self.note(address);
        let index = page.index(address) as usize;
        let value = match self.rom.get(index) {
            Some(&byte) => byte,
            None => self.system.work_ram[index % WORK_RAM_SIZE],
        };
        self.system.state.open_bus = value;
        value
    }

    #[inline(always)]
    fn write(&mut self, address: u32, value: u8, _: Pins) {
        let page = self.system.pages.at(address);
        let index = page.index(address);
        if index & IN_WORK_RAM != 0 && self.budget.pay(page.cost) {
            if AHEAD {
                let offset = index % WORK_RAM_SIZE as u32;
                self.system.speculation.will_write(offset, self.system.work_ram[offset as usize]);
            }
            self.system.write_work_ram(index as usize, value);
            self.system.state.open_bus = value;
        } else {
            self.in_full(move |system, observer| system.write_cycle(address, value, Access::Data, observer));
        }
    }

    #[inline(always)]
    fn idle(&mut self, _: u32, _: Pins) {
        if !self.budget.pay(Cost::IDLE) {
            self.in_full(|system, observer| system.idle_cycle(observer));
        }
    }

    /// It follows the opcode fetch, so the budget for a longer instruction's fetches covers it.
    #[inline(always)]
    fn implied(&mut self, _: u32, _: Pins) {
        self.budget.0 -= Cost::IDLE.0;
    }

    #[inline(always)]
    fn reserved_operand(&mut self, address: u32, pins: Pins) {
        self.fetch(address, pins);
    }

    #[inline(always)]
    fn wait(&mut self, _: u32, _: Pins) -> bool {
        self.in_full(|system, observer| system.wait_cycle(observer))
    }

    #[inline(always)]
    fn irq_masked(&mut self, masked: bool) {
        self.system.irq_masked = masked;
        if self.system.state.interrupts.need_sampling(masked) || self.system.chip.may_irq {
            self.halted();
        }
    }

    #[inline(always)]
    fn halted(&mut self) {
        if AHEAD {
            self.system.confirm(self.budget, self.observer);
        } else {
            self.system.withdraw_budget(self.budget, self.observer);
        }
        self.budget = Budget::NONE;
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        if !self.system.watch.may_repeat(cpu) {
            return;
        }
        let cpu = *cpu;
        if AHEAD {
            self.budget = self.system.skip_passes_on_budget(self.budget, cpu);
        } else {
            self.in_full(move |system, observer| system.skip_passes(cpu, observer));
        }
    }
}

impl System {
    pub(super) fn run_on_budget(&mut self, cpu: &mut Cpu, rom: &[u8], observer: &mut impl Observer) {
        self.watch.disturb();
        let budget = self.grant_budget();
        self.spend_budget::<false>(budget, cpu, rom, observer);
    }

    /// The hot loop: runs whole instructions for as long as there is a budget for them.
    #[inline(never)]
    pub(super) fn spend_budget<const AHEAD: bool>(
        &mut self,
        budget: Budget,
        cpu: &mut Cpu,
        rom: &[u8],
        observer: &mut impl Observer,
    ) {
        let mut bus = BudgetBus::<_, AHEAD> { system: self, rom, observer, budget, code: 0, fetch_cost: Cost::SLOW };

        while bus.prefetch(cpu.program_address()) {
            let opcode = cpu.fetch_opcode(&mut bus);
            cpu.execute(&mut bus, opcode);
        }

        bus.halted();
    }

    #[inline(never)]
    fn between_budgets<O: Observer, T>(
        &mut self,
        left: Budget,
        observer: &mut O,
        work: impl FnOnce(&mut Self, &mut O) -> T,
    ) -> (Budget, T) {
        self.settle(left, observer);
        let result = work(self, observer);
        (self.grant_budget(), result)
    }

    #[inline(never)]
    fn once_confirmed<O: Observer, T: Default>(
        &mut self,
        left: Budget,
        observer: &mut O,
        work: impl FnOnce(&mut Self, &mut O) -> T,
    ) -> T {
        if self.confirm(left, observer) { work(self, observer) } else { T::default() }
    }

    /// Ahead of a chip, reads what has no page but can be read with no effect: the chip's RAM, and $4212.
    #[inline(never)]
    fn read_on_budget(&mut self, mut budget: Budget, address: u32) -> Option<(Budget, u8)> {
        let memory = if address & 0x40_FFFF == 0x4212 { None } else { Some(self.read_ahead(address)?) };
        if !budget.pay(memory.map_or(Cost::IDLE, |(_, cost)| cost)) {
            return None;
        }
        let time = self.time_with(budget) - u64::from(READ_LEAD);
        let Some((bytes, _)) = memory else {
            let (status, stable_until) = self.state.status_at(time);
            self.watch.read_until(stable_until);
            return (stable_until > time).then_some((budget, status));
        };
        self.cartridge.note_access(time, address);
        self.state.open_bus = bytes as u8;
        Some((budget, bytes as u8))
    }

    /// The time with only `left` of the budget unspent, if no refresh comes between.
    #[inline(always)]
    pub(super) fn time_with(&self, left: Budget) -> u64 {
        self.state.beam.now + ((self.granted_budget.0 - left.0) >> CYCLE_BITS) as u64
    }

    #[inline(always)]
    fn grant_budget(&mut self) -> Budget {
        self.granted_budget = if self.needs_every_cycle() {
            Budget::NONE
        } else {
            let time = self.bus_time();
            if time >= self.horizon {
                self.horizon = time + self.clocks_before(self.quiet_until()).min(MAX_BUDGET);
            }
            Budget::of_clocks(self.horizon - time)
        };
        self.granted_budget
    }

    /// Brings the clock up to what the CPU has spent.
    #[inline(always)]
    pub(super) fn settle(&mut self, left: Budget, observer: &mut impl Observer) {
        let spent = self.granted_budget.0 - left.0;
        self.advance((spent >> CYCLE_BITS) as u64, observer);
        self.state.math.run((spent & CYCLE_MASK) as u16);
    }

    #[inline(never)]
    fn withdraw_budget(&mut self, left: Budget, observer: &mut impl Observer) {
        self.settle(left, observer);
        self.granted_budget = Budget::NONE;
    }
}
