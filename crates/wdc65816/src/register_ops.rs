//! Instructions that work on the registers and the stack.

use crate::alu::{Modify, mask};
use crate::registers::long;
use crate::{Access, Bus, Cpu, Exec};

impl Cpu {
    #[inline(always)]
    pub(crate) fn modify_a(&mut self, operation: Modify) {
        by_width!(self.p.m, |wide| self.a = self.a & !mask(wide) | self.modify(operation, self.a & mask(wide), wide))
    }

    #[inline(always)]
    fn index_value(&mut self, value: u16) -> u16 {
        by_width!(self.p.x, |wide| self.flagged(value, wide))
    }
}

impl<B: Bus> Exec<'_, B> {
    #[inline(always)]
    pub fn set_a(&mut self, value: u16) {
        let cpu = self.implied();
        by_width!(cpu.p.m, |wide| cpu.load_a(value, wide))
    }

    #[inline(always)]
    pub fn set_x(&mut self, value: u16) {
        self.cpu.x = self.implied().index_value(value);
    }

    #[inline(always)]
    pub fn set_y(&mut self, value: u16) {
        self.cpu.y = self.implied().index_value(value);
    }

    /// A transfer that is 16 bits wide in any mode. Returns the value to store.
    #[inline(always)]
    pub fn transfer_word(&mut self, value: u16) -> u16 {
        self.implied().flagged(value, true)
    }

    #[inline(always)]
    pub fn set_s(&mut self, value: u16) {
        self.implied().s = value;
        self.cpu.confine_stack();
    }

    #[inline(always)]
    pub fn xba(&mut self) {
        self.idle();
        self.idle();
        self.cpu.a = self.cpu.a.swap_bytes();
        self.cpu.flagged(self.cpu.a, false);
    }

    #[inline(always)]
    pub fn xce(&mut self) {
        let cpu = self.implied();
        (cpu.e, cpu.p.c) = (cpu.p.c, cpu.e);
        cpu.apply_modes();
    }

    #[inline(always)]
    pub fn mask_irq(&mut self, masked: bool) {
        self.cpu.p.i = masked;
        self.bus.irq_masked(masked);
    }

    /// CLI and SEI change the flag after their last cycle has sampled the IRQ line.
    #[inline(always)]
    pub fn set_i(&mut self, masked: bool) {
        self.implied();
        self.mask_irq(masked);
    }

    #[inline(always)]
    pub fn set_p(&mut self, value: u8) {
        self.cpu.p = value.into();
        self.cpu.apply_modes();
        self.bus.irq_masked(self.cpu.p.i);
    }

    /// SEP, or with `false` REP.
    #[inline(always)]
    pub fn change_flags(&mut self, to: bool) {
        let bits = self.fetch();
        self.idle_on_operand();
        let p = &mut self.cpu.p;
        // Nearly every use changes the register widths alone, and need not touch the other flags.
        if bits & !0x30 == 0 {
            p.m = if bits & 0x20 != 0 { to } else { p.m };
            p.x = if bits & 0x10 != 0 { to } else { p.x };
            self.cpu.apply_modes();
        } else {
            let old = u8::from(*p);
            self.set_p(if to { old | bits } else { old & !bits });
        }
    }

    #[inline(always)]
    pub fn push_register(&mut self, value: u16, narrow: bool) {
        self.idle();
        if !narrow {
            self.push_unconfined((value >> 8) as u8);
        }
        self.push(value as u8);
    }

    /// The two internal cycles that start every pull and return.
    #[inline(always)]
    pub fn before_pull(&mut self) -> &mut Self {
        self.idle();
        self.idle();
        self
    }

    /// Pulls a register, and sets N and Z.
    #[inline(always)]
    pub fn pull_register(&mut self, narrow: bool) -> u16 {
        let low = self.before_pull().pull();
        by_width!(narrow, |wide| {
            let high = if wide { self.pull_unconfined() } else { 0 };
            self.cpu.flagged(u16::from_le_bytes([low, high]), wide)
        })
    }

    #[inline(always)]
    pub fn pla(&mut self) {
        let narrow = self.cpu.p.m;
        self.cpu.a = self.cpu.a & !mask(!narrow) | self.pull_register(narrow);
    }

    #[inline(always)]
    pub fn plp(&mut self) {
        let value = self.before_pull().pull();
        self.set_p(value);
    }

    #[inline(always)]
    pub fn plb(&mut self) {
        self.cpu.dbr = self.before_pull().pull_unconfined();
        self.cpu.flagged(self.cpu.dbr.into(), false);
        self.cpu.confine_stack();
    }

    #[inline(always)]
    pub fn pld(&mut self) {
        let value = self.before_pull().pull_word_unconfined();
        self.cpu.d = self.cpu.flagged(value, true);
        self.cpu.confine_stack();
    }

    #[inline(always)]
    pub fn phd(&mut self) {
        self.idle();
        self.push_word_unconfined(self.cpu.d);
    }

    #[inline(always)]
    pub fn pea(&mut self) {
        let value = self.fetch_word();
        self.push_word_unconfined(value);
    }

    #[inline(always)]
    pub fn pei(&mut self) {
        let offset = self.direct_offset();
        let value = self.read_word(0, self.cpu.d.wrapping_add(offset), Access::Data);
        self.push_word_unconfined(value);
    }

    #[inline(always)]
    pub fn per(&mut self) {
        let target = self.long_branch_target();
        self.push_word_unconfined(target);
    }

    /// One byte of MVN (`step` 1) or MVP (`step` -1). The instruction then runs again until the count is spent.
    #[inline(always)]
    pub fn move_byte(&mut self, step: i16) {
        self.cpu.dbr = self.fetch();
        let source = long(self.fetch(), self.cpu.x);
        let target = long(self.cpu.dbr, self.cpu.y);
        let value = self.read(source);
        self.write(target, value);
        self.idle_at(target);
        self.idle_at(target);
        let cpu = &mut *self.cpu;
        cpu.x = cpu.x.wrapping_add_signed(step) & mask(!cpu.p.x);
        cpu.y = cpu.y.wrapping_add_signed(step) & mask(!cpu.p.x);
        cpu.a = cpu.a.wrapping_sub(1);
        if cpu.a != 0xFFFF {
            cpu.pc = cpu.pc.wrapping_sub(3);
        }
    }
}
