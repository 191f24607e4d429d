//! The addressing modes. Each runs the cycles that find an operand, and returns where it is.

use crate::{Access, Bus, Exec, registers::long};

/// Where an operand lies, with the CPU that will use it.
pub(crate) struct Operand<'e, 'a, B> {
    pub exec: &'e mut Exec<'a, B>,
    /// The addresses of its low and high byte, or `None` if it follows the opcode.
    pub bytes: Option<[u32; 2]>,
}

/// Whether an indexed mode may leave out its carry cycle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum For {
    Read,
    Write,
}

impl<'a, B: Bus> Exec<'a, B> {
    /// An operand whose second byte may lie in the next bank.
    #[inline(always)]
    fn far(&mut self, address: u32) -> Operand<'_, 'a, B> {
        Operand { exec: self, bytes: Some([address & 0xFF_FFFF, (address + 1) & 0xFF_FFFF]) }
    }

    #[inline(always)]
    fn in_bank_zero(&mut self, address: u16) -> Operand<'_, 'a, B> {
        Operand { exec: self, bytes: Some([address.into(), address.wrapping_add(1).into()]) }
    }

    #[inline(always)]
    fn in_data_bank(&mut self, offset: u16) -> Operand<'_, 'a, B> {
        self.far(long(self.cpu.dbr, offset))
    }

    #[inline(always)]
    fn indexed(&mut self, base: u16, index: u16, purpose: For) -> Operand<'_, 'a, B> {
        let sum = base.wrapping_add(index);
        if purpose == For::Write || !self.cpu.p.x || (sum ^ base) > 0xFF {
            self.idle_at(long(self.cpu.dbr, base & 0xFF00 | sum & 0xFF));
        }
        self.far(long(self.cpu.dbr, base) + u32::from(index))
    }

    /// Fetches a direct-page offset. A direct page that is not page-aligned costs a cycle.
    #[inline(always)]
    pub fn direct_offset(&mut self) -> u16 {
        let offset = self.fetch();
        if self.cpu.d & 0xFF != 0 {
            self.idle_on_operand();
        }
        offset.into()
    }

    /// In emulation mode an aligned direct page wraps as the 6502's zero page does.
    #[inline(always)]
    fn direct_address(&self, offset: u16) -> u16 {
        let wraps = self.cpu.e && self.cpu.d & 0xFF == 0;
        self.cpu.d.wrapping_add(if wraps { offset & 0xFF } else { offset })
    }

    #[inline(always)]
    fn direct_pointer(&mut self) -> u16 {
        let offset = self.direct_offset();
        let low = self.read(self.cpu.d.wrapping_add(offset).into());
        u16::from_le_bytes([low, self.read(self.direct_address(offset + 1).into())])
    }

    /// Reads a 24-bit pointer from bank 0.
    #[inline(always)]
    pub fn long_pointer(&mut self, at: u16) -> u32 {
        let offset = self.read_word(0, at, Access::Data);
        long(self.read(at.wrapping_add(2).into()), offset)
    }

    #[inline(always)]
    fn stack_address(&mut self) -> u16 {
        let offset = self.fetch();
        self.idle_on_operand();
        self.cpu.s.wrapping_add(offset.into())
    }

    /// `#n`
    #[inline(always)]
    pub fn immediate(&mut self) -> Operand<'_, 'a, B> {
        Operand { exec: self, bytes: None }
    }

    /// `a`
    #[inline(always)]
    pub fn absolute(&mut self) -> Operand<'_, 'a, B> {
        let offset = self.fetch_word();
        self.in_data_bank(offset)
    }

    /// `a,X`
    #[inline(always)]
    pub fn absolute_x(&mut self, purpose: For) -> Operand<'_, 'a, B> {
        let base = self.fetch_word();
        self.indexed(base, self.cpu.x, purpose)
    }

    /// `a,Y`
    #[inline(always)]
    pub fn absolute_y(&mut self, purpose: For) -> Operand<'_, 'a, B> {
        let base = self.fetch_word();
        self.indexed(base, self.cpu.y, purpose)
    }

    /// `al`, and with an index `al,X`
    #[inline(always)]
    pub fn long(&mut self, index: u16) -> Operand<'_, 'a, B> {
        let offset = self.fetch_word();
        let base = long(self.fetch(), offset);
        self.far(base + u32::from(index))
    }

    /// `d`
    #[inline(always)]
    pub fn direct(&mut self) -> Operand<'_, 'a, B> {
        let offset = self.direct_offset();
        self.in_bank_zero(self.cpu.d.wrapping_add(offset))
    }

    /// `d,X` and `d,Y`
    #[inline(always)]
    pub fn direct_indexed(&mut self, index: u16) -> Operand<'_, 'a, B> {
        let offset = self.direct_offset();
        self.idle_on_operand();
        self.in_bank_zero(self.direct_address(offset.wrapping_add(index)))
    }

    /// `(d)`
    #[inline(always)]
    pub fn indirect(&mut self) -> Operand<'_, 'a, B> {
        let pointer = self.direct_pointer();
        self.in_data_bank(pointer)
    }

    /// `(d,X)`. In emulation mode the pointer's second byte stays in the page of its first, even when the direct page
    /// is not aligned (gilyon's cputest).
    #[inline(always)]
    pub fn indirect_x(&mut self) -> Operand<'_, 'a, B> {
        let offset = self.direct_offset();
        self.idle_on_operand();
        let first = self.direct_address(offset.wrapping_add(self.cpu.x));
        let next = first.wrapping_add(1);
        let second = if self.cpu.e { first & 0xFF00 | next & 0xFF } else { next };
        let low = self.read(first.into());
        let pointer = u16::from_le_bytes([low, self.read(second.into())]);
        self.in_data_bank(pointer)
    }

    /// `(d),Y`
    #[inline(always)]
    pub fn indirect_y(&mut self, purpose: For) -> Operand<'_, 'a, B> {
        let base = self.direct_pointer();
        self.indexed(base, self.cpu.y, purpose)
    }

    /// `[d]`, and with an index `[d],Y`
    #[inline(always)]
    pub fn indirect_long(&mut self, index: u16) -> Operand<'_, 'a, B> {
        let offset = self.direct_offset();
        let base = self.long_pointer(self.cpu.d.wrapping_add(offset));
        self.far(base + u32::from(index))
    }

    /// `d,S`
    #[inline(always)]
    pub fn stack(&mut self) -> Operand<'_, 'a, B> {
        let address = self.stack_address();
        self.in_bank_zero(address)
    }

    /// `(d,S),Y`
    #[inline(always)]
    pub fn stack_indirect_y(&mut self) -> Operand<'_, 'a, B> {
        let at = self.stack_address();
        let base = self.read_word(0, at, Access::Data);
        self.idle_at(at.wrapping_add(1).into());
        self.far(long(self.cpu.dbr, base) + u32::from(self.cpu.y))
    }
}
