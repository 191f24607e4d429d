//! Builds small cartridges.
#![allow(dead_code, reason = "each test binary uses a part")]

pub const NOP: u8 = 0xEA;
pub const WAI: u8 = 0xCB;
pub const CLI: u8 = 0x58;
pub const RTI: u8 = 0x40;
pub const INX: u8 = 0xE8;

pub const START: u16 = 0x8000;
pub const NMI_HANDLER: u16 = 0xD000;
pub const IRQ_HANDLER: u16 = 0xD800;
pub const BRK_HANDLER: u16 = 0xDF00;
pub const DATA: u16 = 0xE000;

/// A 32 KiB LoROM cartridge with 2 KiB of RAM. Its code starts in native mode with 8-bit registers and IRQs masked.
#[derive(Clone)]
pub struct Program {
    pub image: Vec<u8>,
    pub at: u16,
}

impl Program {
    pub fn new() -> Self {
        let mut program = Self { image: vec![0; 0x8000], at: START };
        program.org(0xFFC0).bytes(b"SUPERCYCLE TEST      \x20\x02\x05\x01\x01");
        for (vector, target) in
            [(0xFFE4, BRK_HANDLER), (0xFFE6, BRK_HANDLER), (0xFFEA, NMI_HANDLER), (0xFFEE, IRQ_HANDLER)]
        {
            program.org(target).bytes(&[RTI]).org(vector).bytes(&target.to_le_bytes());
        }
        program.org(0xFFFC).bytes(&START.to_le_bytes()).org(START).bytes(&[0x78, 0x18, 0xFB]);
        program
    }

    pub fn org(&mut self, address: u16) -> &mut Self {
        self.at = address;
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.image[usize::from(self.at - START)..][..bytes.len()].copy_from_slice(bytes);
        self.at = self.at.wrapping_add(bytes.len() as u16);
        self
    }

    pub fn absolute(&mut self, opcode: u8, address: u16) -> &mut Self {
        self.bytes(&[opcode]).bytes(&address.to_le_bytes())
    }

    pub fn load(&mut self, address: u16) -> &mut Self {
        self.absolute(0xAD, address)
    }

    /// Stores each value at the next address.
    pub fn store(&mut self, address: u16, values: &[u8]) -> &mut Self {
        for (address, &value) in (address..).zip(values) {
            self.bytes(&[0xA9, value]).absolute(0x8D, address);
        }
        self
    }

    pub fn nops(&mut self, count: usize) -> &mut Self {
        self.bytes(&vec![NOP; count])
    }

    /// Polls $4212 until vblank has begun, or with `false` ended.
    pub fn wait_for_vblank(&mut self, begun: bool) -> &mut Self {
        self.load(0x4212).bytes(&[if begun { 0x10 } else { 0x30 }, 0xFB])
    }

    /// Waits, with IRQs masked, for a dot of a line.
    pub fn wait_for_dot(&mut self, line: u8, dot: u16) -> &mut Self {
        self.store(0x4207, &dot.to_le_bytes()).store(0x4209, &[line, 0]).store(0x4200, &[0x30]);
        self.bytes(&[WAI]).absolute(0x9C, 0x4200)
    }

    /// Sets up a channel. `count` is also the address of indirect HDMA data.
    pub fn channel(&mut self, channel: u16, control: u8, b_address: u8, a_address: u32, count: u16) -> &mut Self {
        let base = 0x4300 + 16 * channel;
        self.store(base, &[control, b_address]).store(base + 2, &a_address.to_le_bytes()[..3]);
        self.store(base + 5, &count.to_le_bytes()).store(base + 7, &[0])
    }

    pub fn forever(&mut self) -> &mut Self {
        self.bytes(&[0x80, 0xFE])
    }

    /// Sends `code` to $0200 through the boot ROM, and starts it.
    pub fn upload(&mut self, code: &[u8]) -> &mut Self {
        let program = self;
        let wait_for = |program: &mut Program, value| {
            _ = program.bytes(&[0xA9, value]).absolute(0xCD, 0x2140).bytes(&[0xD0, 0xFB])
        };
        wait_for(program, 0xAA);
        program.store(0x2141, &[1, 0x00, 0x02]).store(0x2140, &[0xCC]);
        wait_for(program, 0xCC);
        for (index, &byte) in (0..).zip(code) {
            program.store(0x2141, &[byte]).store(0x2140, &[index]);
            wait_for(program, index);
        }
        program.store(0x2141, &[0, 0x00, 0x02]).store(0x2140, &[code.len() as u8 + 1])
    }
}
