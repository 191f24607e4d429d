//! Branches, jumps, interrupts and halts.

use crate::{Access, Bus, Exec, Interrupt, Run};

/// The addresses of a vector in native and in emulation mode.
pub(crate) type Vector = [u16; 2];
pub(crate) const COP: Vector = [0xFFE4, 0xFFF4];
pub(crate) const BRK: Vector = [0xFFE6, 0xFFFE];
const NMI: Vector = [0xFFEA, 0xFFFA];
const IRQ: Vector = [0xFFEE, 0xFFFE];
const RESET: Vector = [0xFFFC, 0xFFFC];

impl<B: Bus> Exec<'_, B> {
    /// Goes to `target` in the same bank, and tells the bus if that may close a loop.
    #[inline(always)]
    fn go(&mut self, target: u16) {
        let back = target < self.cpu.pc;
        self.cpu.pc = target;
        if back {
            self.bus.looped(self.cpu);
        }
    }

    #[inline(always)]
    pub fn branch(&mut self, taken: bool) {
        let offset = self.fetch() as i8;
        if taken {
            let target = self.cpu.pc.wrapping_add_signed(offset.into());
            self.idle_on_operand();
            if self.cpu.e && (target ^ self.cpu.pc) > 0xFF {
                self.idle_on_operand();
            }
            self.go(target);
        }
    }

    #[inline(always)]
    pub fn long_branch_target(&mut self) -> u16 {
        let offset = self.fetch_word();
        self.idle_on_operand();
        self.cpu.pc.wrapping_add(offset)
    }

    #[inline(always)]
    pub fn brl(&mut self) {
        let target = self.long_branch_target();
        self.go(target);
    }

    #[inline(always)]
    pub fn jmp(&mut self) {
        let target = self.fetch_word();
        self.go(target);
    }

    #[inline(always)]
    pub fn jml(&mut self) {
        let target = self.fetch_word();
        self.cpu.pbr = self.fetch();
        self.go(target);
    }

    #[inline(always)]
    pub fn jmp_indirect(&mut self) {
        let pointer = self.fetch_word();
        self.cpu.pc = self.read_word(0, pointer, Access::Data);
    }

    #[inline(always)]
    pub fn jml_indirect(&mut self) {
        let pointer = self.fetch_word();
        let target = self.long_pointer(pointer);
        (self.cpu.pbr, self.cpu.pc) = ((target >> 16) as u8, target as u16);
    }

    #[inline(always)]
    fn jump_through_table(&mut self, table: u16) {
        self.idle_on_operand();
        self.cpu.pc = self.read_word(self.cpu.pbr, table.wrapping_add(self.cpu.x), Access::Data);
    }

    #[inline(always)]
    pub fn jmp_indexed(&mut self) {
        let table = self.fetch_word();
        self.jump_through_table(table);
    }

    #[inline(always)]
    pub fn jsr_indexed(&mut self) {
        let low = self.fetch();
        self.push_word_unconfined(self.cpu.pc);
        let table = u16::from_le_bytes([low, self.fetch_late()]);
        self.jump_through_table(table);
    }

    #[inline(always)]
    pub fn jsr(&mut self) {
        let target = self.fetch_word();
        self.idle_on_operand();
        self.push_word(self.cpu.pc.wrapping_sub(1));
        self.cpu.pc = target;
    }

    #[inline(always)]
    pub fn jsl(&mut self) {
        let target = self.fetch_word();
        self.push_unconfined(self.cpu.pbr);
        self.idle_at(self.cpu.s.wrapping_add(1).into());
        let bank = self.fetch_late();
        self.push_word_unconfined(self.cpu.pc.wrapping_sub(1));
        (self.cpu.pbr, self.cpu.pc) = (bank, target);
    }

    #[inline(always)]
    pub fn rts(&mut self) {
        let last = self.before_pull().pull_word();
        self.idle_at(self.cpu.s.into());
        self.cpu.pc = last.wrapping_add(1);
    }

    #[inline(always)]
    pub fn rtl(&mut self) {
        self.cpu.pc = self.before_pull().pull_word_unconfined().wrapping_add(1);
        self.cpu.pbr = self.pull_unconfined();
        self.cpu.confine_stack();
    }

    /// The pulled I flag counts at once, but the M and X pins change only when the instruction ends.
    #[inline(always)]
    pub fn rti(&mut self) {
        let status = self.before_pull().pull();
        self.mask_irq(status & 4 != 0);
        self.cpu.pc = self.pull_word();
        if !self.cpu.e {
            self.cpu.pbr = self.pull();
        }
        self.set_p(status);
    }

    #[inline(always)]
    fn take_vector(&mut self, vector: Vector) {
        self.mask_irq(true);
        self.cpu.p.d = false;
        self.cpu.pbr = 0;
        self.cpu.pc = self.read_word(0, vector[usize::from(self.cpu.e)], Access::Vector);
    }

    #[inline(always)]
    fn interrupt(&mut self, vector: Vector, status: u8) {
        if !self.cpu.e {
            self.push(self.cpu.pbr);
        }
        self.push_word(self.cpu.pc);
        self.push(status);
        self.take_vector(vector);
    }

    /// BRK and COP fetch a signature byte and skip it.
    #[inline(always)]
    pub fn software_interrupt(&mut self, vector: Vector) {
        self.fetch();
        self.interrupt(vector, self.cpu.p.into());
    }

    /// In emulation mode a clear bit 4 in the pushed flags tells an IRQ from BRK.
    pub fn hardware_interrupt(&mut self, interrupt: Interrupt) {
        self.idle();
        let status = u8::from(self.cpu.p) & if self.cpu.e { !0x10 } else { 0xFF };
        self.interrupt(if interrupt == Interrupt::Nmi { NMI } else { IRQ }, status);
    }

    /// A reset is an interrupt whose three pushes are reads.
    pub fn reset(&mut self) {
        let cpu = &mut *self.cpu;
        (cpu.e, cpu.d, cpu.dbr, cpu.pbr, cpu.run) = (true, 0, 0, 0, Run::Running);
        cpu.apply_modes();
        self.read_as(self.cpu.program_address(), Access::Opcode);
        self.idle();
        for _ in 0..3 {
            self.read(self.cpu.s.into());
            self.cpu.s -= 1;
            self.cpu.confine_stack();
        }
        self.take_vector(RESET);
    }

    #[inline(always)]
    pub fn wdm(&mut self) {
        self.bus.reserved_operand(self.cpu.program_address(), self.pins(Access::Internal));
        self.cpu.pc = self.cpu.pc.wrapping_add(1);
    }

    /// WAI and STP take at least two internal cycles.
    #[inline(always)]
    pub fn halt(&mut self, run: Run) {
        self.cpu.run = run;
        self.halted_cycle();
        self.halted_cycle();
        self.bus.halted();
    }

    #[inline(always)]
    pub fn halted_cycle(&mut self) {
        if self.cpu.run != Run::Waiting {
            self.idle();
            if self.cpu.run == Run::Waking {
                self.cpu.run = Run::Running;
            }
        } else if self.bus.wait(self.cpu.program_address(), self.pins(Access::Internal)) {
            self.cpu.run = Run::Waking;
        }
    }
}
