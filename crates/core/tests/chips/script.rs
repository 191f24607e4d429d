//! A cartridge that makes a list of accesses and keeps what it reads, in work RAM, for any emulator to be asked for.

/// The script writes this just before its results once it has ended.
pub const END_MARK: &[u8; 16] = b"the script ended";
const RESULTS: u32 = 0x7F_0000;

pub struct Script {
    pub image: Vec<u8>,
    whole_banks: bool,
    /// Where bank 0 is in the image.
    origin: usize,
    /// Where the next instruction goes.
    address: u32,
    /// The bytes read so far.
    pub results: usize,
}

impl Script {
    /// `kind` is the header's map, chipset, chip subtype and RAM size. The code takes the upper halves of the banks.
    pub fn new(title: &[u8], kind: [u8; 4], mut image: Vec<u8>) -> Self {
        let [map, chipset, subtype, ram] = kind;
        let (whole_banks, size) = (matches!(map & 15, 1 | 5 | 10), image.len().next_power_of_two().ilog2() as u8 - 10);
        let origin = if map & 15 == 5 { 4 << 20 } else { 0 };
        let header = &mut image[origin + if whole_banks { 0xFFB0 } else { 0x7FB0 }..][..0x50];
        header.fill(0);
        header[0x10..0x25].fill(b' ');
        header[0x10..][..title.len()].copy_from_slice(title);
        header[0x25..0x30].copy_from_slice(&[map, chipset, size, ram, 0, 0x33, 0, 0xCB, 0xED, 0x34, 0x12]);
        (header[0x0F], header[0x4D]) = (subtype, 0x80);
        let mut script = Self { image, whole_banks, origin, address: 0x8000, results: 0 };
        // Native mode, with 16-bit index registers.
        script.code(&[0x78, 0x18, 0xFB, 0xC2, 0x10]);
        script
    }

    fn put(&mut self, code: &[u8]) {
        let address = self.address as usize;
        let offset = if self.whole_banks { address } else { address >> 16 << 15 | address & 0x7FFF };
        self.image[self.origin + offset..][..code.len()].copy_from_slice(code);
        self.address += code.len() as u32;
    }

    pub fn code(&mut self, code: &[u8]) -> &mut Self {
        if self.address & 0xFFFF > 0xFF00 {
            let bank = (self.address >> 16) + 1;
            self.put(&long(0x5C, bank << 16 | 0x8000));
            self.address = bank << 16 | 0x8000;
        }
        self.put(code);
        self
    }

    /// Writes each value to the next address.
    pub fn write(&mut self, address: u32, values: &[u8]) -> &mut Self {
        for (address, &value) in (address..).zip(values) {
            self.code(&[0xA9, value]).code(&long(0x8F, address));
        }
        self
    }

    /// Writes each value to the same address.
    pub fn send(&mut self, address: u32, values: &[u8]) -> &mut Self {
        values.iter().fold(self, |script, &value| script.write(address, &[value]))
    }

    /// Reads each of `count` addresses.
    pub fn read(&mut self, address: u32, count: u32) -> &mut Self {
        for address in address..address + count {
            let result = self.reserve(1);
            self.code(&long(0xAF, address)).code(&long(0x8F, result));
        }
        self
    }

    fn reserve(&mut self, count: u16) -> u32 {
        self.results += usize::from(count);
        assert!(self.results <= 0x1_0000);
        RESULTS + self.results as u32 - u32::from(count)
    }

    /// Waits until an address has one of these bits set.
    pub fn wait(&mut self, status: (u32, u8)) -> &mut Self {
        self.code(&wait(status))
    }

    /// Reads one address `count` times, each after any wait.
    pub fn receive(&mut self, address: u32, count: u16, status: Option<(u32, u8)>) -> &mut Self {
        let ([low, high], result) = (count.to_le_bytes(), self.reserve(count));
        let wait = status.map_or(Vec::new(), wait);
        let body = [&wait[..], &long(0xAF, address), &long(0x9F, result), &[0xE8, 0xE0, low, high, 0xD0]].concat();
        self.code(&[&[0xA2, 0, 0], &body[..], &[!(body.len() as u8)]].concat())
    }

    /// Reads one address `count` times by DMA.
    pub fn transfer(&mut self, channel: u8, address: u32, count: u16) -> &mut Self {
        let (registers, result) = (0x4300 + 16 * u32::from(channel), self.reserve(count));
        self.write(0x2181, &result.to_le_bytes()[..3]).write(registers, &[0x08, 0x80]);
        self.write(registers + 2, &address.to_le_bytes()[..3]).write(registers + 5, &count.to_le_bytes());
        self.write(0x420B, &[1 << channel])
    }

    /// Lets about this many frames pass.
    pub fn pause(&mut self, frames: u16) -> &mut Self {
        let [low, high] = frames.to_le_bytes();
        self.code(&[0xA2, low, high, 0x2C, 0x12, 0x42, 0x30, 0xFB, 0x2C, 0x12, 0x42, 0x10, 0xFB, 0xCA, 0xD0, 0xF3])
    }

    pub fn end(&mut self) -> Case {
        self.write(RESULTS - END_MARK.len() as u32, END_MARK).code(&[0xCB, 0x80, 0xFD]);
        Case { image: std::mem::take(&mut self.image), results: self.results }
    }
}

fn long(opcode: u8, address: u32) -> [u8; 4] {
    (address << 8 | u32::from(opcode)).to_le_bytes()
}

fn wait((address, bits): (u32, u8)) -> Vec<u8> {
    [&long(0xAF, address)[..], &[0x29, bits, 0xF0, 0xF8]].concat()
}

pub struct Case {
    pub image: Vec<u8>,
    pub results: usize,
}

impl Case {
    pub fn with_firmware(mut self, firmware: &[u8]) -> Self {
        self.image.extend(firmware);
        self
    }

    /// The results in any bytes that hold the work RAM, once the script has ended.
    pub fn results_in(&self, memory: &[u8]) -> Option<Vec<u8>> {
        let mark = memory.windows(END_MARK.len()).position(|bytes| bytes == END_MARK)?;
        Some(memory[mark + END_MARK.len()..][..self.results].to_vec())
    }

    pub fn run_on(&self, console: &mut supercycle::Console) -> Vec<u8> {
        console.set_output(supercycle::Output::NONE);
        let frame = |_| {
            console.run_frame();
            self.results_in(&console.work_ram()[0x1_0000 - END_MARK.len()..][..END_MARK.len() + self.results])
        };
        (0..1000).find_map(frame).expect("the script ends")
    }

    pub fn rom(&self) -> supercycle::Rom {
        supercycle::Rom::parse(&self.image).unwrap()
    }

    pub fn run(&self) -> Vec<u8> {
        self.run_on(&mut supercycle::Console::new(self.rom(), supercycle::Config::default()))
    }
}

/// FNV-1a.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xCBF2_9CE4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
