//! Instructions that read, write or modify an operand.

use crate::addressing::Operand;
use crate::alu::Modify;
use crate::{Access, Bus, Pins};

/// Defines instructions that read an operand as wide as the flag `$narrow` says, and then work on the registers.
macro_rules! reads {
    ($($name:ident($narrow:ident) => |$cpu:ident, $value:ident, $wide:ident| $work:expr;)*) => {$(
        #[inline(always)]
        pub fn $name(mut self) {
            by_width!(self.exec.cpu.p.$narrow, |$wide| {
                let $value = self.load($wide);
                let $cpu = &mut *self.exec.cpu;
                $work
            })
        }
    )*};
}

impl<B: Bus> Operand<'_, '_, B> {
    #[inline(always)]
    fn load_byte(&mut self, index: usize) -> u8 {
        match self.bytes {
            Some(bytes) => self.exec.read(bytes[index]),
            None => self.exec.fetch(),
        }
    }

    #[inline(always)]
    fn load(&mut self, wide: bool) -> u16 {
        let low = self.load_byte(0);
        u16::from_le_bytes([low, if wide { self.load_byte(1) } else { 0 }])
    }

    reads! {
        lda(m) => |cpu, value, wide| cpu.load_a(value, wide);
        ora(m) => |cpu, value, wide| cpu.load_a(cpu.a | value, wide);
        and(m) => |cpu, value, wide| cpu.load_a(cpu.a & value, wide);
        eor(m) => |cpu, value, wide| cpu.load_a(cpu.a ^ value, wide);
        adc(m) => |cpu, value, wide| cpu.add(value, false, wide);
        sbc(m) => |cpu, value, wide| cpu.add(value, true, wide);
        cmp(m) => |cpu, value, wide| cpu.compare(cpu.a, value, wide);
        bit(m) => |cpu, value, wide| cpu.test_bits(value, wide);
        bit_zero_only(m) => |cpu, value, wide| cpu.p.z = cpu.a & value == 0;
        ldx(x) => |cpu, value, wide| cpu.x = cpu.flagged(value, wide);
        ldy(x) => |cpu, value, wide| cpu.y = cpu.flagged(value, wide);
        cpx(x) => |cpu, value, wide| cpu.compare(cpu.x, value, wide);
        cpy(x) => |cpu, value, wide| cpu.compare(cpu.y, value, wide);
    }

    #[inline(always)]
    fn addresses(&self) -> [u32; 2] {
        self.bytes.expect("no opcode writes to an immediate operand")
    }

    #[inline(always)]
    fn store(self, value: u16, narrow: bool) {
        let [low, high] = self.addresses();
        self.exec.write(low, value as u8);
        if !narrow {
            self.exec.write(high, (value >> 8) as u8);
        }
    }

    #[inline(always)]
    pub fn sta(self) {
        let cpu = *self.exec.cpu;
        self.store(cpu.a, cpu.p.m);
    }

    #[inline(always)]
    pub fn stx(self) {
        let cpu = *self.exec.cpu;
        self.store(cpu.x, cpu.p.x);
    }

    #[inline(always)]
    pub fn sty(self) {
        let cpu = *self.exec.cpu;
        self.store(cpu.y, cpu.p.x);
    }

    #[inline(always)]
    pub fn stz(self) {
        let narrow = self.exec.cpu.p.m;
        self.store(0, narrow);
    }

    /// The high byte is written first. In emulation mode the middle cycle writes the old value back.
    #[inline(always)]
    pub fn modify(self, operation: Modify) {
        let [low, high] = self.addresses();
        let data = Pins { lock: true, ..self.exec.pins(Access::Data) };
        let internal = Pins { access: Access::Internal, ..data };
        let (cpu, bus) = (&mut *self.exec.cpu, &mut *self.exec.bus);
        let first = bus.read(low, data);
        let result = if cpu.p.m {
            if cpu.e {
                bus.write(low, first, internal);
            } else {
                bus.idle(low, internal);
            }
            cpu.modify(operation, first.into(), false)
        } else {
            let value = u16::from_le_bytes([first, bus.read(high, data)]);
            bus.idle(high, internal);
            let result = cpu.modify(operation, value, true);
            bus.write(high, (result >> 8) as u8, data);
            result
        };
        bus.write(low, result as u8, data);
    }
}
