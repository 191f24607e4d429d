/// How a value must relate to what it was at the last step.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Comparison {
    /// It has not changed.
    Same,
    /// It has changed.
    Changed,
    /// It has gone up.
    Greater,
    /// It has gone down.
    Less,
    /// It is now this.
    Equals(u16),
}

/// Narrows work RAM down to the places that behave like some quantity in the game.
#[derive(Clone, Debug)]
pub struct RamSearch {
    before: Vec<u8>,
    offsets: Vec<u32>,
    wide: bool,
}

impl RamSearch {
    /// Starts with every offset. `wide` searches 16-bit values in place of bytes.
    pub fn new(ram: &[u8], wide: bool) -> Self {
        Self { before: ram.to_vec(), offsets: (0..ram.len().saturating_sub(wide.into()) as u32).collect(), wide }
    }

    /// Keeps the offsets for which `comparison` holds in `ram`, which is as long as at the start.
    pub fn narrow(&mut self, ram: &[u8], comparison: Comparison) {
        self.offsets.retain(|&offset| {
            let (now, before) = (value(ram, offset, self.wide), value(&self.before, offset, self.wide));
            match comparison {
                Comparison::Same => now == before,
                Comparison::Changed => now != before,
                Comparison::Greater => now > before,
                Comparison::Less => now < before,
                Comparison::Equals(wanted) => now == wanted,
            }
        });
        self.before.copy_from_slice(ram);
    }

    /// The remaining addresses, each with its value at the last step.
    pub fn results(&self) -> impl ExactSizeIterator<Item = (u32, u16)> {
        self.offsets.iter().map(|&offset| (0x7E_0000 + offset, value(&self.before, offset, self.wide)))
    }

    /// The raw code that holds `address` at `value`.
    pub fn code(&self, address: u32, value: u16) -> String {
        let [low, high] = value.to_le_bytes();
        let first = format!("{address:06X}:{low:02X}");
        if self.wide { format!("{first}+{:06X}:{high:02X}", address + 1) } else { first }
    }
}

fn value(ram: &[u8], offset: u32, wide: bool) -> u16 {
    let offset = offset as usize;
    u16::from_le_bytes([ram[offset], if wide { ram[offset + 1] } else { 0 }])
}
