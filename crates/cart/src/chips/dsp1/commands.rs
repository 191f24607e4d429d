//! What each of the DSP-1's commands computes.

use std::array;

use serde::{Deserialize, Serialize};

use super::fixed::{real_sin_cos, reciprocal, rotate, saturate, sin_cos, times};
use super::projection::Camera;

/// Those that name a matrix choose one of three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    Multiply {
        plus_one: bool,
    },
    Inverse,
    Triangle,
    Radius,
    Range {
        plus_one: bool,
    },
    Distance,
    Rotate,
    Polar,
    Attitude {
        matrix: u8,
    },
    Objective {
        matrix: u8,
    },
    Subjective {
        matrix: u8,
    },
    Scalar {
        matrix: u8,
    },
    Gyrate,
    Parameter,
    Raster,
    Project,
    Target,
    MemoryTest,
    Version,
    /// The stand-in has no data ROM, and sends zeros.
    Dump,
}

impl Command {
    pub fn decode(byte: u8) -> Option<Self> {
        let (variant, matrix) = (byte >> 4, (byte >> 4) % 3);
        Some(match (byte & 15, variant) {
            (_, 4..) => return None,
            (0, 0 | 2) => Self::Multiply { plus_one: variant == 2 },
            (0, _) => Self::Inverse,
            (1 | 5, _) => Self::Attitude { matrix },
            (2, _) => Self::Parameter,
            (3, _) => Self::Subjective { matrix },
            (4, 0 | 2) => Self::Triangle,
            (4, _) => Self::Gyrate,
            (6, _) => Self::Project,
            (8, 0) => Self::Radius,
            (8, 2) => Self::Distance,
            (8, _) => Self::Range { plus_one: variant == 3 },
            (9 | 13, _) => Self::Objective { matrix },
            (10, _) => Self::Raster,
            (11, _) => Self::Scalar { matrix },
            (12, 0 | 2) => Self::Rotate,
            (12, _) => Self::Polar,
            (14, _) => Self::Target,
            (_, 0) => Self::MemoryTest,
            (_, 2) => Self::Version,
            _ => Self::Dump,
        })
    }

    /// The words that it takes, and those that it gives.
    pub fn words(self) -> (u16, u16) {
        match self {
            Self::MemoryTest | Self::Version => (1, 1),
            Self::Raster => (1, 4),
            Self::Dump => (1, 1024),
            Self::Multiply { .. } => (2, 1),
            Self::Inverse | Self::Triangle | Self::Target => (2, 2),
            Self::Distance | Self::Scalar { .. } => (3, 1),
            Self::Radius | Self::Rotate => (3, 2),
            Self::Objective { .. } | Self::Subjective { .. } | Self::Project => (3, 3),
            Self::Attitude { .. } => (4, 0),
            Self::Range { .. } => (4, 1),
            Self::Polar | Self::Gyrate => (6, 3),
            Self::Parameter => (7, 4),
        }
    }
}

/// Its rows are an object's forward, left and up axes in global coordinates.
type Matrix = [[i16; 3]; 3];

/// What commands leave for later ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    matrices: [Matrix; 3],
    camera: Camera,
}

fn padded<const N: usize>(words: impl Into<[i16; N]>) -> [i16; 4] {
    let words = words.into();
    array::from_fn(|index| words.get(index).copied().unwrap_or(0))
}

fn dot(left: [i16; 3], right: [i16; 3]) -> i64 {
    (0..3).map(|axis| i64::from(left[axis]) * i64::from(right[axis])).sum()
}

/// A dot product whose terms are each rounded down.
fn short_dot(left: [i16; 3], right: [i16; 3]) -> i16 {
    (0..3).fold(0, |sum, axis| sum.wrapping_add(times(left[axis], right[axis])))
}

impl Workspace {
    pub fn execute(&mut self, command: Command, inputs: [i16; 7]) -> [i16; 4] {
        let [a, b, c, d, e, f, _] = inputs;
        let (vector, matrices) = ([a, b, c], &mut self.matrices);
        let square = dot(vector, vector);
        match command {
            Command::Multiply { plus_one } => padded([times(a, b).wrapping_add(plus_one.into())]),
            Command::Inverse => padded(reciprocal(a, b)),
            Command::Triangle => padded([times(sin_cos(a).0, b), times(sin_cos(a).1, b)]),
            Command::Radius => padded([(square << 1) as i16, (square >> 15) as i16]),
            Command::Range { plus_one } => {
                padded([(((square - i64::from(d).pow(2)) >> 15) + i64::from(plus_one)) as i16])
            }
            Command::Distance => padded([square.isqrt().min(32767) as i16]),
            Command::Rotate => padded(rotate(a, b, c)),
            Command::Polar => {
                let (x, y) = rotate(a, d, e);
                let (z, x) = rotate(b, f, x);
                let (y, z) = rotate(c, y, z);
                padded([x, y, z])
            }
            Command::Attitude { matrix } => {
                matrices[usize::from(matrix % 3)] = attitude(a, [b, c, d]);
                [0; 4]
            }
            Command::Objective { matrix } => {
                padded(matrices[usize::from(matrix % 3)].map(|row| short_dot(row, vector)))
            }
            Command::Subjective { matrix } => {
                let rows = matrices[usize::from(matrix % 3)];
                padded([0, 1, 2].map(|column| short_dot(rows.map(|row| row[column]), vector)))
            }
            Command::Scalar { matrix } => padded([(dot(matrices[usize::from(matrix % 3)][0], vector) >> 15) as i16]),
            Command::Gyrate => padded(gyrate(vector, [d, e, f])),
            Command::Parameter => self.camera.place(inputs),
            Command::Raster => self.camera.raster(a),
            Command::Project => padded(self.camera.project(vector)),
            Command::Target => padded(self.camera.target(a, b)),
            Command::Version => padded([0x100]),
            Command::MemoryTest | Command::Dump => [0; 4],
        }
    }
}

/// The axes of an object turned about Z, Y and X, at half of `scale`.
fn attitude(scale: i16, angles: [i16; 3]) -> Matrix {
    let [(sin_z, cos_z), (sin_y, cos_y), (sin_x, cos_x)] = angles.map(sin_cos);
    let product = |factors: &[i16]| factors.iter().copied().fold(scale >> 1, times);
    [
        [product(&[cos_z, cos_y]), -product(&[sin_z, cos_y]), product(&[sin_y])],
        [
            product(&[sin_z, cos_x]).wrapping_add(product(&[cos_z, sin_x, sin_y])),
            product(&[cos_z, cos_x]).wrapping_sub(product(&[sin_z, sin_x, sin_y])),
            -product(&[sin_x, cos_y]),
        ],
        [
            product(&[sin_z, sin_x]).wrapping_sub(product(&[cos_z, cos_x, sin_y])),
            product(&[cos_z, sin_x]).wrapping_add(product(&[sin_z, cos_x, sin_y])),
            product(&[cos_x, cos_y]),
        ],
    ]
}

/// The angles about Z, X and Y after small turns about an object's own axes.
fn gyrate([z, x, y]: [i16; 3], [up, forward, left]: [i16; 3]) -> [i16; 3] {
    let ((sin_x, cos_x), (sin_y, cos_y)) = (real_sin_cos(x), real_sin_cos(y));
    let (real_up, real_forward) = (f64::from(up), f64::from(forward));
    [
        z.wrapping_add(saturate((real_up * cos_y - real_forward * sin_y) / cos_x)),
        x.wrapping_add(rotate(y, forward, up).0),
        y.wrapping_add(left).wrapping_add(saturate(-(real_up * cos_y + real_forward * sin_y) * sin_x / cos_x)),
    ]
}
