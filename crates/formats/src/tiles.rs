//! The console's tiles and colours as plain pixels, for tools. Addresses count words, as the PPU's registers do.

/// The 64 pixel values of a tile with 2, 4 or 8 bit planes, row by row.
pub fn planar(vram: &[u8; 0x10000], address: usize, planes: u8) -> [u8; 64] {
    std::array::from_fn(|pixel| {
        let byte = |plane: usize| vram[(2 * (address + plane / 2 * 8 + pixel / 8) + plane % 2) % vram.len()];
        (0..usize::from(planes)).fold(0, |value, plane| value | (byte(plane) >> (7 - pixel % 8) & 1) << plane)
    })
}

/// The 64 pixel values of a Mode 7 tile, which lie in the high bytes.
pub fn mode7(vram: &[u8; 0x10000], address: usize) -> [u8; 64] {
    std::array::from_fn(|pixel| vram[(2 * (address + pixel) + 1) % vram.len()])
}

/// BGR555 as red, green, blue and an opaque alpha.
pub fn rgba(colour: u16) -> [u8; 4] {
    let channel = |shift: u16| (((colour >> shift & 31) * 255 + 15) / 31) as u8;
    [channel(0), channel(5), channel(10), 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planes_come_in_pairs_and_wrap_at_the_end_of_vram() {
        let mut vram = [0; 0x10000];
        // Row 1 of planes 0 and 1 is word $7FF9. That of planes 2 and 3 is 8 words on: word 1.
        (vram[2 * 0x7FF9], vram[2 + 1]) = (0x80, 0xC0);
        assert_eq!(planar(&vram, 0x7FF8, 4)[8..11], [9, 8, 0]);
        assert_eq!((mode7(&vram, 0)[1], rgba(31 << 10 | 16)), (0xC0, [132, 0, 255, 255]));
    }
}
