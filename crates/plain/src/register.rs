//! Registers that are wider than the bus.

/// A number that is written a byte at a time.
pub trait Register {
    /// Replaces byte `index`, counted from the lowest.
    fn set_byte(&mut self, index: impl Into<usize>, value: u8);
}

macro_rules! register {
    ($($number:ty),*) => {$(
        impl Register for $number {
            #[inline(always)]
            fn set_byte(&mut self, index: impl Into<usize>, value: u8) {
                let mut bytes = self.to_le_bytes();
                bytes[index.into()] = value;
                *self = Self::from_le_bytes(bytes);
            }
        }
    )*};
}

register!(u16, u32);
