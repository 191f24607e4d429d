//! Comparing pictures. They are compared in the console's 5 bits a channel, at 512 pixels by twice the lines.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use supercycle_formats::{Picture, limits};

use crate::files;

/// RGB565 from 5 bits of each.
pub fn pixel([red, green, blue]: [u8; 3]) -> u16 {
    u16::from(red) << 11 | u16::from(green) << 6 | u16::from(green >> 4) << 5 | u16::from(blue)
}

fn channels(pixel: u16) -> [u8; 3] {
    [11, 6, 0].map(|shift| (pixel >> shift & 31) as u8)
}

/// Reads a screenshot, in any of PNG's colour types.
pub fn read_png(path: &Path) -> Result<Picture> {
    let read = || {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(files::read(path, limits::STATE)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        ensure!(
            matches!(width, 256 | 512) && matches!(height, 224 | 239 | 448 | 478),
            "{width} by {height} is not the size of a frame"
        );
        let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
        let samples = reader.next_frame(&mut bytes)?.color_type.samples();
        let colour = |bytes: &[u8]| pixel([0, 1, 2].map(|channel| bytes[if samples < 3 { 0 } else { channel }] >> 3));
        Ok(Picture { width, height, pixels: bytes.chunks(samples).take(width * height).map(colour).collect() })
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Both pictures at one scale, and for each pixel whether they differ.
fn compare(expected: &Picture, actual: &Picture) -> (Picture, Vec<bool>) {
    let [expected, actual] = [expected, actual].map(|picture| picture.at_scale(2));
    let differs = |(index, &pixel)| expected.pixels.get(index).is_none_or(|&other| channels(other) != channels(pixel));
    let marks = actual.pixels.iter().enumerate().map(differs).collect();
    (actual, marks)
}

/// How two pictures differ, if they do.
pub fn difference(expected: &Picture, actual: &Picture) -> Option<String> {
    let lines = |picture: &Picture| if picture.height > 240 { picture.height / 2 } else { picture.height };
    if lines(expected) != lines(actual) {
        return Some(format!("a picture of {} lines, not {}", lines(actual), lines(expected)));
    }
    let marks = compare(expected, actual).1;
    let first = marks.iter().position(|&differs| differs)?;
    let count = marks.iter().filter(|&&differs| differs).count().div_ceil(4);
    Some(format!("a picture with {count} other pixels, the first at {},{}", first % 512 / 2, first / 512 / 2))
}

/// The expected and actual pictures and their difference, by name, as PNG files in base 64.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Evidence(pub Vec<(String, String)>);

impl Evidence {
    /// With no `expected` picture, holds the actual one alone.
    pub fn new(expected: Option<&Picture>, actual: &Picture) -> Result<Self> {
        let marked = expected.map(|expected| {
            let (mut picture, marks) = compare(expected, actual);
            for (shown, differs) in picture.pixels.iter_mut().zip(marks) {
                *shown = pixel(if differs { [31, 0, 31] } else { channels(*shown).map(|channel| channel / 4) });
            }
            picture
        });
        let all = [("expected", expected), ("actual", Some(actual)), ("difference", marked.as_ref())];
        let encode = |(name, picture): (&str, Option<&Picture>)| {
            Some(picture?.to_png().map(|png| (name.into(), BASE64_STANDARD.encode(png))).map_err(Into::into))
        };
        all.into_iter().filter_map(encode).collect::<Result<_>>().map(Self)
    }
}

/// A rectangle on the grid of 256 by 224, written `x,y,width,height`. Of 239 lines, 7 to 230 count.
#[derive(Clone, Copy, Debug)]
pub struct Area([usize; 4]);

impl FromStr for Area {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split(',').map(str::parse::<u16>).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[x, y, width, height])
                if x.saturating_add(width) <= 256 && y.saturating_add(height) <= 224 && width.min(height) > 0 =>
            {
                Ok(Self([x, y, width, height].map(usize::from)))
            }
            _ => bail!("{text:?} is not x,y,width,height within 256 by 224"),
        }
    }
}

impl Area {
    /// The first 16 digits of the SHA-256 of the area's channels, a byte each, at twice its size.
    pub fn hash(self, picture: &Picture) -> String {
        let [x, y, width, height] = self.0;
        let scale = if picture.height >= 448 { 2 } else { 1 };
        let top = (picture.height / scale).saturating_sub(224) / 2 * scale;
        let mut digest = Sha256::new();
        for line in 2 * y..2 * (y + height) {
            let row = (top + line * scale / 2) * picture.width;
            let at = |column: usize| picture.pixels.get(row + column * picture.width / 512).copied().unwrap_or(0);
            digest.update((2 * x..2 * (x + width)).flat_map(|column| channels(at(column))).collect::<Vec<u8>>());
        }
        format!("{:x}", digest.finalize())[..16].into()
    }
}
