//! The DSP-1's numbers: fractions with 15 bits, and angles with 65,536 to the turn.

use std::f64::consts::PI;

pub const ONE: f64 = 32768.0;

/// The product of a fraction and another number, rounded down.
pub fn times(left: i16, right: i16) -> i16 {
    ((i32::from(left) * i32::from(right)) >> 15) as i16
}

/// Rounds down, and stops at the largest magnitude that a word holds.
pub fn saturate(value: f64) -> i16 {
    value.floor().clamp(-32767.0, 32767.0) as i16
}

/// Sines at 256 steps to the turn, rounded toward zero.
const NODES: [i32; 256] = {
    let (mut nodes, mut step) = ([0; 256], 0);
    while step <= 64 {
        let angle = step as f64 * PI / 128.0;
        let (mut sum, mut term, mut power) = (0.0, angle, 1.0);
        while power < 25.0 {
            sum += term;
            term *= -angle * angle / ((power + 1.0) * (power + 2.0));
            power += 2.0;
        }
        let node = if step == 64 { 32767 } else { (sum * ONE) as i32 };
        (nodes[step], nodes[128 - step]) = (node, node);
        (nodes[128 + step], nodes[(256 - step) % 256]) = (-node, -node);
        step += 1;
    }
    nodes
};

/// Sine and cosine. Each follows the tangent from the node below the angle's magnitude.
pub fn sin_cos(angle: i16) -> (i16, i16) {
    if angle == i16::MIN {
        return (0, i16::MIN);
    }
    let [step, rest] = angle.abs().to_be_bytes();
    let (sin, cos) = (NODES[usize::from(step)], NODES[usize::from(step) + 64]);
    // With 355/113 for pi.
    let radians = i32::from(rest) * 355 / 113;
    let (sin, cos) = ((sin + ((radians * cos) >> 15)).min(32767), cos - ((radians * sin) >> 15));
    (sin as i16 * angle.signum(), if cos < -32768 { -32767 } else { cos as i16 })
}

/// The same as real numbers. Only operations that IEEE 754 fixes are used on them, so every machine agrees.
pub fn real_sin_cos(angle: i16) -> (f64, f64) {
    let (sin, cos) = sin_cos(angle);
    (f64::from(sin) / ONE, f64::from(cos) / ONE)
}

/// Turns a point clockwise.
pub fn rotate(angle: i16, x: i16, y: i16) -> (i16, i16) {
    let (sin, cos) = sin_cos(angle);
    (times(y, sin).wrapping_add(times(x, cos)), times(y, cos).wrapping_sub(times(x, sin)))
}

/// The reciprocal of `fraction` times 2 to the `exponent`, in the same form and with a magnitude of at least a half.
pub fn reciprocal(fraction: i16, exponent: i16) -> (i16, i16) {
    if fraction == 0 {
        return (i16::MAX, 47);
    }
    let shift = fraction.saturating_abs().leading_zeros() as i16 - 1;
    let magnitude = i32::from(fraction.saturating_abs()) << shift;
    let exponent = (1 + shift).wrapping_sub(exponent);
    match (magnitude, fraction > 0) {
        (0x4000, true) => (i16::MAX, exponent),
        (0x4000, false) => (-0x4000, exponent.wrapping_add(1)),
        _ => (((1 << 29) / magnitude) as i16 * fraction.signum(), exponent),
    }
}
