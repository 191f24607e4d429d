//! Seeded inputs for each of the DSP-1's commands.

use supercycle_plain::Rng;

use super::script::{Case, Script};

pub const DATA: u32 = 0x30_8000;

/// Each command with its name, its words in and out, and the largest difference from Snes9x that docs/chips.md states.
/// `Attitude` is seen through the commands that use its matrix.
#[rustfmt::skip]
pub const COMMANDS: [(u8, &str, usize, u16, u16); 26] = [
    (0x00, "Multiply", 2, 1, 0), (0x20, "Multiply", 2, 1, 0), (0x10, "Inverse", 2, 2, 2), (0x04, "Triangle", 2, 2, 0),
    (0x08, "Radius", 3, 2, 0), (0x18, "Range", 4, 1, 0), (0x38, "Range", 4, 1, 0), (0x28, "Distance", 3, 1, 4),
    (0x0C, "Rotate", 3, 2, 0), (0x1C, "Polar", 6, 3, 0), (0x0D, "Objective", 3, 3, 0), (0x1D, "Objective", 3, 3, 0),
    (0x2D, "Objective", 3, 3, 0), (0x03, "Subjective", 3, 3, 0), (0x13, "Subjective", 3, 3, 0), (0x23, "Subjective", 3, 3, 0),
    (0x0B, "Scalar", 3, 1, 0), (0x1B, "Scalar", 3, 1, 0), (0x2B, "Scalar", 3, 1, 0), (0x14, "Gyrate", 6, 3, 6),
    (0x02, "Parameter", 7, 4, 4), (0x0A, "Raster", 1, 8, 19), (0x06, "Project", 3, 3, 1), (0x0E, "Target", 2, 2, 23),
    (0x0F, "Memory test", 1, 1, 0), (0x2F, "Version", 1, 1, 0),
];

impl Script {
    pub fn command(&mut self, command: u8, inputs: &[i16]) -> &mut Self {
        inputs.iter().fold(self.write(DATA, &[command]), |script, word| script.send(DATA, &word.to_le_bytes()))
    }
}

fn between(rng: &mut Rng, low: i32, high: i32) -> i16 {
    (low + rng.below((high - low + 1) as u32) as i32) as i16
}

fn any(rng: &mut Rng, count: usize) -> Vec<i16> {
    (0..count).map(|_| rng.next_u64() as i16 >> [0, 0, 4, 8][rng.below(4) as usize]).collect()
}

/// A camera as games place it: over the ground, and looking anywhere from straight down to level.
fn camera(rng: &mut Rng) -> Vec<i16> {
    let ranges = [(0, 4095), (0, 4095), (8, 1000), (0, 512), (96, 512), (-32768, 32767), (0, 0x4000)];
    ranges.map(|(low, high)| between(rng, low, high)).to_vec()
}

/// `count` uses of a command, and the inputs of each, after those of any command that prepares it.
pub fn cartridge(index: usize, seed: u64, count: usize) -> (Case, Vec<Vec<i16>>) {
    let (command, name, inputs, outputs, _) = COMMANDS[index];
    let rng = &mut Rng(seed << 8 | u64::from(command));
    let mut script = Script::new(b"SUPERCYCLE TEST", super::seeded::DSP, vec![0; 0x8_0000]);
    let once = |_| {
        let (preparation, before) = match name {
            "Objective" | "Subjective" | "Scalar" => (command & 0x30 | 1, any(rng, 4)),
            "Raster" | "Project" | "Target" => (2, camera(rng)),
            _ => (0x80, Vec::new()),
        };
        let inputs = match name {
            "Parameter" => camera(rng),
            // Lines below the centre, which show the ground whatever the camera.
            "Raster" => vec![between(rng, 0, 112)],
            "Target" => vec![between(rng, -128, 127), between(rng, 0, 112)],
            // Points ahead of the base point, by at least 64.
            "Project" => {
                let [azimuth, zenith] = [5, 6].map(|at| f64::from(before[at]) * std::f64::consts::PI / 32768.0);
                let ahead = [zenith.sin() * azimuth.sin(), -zenith.sin() * azimuth.cos(), -zenith.cos()];
                let distance = f64::from(between(rng, 320, 4000));
                (0..3).map(|axis| before[axis] + (ahead[axis] * distance) as i16 + between(rng, -147, 147)).collect()
            }
            // A length that fits a word.
            "Distance" => any(rng, 3).iter().map(|part| part / 2).collect(),
            // Small turns, with the nose within 80 degrees of level.
            "Gyrate" => [32767, 14563, 32767, 1024, 1024, 1024].map(|most| between(rng, -most, most)).to_vec(),
            _ => any(rng, inputs),
        };
        script.command(preparation, &before);
        if preparation == 2 {
            // Reads its results, with LDA $30:8000.
            script.code(&[0xAF, 0x00, 0x80, 0x30].repeat(8));
        }
        script.command(command, &inputs).receive(DATA, 2 * outputs, None);
        if name == "Raster" {
            script.send(DATA, &[0, 0x80].repeat(4));
        }
        [before, inputs].concat()
    };
    let inputs = (0..count).map(once).collect();
    (script.end(), inputs)
}

/// A short run of each command that is exact.
pub fn exact_cartridges() -> impl Iterator<Item = Case> {
    (0..COMMANDS.len()).filter(|&index| COMMANDS[index].4 == 0).map(|index| cartridge(index, 0, 200).0)
}
