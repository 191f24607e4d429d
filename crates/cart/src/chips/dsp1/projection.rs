//! The DSP-1's camera, which relates the screen to the ground that Mode 7 draws.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::fixed::{ONE, real_sin_cos, saturate, sin_cos, times};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Camera {
    azimuth: i16,
    /// 0 looks straight down.
    zenith: i16,
    /// From the eye to the screen.
    focal_length: i16,
    screen_centre: [i16; 3],
    /// The ground at the middle of the screen.
    ground_centre: [i16; 2],
    height: i16,
    /// The cosine of the zenith angle once it is limited.
    limited_cos: i16,
    /// The same for a screen that is moved to make up for the limit.
    raster_cos: i16,
}

/// The direction from the screen to the eye.
fn normal(azimuth: i16, zenith: i16) -> [i16; 3] {
    let ((sin_azimuth, cos_azimuth), (sin_zenith, cos_zenith)) = (sin_cos(azimuth), sin_cos(zenith));
    [times(sin_zenith, -sin_azimuth), times(sin_zenith, cos_azimuth), times(cos_zenith, i16::MAX)]
}

/// About 80 degrees, and a little less for each doubling of the height.
fn zenith_limit(height: i16) -> i16 {
    let halvings = (height ^ height >> 15).leading_zeros() as i16 - 1;
    0x38B4 + (16 * halvings + 2) / 5
}

/// A length that the chip holds as a word before it multiplies it by a sine.
fn over(length: f64, fraction: i16) -> i16 {
    saturate(length * ONE / f64::from(fraction))
}

impl Camera {
    /// Returns the line that the screen's centre moves to, the horizon's line, and the ground at the centre.
    pub fn place(&mut self, [x, y, z, distance, focal_length, azimuth, zenith]: [i16; 7]) -> [i16; 4] {
        let normal = normal(azimuth, zenith);
        let eye = [0, 1, 2].map(|axis| [x, y, z][axis].wrapping_add(times(distance, normal[axis])));
        let screen_centre = [0, 1, 2].map(|axis| eye[axis].wrapping_sub(times(focal_length, normal[axis])));
        let (height, limit) = (eye[2], zenith_limit(eye[2]));
        let limited = zenith.clamp(1 - limit, limit);
        let ((limited_sin, limited_cos), (sin, cos)) = (sin_cos(limited), sin_cos(azimuth));
        let reach = times(over(height.into(), limited_cos), limited_sin);
        let ground_centre = [eye[0].wrapping_add(times(reach, sin)), eye[1].wrapping_sub(times(reach, cos))];

        // Past the limit the screen slides instead, by the first terms of the series for tangent and secant.
        let excess = f64::from(zenith - limited) * PI / ONE;
        let square = excess * excess;
        let slide = saturate(-f64::from(focal_length) * excess * (1.0 + square / 3.0));
        let raster_cos = saturate(f64::from(limited_cos) * (1.0 + square / 2.0 + square * square * 5.0 / 24.0));
        *self = Self { azimuth, zenith, focal_length, screen_centre, ground_centre, height, limited_cos, raster_cos };
        let horizon = over(-f64::from(times(focal_length, raster_cos)), limited_sin);
        [slide.wrapping_neg(), horizon, ground_centre[0], ground_centre[1]]
    }

    /// The ground that a pixel of a line covers across, in 256ths.
    fn scale(&self, line: i16) -> f64 {
        let drop = times(line, sin_cos(self.zenith).0).wrapping_add(times(self.focal_length, self.raster_cos));
        256.0 * f64::from(self.height) / f64::from(drop)
    }

    /// The Mode 7 matrix of a line.
    pub fn raster(&self, line: i16) -> [i16; 4] {
        let (scale, (sin, cos)) = (self.scale(line), sin_cos(self.azimuth));
        let (across, along) = (saturate(scale), over(scale, self.raster_cos));
        [times(across, cos), times(along, -sin), times(across, sin), times(along, cos)]
    }

    /// The ground under a pixel, whose coordinates are signed bytes.
    pub fn target(&self, column: i16, line: i16) -> [i16; 2] {
        let (scale, (sin, cos)) = (self.scale(line) / 2.0, sin_cos(self.azimuth));
        let (across, along) = (times(saturate(scale), column << 8), times(over(scale, self.limited_cos), line << 8));
        let [x, y] = self.ground_centre;
        [
            x.wrapping_add(times(across, cos)).wrapping_add(times(along, -sin)),
            y.wrapping_sub(times(across, sin)).wrapping_add(times(along, cos)),
        ]
    }

    /// Where a point appears on the screen, and its size there in 256ths.
    pub fn project(&self, point: [i16; 3]) -> [i16; 3] {
        let offset = [0, 1, 2].map(|axis| f64::from(point[axis]) - f64::from(self.screen_centre[axis]));
        let along = |axis: [f64; 3]| offset[0] * axis[0] + offset[1] * axis[1] + offset[2] * axis[2];
        let ((sin, cos), (sin_zenith, cos_zenith)) = (real_sin_cos(self.azimuth), real_sin_cos(self.zenith));
        let toward_eye = along(normal(self.azimuth, self.zenith).map(|part| f64::from(part) / ONE));
        let scale = f64::from(self.focal_length) / (f64::from(self.focal_length) - toward_eye);
        let (right, down) = (along([cos, sin, 0.0]), along([-cos_zenith * sin, cos_zenith * cos, -sin_zenith]));
        [right, down, 256.0].map(|length| saturate(length * scale))
    }
}
