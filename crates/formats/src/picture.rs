use supercycle::Frame;

/// An owned copy of a frame.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Picture {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// RGB565, row after row with no gaps.
    pub pixels: Vec<u16>,
}

impl Picture {
    /// Becomes a copy of `frame`, reusing the allocation.
    pub fn copy_from(&mut self, frame: Frame) {
        (self.width, self.height) = (frame.width, frame.height);
        self.pixels.clear();
        frame.rows().for_each(|row| self.pixels.extend_from_slice(row));
    }

    /// The picture, borrowed.
    pub fn as_frame(&self) -> Frame<'_> {
        Frame { width: self.width, height: self.height, pitch: self.width, pixels: &self.pixels }
    }

    /// A pixel's red, green and blue, from 0 to 255.
    #[inline]
    pub fn rgb(pixel: u16) -> [u8; 3] {
        let widen = |value: u16, most: u16| ((value * 255 + most / 2) / most) as u8;
        [widen(pixel >> 11, 31), widen(pixel >> 5 & 63, 63), widen(pixel & 31, 31)]
    }

    /// Three bytes a pixel.
    pub fn to_rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&pixel| Self::rgb(pixel)).collect()
    }

    /// As a PNG file, pixel for pixel. An empty picture is an error.
    pub fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(&self.to_rgb())?;
        Ok(bytes)
    }

    /// The picture with `scale` pixels for each low-resolution, non-interlaced one, in both directions.
    pub fn at_scale(&self, scale: usize) -> Self {
        let lines = if self.height > 240 { self.height / 2 } else { self.height };
        let (width, height) = (256 * scale, lines * scale);
        let source = |i: usize| i / width * self.height / height * self.width + i % width * self.width / width;
        Self { width, height, pixels: (0..width * height).map(|i| self.pixels[source(i)]).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_png_has_the_pictures_pixels() {
        let file = Picture { width: 2, height: 1, pixels: vec![0xF800, 0x001F] }.to_png().unwrap();
        let mut pixels = [0; 6];
        png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        assert_eq!(pixels, [255, 0, 0, 0, 0, 255]);
        assert!(Picture::default().to_png().is_err());
    }
}
