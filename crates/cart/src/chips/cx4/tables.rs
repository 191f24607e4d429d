//! The chip's 1,024 constants, from the formulas in fullsnes.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use super::MASK;

pub static DATA_ROM: LazyLock<[u32; 1024]> = LazyLock::new(|| std::array::from_fn(entry));

/// Values are rounded down, and those too large become $FFFFFF.
fn entry(index: usize) -> u32 {
    let (byte, fraction) = ((index % 256) as f64, (index % 128) as f64 / 128.0);
    let angle = fraction * FRAC_PI_2;
    let (value, scale) = match index / 128 {
        0 | 1 => (1.0 / byte, 0x80_0000),
        2 | 3 => (byte.sqrt(), 0x10_0000),
        4 => (angle.sin(), 0x100_0000),
        5 => (fraction.asin() / FRAC_PI_2, 0x80_0000),
        6 => (angle.tan(), 0x1_0000),
        _ => (angle.cos(), 0x100_0000),
    };
    // The nudge keeps whole values, such as the tangent of 45 degrees, from depending on a library's last bit.
    ((value * f64::from(scale) + 1e-6) as u32).min(MASK)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_table_begins_and_ends_as_fullsnes_says() {
        let ends = [(0, 0xFF), (0x100, 0x1FF), (0x200, 0x27F), (0x280, 0x2FF), (0x300, 0x37F), (0x380, 0x3FF)];
        assert_eq!(
            ends.map(|(first, last)| (DATA_ROM[first], DATA_ROM[last])),
            [(MASK, 0x8080), (0, 0xFF_7FDF), (0, 0xFF_FB10), (0, 0x75_CEB4), (0, 0x51_7BB5), (MASK, 0x03_243A)]
        );
    }
}
