//! The instructions that follow no common pattern, cycle by cycle.

use super::{BREAK, Bus, INTERRUPT, Spc700};

impl Spc700 {
    /// A store reads its target first, which clears a timer's output.
    #[inline(always)]
    pub(super) fn store(bus: &mut impl Bus, address: u16, value: u8) {
        bus.read(address);
        bus.write(address, value);
    }

    /// `dp, dp`: the source's value and the target's address.
    #[inline(always)]
    pub(super) fn direct_to_direct(&mut self, bus: &mut impl Bus) -> (u8, u16) {
        let source = self.direct(bus);
        (bus.read(source), self.direct(bus))
    }

    /// `dp, #imm`
    #[inline(always)]
    pub(super) fn immediate_to_direct(&mut self, bus: &mut impl Bus) -> (u8, u16) {
        (self.fetch(bus), self.direct(bus))
    }

    /// `(X), (Y)`
    #[inline(always)]
    pub(super) fn y_to_x(&mut self, bus: &mut impl Bus) -> (u8, u16) {
        let target = self.at_x(bus);
        (bus.read(self.in_page(self.y)), target)
    }

    /// `MOV dp, dp` does not read its target.
    #[inline(always)]
    pub(super) fn move_direct(&mut self, bus: &mut impl Bus) {
        let (value, address) = self.direct_to_direct(bus);
        bus.write(address, value);
    }

    #[inline(always)]
    pub(super) fn move_immediate(&mut self, bus: &mut impl Bus) {
        let (value, address) = self.immediate_to_direct(bus);
        Self::store(bus, address, value);
    }

    #[inline(always)]
    pub(super) fn store_indirect_indexed(&mut self, bus: &mut impl Bus) {
        let offset = self.fetch(bus);
        let address = self.pointer(bus, offset).wrapping_add(self.y.into());
        bus.idle();
        Self::store(bus, address, self.a);
    }

    /// `MOV (X)+, A` does not read its target.
    #[inline(always)]
    pub(super) fn store_and_advance(&mut self, bus: &mut impl Bus) {
        let address = self.at_x(bus);
        bus.idle();
        bus.write(address, self.a);
        self.x = self.x.wrapping_add(1);
    }

    #[inline(always)]
    pub(super) fn load_and_advance(&mut self, bus: &mut impl Bus) {
        let address = self.at_x(bus);
        self.a = self.test(bus.read(address));
        bus.idle();
        self.x = self.x.wrapping_add(1);
    }

    #[inline(always)]
    fn word_operand(&mut self, bus: &mut impl Bus) -> u16 {
        let offset = self.fetch(bus);
        let low = bus.read(self.in_page(offset));
        bus.idle();
        u16::from_le_bytes([low, bus.read(self.in_page(offset.wrapping_add(1)))])
    }

    #[inline(always)]
    pub(super) fn load_word(&mut self, bus: &mut impl Bus) {
        let value = self.word_operand(bus);
        [self.a, self.y] = self.test_word(value).to_le_bytes();
    }

    #[inline(always)]
    pub(super) fn store_word(&mut self, bus: &mut impl Bus) {
        let offset = self.fetch(bus);
        Self::store(bus, self.in_page(offset), self.a);
        bus.write(self.in_page(offset.wrapping_add(1)), self.y);
    }

    #[inline(always)]
    pub(super) fn add_word_from_memory(&mut self, bus: &mut impl Bus, subtract: bool) {
        let value = self.word_operand(bus);
        self.add_word(if subtract { !value } else { value }, subtract);
    }

    #[inline(always)]
    pub(super) fn compare_word(&mut self, bus: &mut impl Bus) {
        let offset = self.fetch(bus);
        let value = self.pointer(bus, offset);
        self.carry = self.ya() >= value;
        self.test_word(self.ya().wrapping_sub(value));
    }

    /// INCW and DECW write the low byte before they read the high one.
    #[inline(always)]
    pub(super) fn step_word(&mut self, bus: &mut impl Bus, step: u16) {
        let offset = self.fetch(bus);
        let (low, high) = (self.in_page(offset), self.in_page(offset.wrapping_add(1)));
        let partial = u16::from(bus.read(low)).wrapping_add(step);
        bus.write(low, partial as u8);
        let result = self.test_word(partial.wrapping_add(u16::from(bus.read(high)) << 8));
        bus.write(high, (result >> 8) as u8);
    }

    #[inline(always)]
    pub(super) fn multiply(&mut self, bus: &mut impl Bus) {
        self.implied(bus);
        Self::pause(bus, 7);
        [self.a, self.y] = (u16::from(self.y) * u16::from(self.a)).to_le_bytes();
        self.test(self.y);
    }

    #[inline(always)]
    fn write_bits(bus: &mut impl Bus, address: u16, old: u8, mask: u8, set: bool) {
        bus.write(address, if set { old | mask } else { old & !mask });
    }

    #[inline(always)]
    pub(super) fn change_bit(&mut self, bus: &mut impl Bus, mask: u8, set: bool) {
        let address = self.direct(bus);
        let old = bus.read(address);
        Self::write_bits(bus, address, old, mask, set);
    }

    /// TSET1 and TCLR1 read twice, and use the first value.
    #[inline(always)]
    pub(super) fn test_bits(&mut self, bus: &mut impl Bus, set: bool) {
        let address = self.absolute(bus);
        let old = bus.read(address);
        self.test(self.a.wrapping_sub(old));
        bus.read(address);
        Self::write_bits(bus, address, old, self.a, set);
    }

    #[inline(always)]
    pub(super) fn bit_to_carry(&mut self, bus: &mut impl Bus, idle_cycles: u8, combine: impl Fn(bool, bool) -> bool) {
        let (address, mask) = self.absolute_bit(bus);
        self.carry = combine(self.carry, bus.read(address) & mask != 0);
        Self::pause(bus, idle_cycles);
    }

    #[inline(always)]
    pub(super) fn carry_to_bit(&mut self, bus: &mut impl Bus) {
        let (address, mask) = self.absolute_bit(bus);
        let old = bus.read(address);
        bus.idle();
        Self::write_bits(bus, address, old, mask, self.carry);
    }

    #[inline(always)]
    pub(super) fn invert_bit(&mut self, bus: &mut impl Bus) {
        let (address, mask) = self.absolute_bit(bus);
        let old = bus.read(address);
        bus.write(address, old ^ mask);
    }

    #[inline(always)]
    pub(super) fn push_register(&mut self, bus: &mut impl Bus, value: u8) {
        self.implied(bus);
        self.push(bus, value);
        bus.idle();
    }

    #[inline(always)]
    pub(super) fn pull_register(&mut self, bus: &mut impl Bus) -> u8 {
        self.implied(bus);
        bus.idle();
        self.pull(bus)
    }

    #[inline(always)]
    pub(super) fn pull_psw(&mut self, bus: &mut impl Bus) {
        let psw = self.pull_register(bus);
        self.set_psw(psw);
    }

    #[inline(always)]
    fn displace(&mut self, bus: &mut impl Bus, displacement: u8, taken: bool) {
        if taken {
            Self::pause(bus, 2);
            self.pc = self.pc.wrapping_add_signed((displacement as i8).into());
        }
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, bus: &mut impl Bus, taken: bool) {
        let displacement = self.fetch(bus);
        self.displace(bus, displacement, taken);
    }

    #[inline(always)]
    pub(super) fn branch_on_bit(&mut self, bus: &mut impl Bus, mask: u8, set: bool) {
        let address = self.direct(bus);
        let value = bus.read(address);
        bus.idle();
        self.branch(bus, (value & mask != 0) == set);
    }

    /// `DBNZ dp` writes before it reads its displacement, so it can change that very byte.
    #[inline(always)]
    pub(super) fn count_down_memory(&mut self, bus: &mut impl Bus) {
        let address = self.direct(bus);
        let count = bus.read(address).wrapping_sub(1);
        bus.write(address, count);
        let displacement = bus.read(self.pc);
        self.pc = self.pc.wrapping_add(1);
        self.displace(bus, displacement, count != 0);
    }

    /// `DBNZ Y` reads its displacement twice.
    #[inline(always)]
    pub(super) fn count_down_y(&mut self, bus: &mut impl Bus) {
        bus.read(self.pc);
        bus.idle();
        self.y = self.y.wrapping_sub(1);
        self.branch(bus, self.y != 0);
    }

    #[inline(always)]
    pub(super) fn jump_indexed(&mut self, bus: &mut impl Bus) {
        let vector = self.absolute_indexed(bus, self.x);
        self.jump_through(bus, vector);
    }

    #[inline(always)]
    fn save_return(&mut self, bus: &mut impl Bus) {
        bus.idle();
        self.push_pc(bus);
        bus.idle();
    }

    #[inline(always)]
    pub(super) fn call(&mut self, bus: &mut impl Bus) {
        let target = self.absolute(bus);
        self.save_return(bus);
        bus.idle();
        self.pc = target;
    }

    #[inline(always)]
    pub(super) fn call_top_page(&mut self, bus: &mut impl Bus) {
        let offset = self.fetch(bus);
        self.save_return(bus);
        self.pc = 0xFF00 | u16::from(offset);
    }

    #[inline(always)]
    pub(super) fn call_table(&mut self, bus: &mut impl Bus, entry: u8) {
        self.implied(bus);
        self.save_return(bus);
        self.jump_through(bus, 0xFFDE - 2 * u16::from(entry));
    }

    #[inline(always)]
    pub(super) fn software_break(&mut self, bus: &mut impl Bus) {
        self.implied(bus);
        self.push_pc(bus);
        self.push(bus, self.psw());
        bus.idle();
        self.flags = self.flags & !INTERRUPT | BREAK;
        self.jump_through(bus, 0xFFDE);
    }

    #[inline(always)]
    pub(super) fn return_from_call(&mut self, bus: &mut impl Bus) {
        self.implied(bus);
        bus.idle();
        self.pull_pc(bus);
    }

    #[inline(always)]
    pub(super) fn return_from_break(&mut self, bus: &mut impl Bus) {
        self.pull_psw(bus);
        self.pull_pc(bus);
    }
}
