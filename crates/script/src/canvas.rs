//! The `draw` table, and the layer that it draws on.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_5X8};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Primitive, Size};
use embedded_graphics::primitives::{Line, PointsIter, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use mlua::{FromLua, Lua, LuaString, Result, Value};
use supercycle_formats::Picture;

use crate::budget::Budget;
use crate::context;
use crate::sandbox::expose;

/// More characters than fit on the screen.
const LONGEST_TEXT: usize = 2048;

/// What a script has drawn over a frame, in the console's low-resolution pixels.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Overlay(Vec<[u8; 4]>);

impl Overlay {
    /// Pixels in a row.
    pub const WIDTH: usize = 256;
    /// Rows, of which the first is the picture's first.
    pub const HEIGHT: usize = 240;

    /// Red, green and blue, each multiplied by alpha, and alpha. It is empty if nothing was drawn.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.0
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Lays it over a picture.
    pub fn paint(&self, picture: &mut Picture) {
        let (across, down) = (picture.width.div_ceil(Self::WIDTH), picture.height.div_ceil(Self::HEIGHT));
        for (index, pixel) in picture.pixels.iter_mut().enumerate() {
            let (x, y) = (index % picture.width / across, index / picture.width / down);
            if let Some(&above) = self.0.get(y * Self::WIDTH + x) {
                let [red, green, blue] = Picture::rgb(*pixel);
                let [red, green, blue, _] = over(above, [red, green, blue, 255]).map(u16::from);
                *pixel = red >> 3 << 11 | green >> 2 << 5 | blue >> 3;
            }
        }
    }
}

fn scale(value: u8, by: u8) -> u8 {
    ((u16::from(value) * u16::from(by) + 127) / 255) as u8
}

fn over(above: [u8; 4], below: [u8; 4]) -> [u8; 4] {
    std::array::from_fn(|channel| above[channel] + scale(below[channel], 255 - above[3]))
}

/// Draws in one colour, and counts the pixels that it is given.
struct Pen<'a> {
    overlay: &'a mut Overlay,
    colour: [u8; 4],
    pixels: u64,
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(Overlay::WIDTH as u32, Overlay::HEIGHT as u32)
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Drawn {
        for Pixel(point, _) in pixels {
            self.pixels += 1;
            let (x, y) = (point.x as usize, point.y as usize);
            if x < Overlay::WIDTH && y < Overlay::HEIGHT {
                let below = &mut self.overlay.0[y * Overlay::WIDTH + x];
                *below = over(self.colour, *below);
            }
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, _: BinaryColor) -> Drawn {
        let area = area.intersection(&Rectangle::new(Point::zero(), self.size()));
        // An area with no width is not clipped.
        for y in area.rows().filter(|_| !area.is_zero_sized()) {
            let row = &mut self.overlay.0[y as usize * Overlay::WIDTH + area.top_left.x as usize..];
            row[..area.size.width as usize].iter_mut().for_each(|below| *below = over(self.colour, *below));
            self.pixels += u64::from(area.size.width);
        }
        Ok(())
    }
}

type Drawn = std::result::Result<(), Infallible>;

/// Any number, rounded down and kept to a range in which the shapes' arithmetic cannot overflow.
#[derive(Clone, Copy)]
struct Coordinate(i32);

impl FromLua for Coordinate {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        f64::from_lua(value, lua).map(|number| Self(number.floor().clamp(-16384.0, 16383.0) as i32))
    }
}

fn point(x: Coordinate, y: Coordinate) -> Point {
    Point::new(x.0, y.0)
}

/// 0xRRGGBB, white by default, and an opacity from 0 to 1.
type Ink = (Option<u32>, Option<f64>);

fn draw(lua: &Lua, budget: &Budget, (colour, opacity): Ink, shape: impl FnOnce(&mut Pen<'_>) -> Drawn) -> Result<()> {
    let ([_, red, green, blue], alpha) =
        (colour.unwrap_or(!0).to_be_bytes(), (opacity.unwrap_or(1.0) * 255.0).round() as u8);
    let overlay = &mut context(lua).overlay;
    overlay.0.resize(Overlay::WIDTH * Overlay::HEIGHT, [0; 4]);
    let mut pen = Pen { overlay, colour: [red, green, blue, 255].map(|channel| scale(channel, alpha)), pixels: 0 };
    let Ok(()) = shape(&mut pen);
    budget.charge(pen.pixels)
}

pub fn install(lua: &Lua, budget: &Budget) -> Result<()> {
    let (table, stroke) = (lua.create_table()?, PrimitiveStyle::with_stroke(BinaryColor::On, 1));
    for (name, style) in [("box", stroke), ("fill", PrimitiveStyle::with_fill(BinaryColor::On))] {
        let budget = budget.clone();
        let rectangle = move |lua: &Lua, (x, y, Coordinate(width), Coordinate(height), colour, opacity)| {
            let area = Rectangle::new(point(x, y), Size::new(width.max(0) as u32, height.max(0) as u32));
            draw(lua, &budget, (colour, opacity), |pen| area.into_styled(style).draw(pen))
        };
        table.set(name, expose(lua, rectangle)?)?;
    }
    let [for_pixel, for_line, for_text] = [(); 3].map(|()| budget.clone());
    let pixel = move |lua: &Lua, (x, y, colour, opacity)| {
        draw(lua, &for_pixel, (colour, opacity), |pen| Pixel(point(x, y), BinaryColor::On).draw(pen))
    };
    let line = move |lua: &Lua, (x1, y1, x2, y2, colour, opacity)| {
        let points = Line::new(point(x1, y1), point(x2, y2)).points();
        draw(lua, &for_line, (colour, opacity), |pen| pen.draw_iter(points.map(|point| Pixel(point, BinaryColor::On))))
    };
    let text = move |lua: &Lua, (x, y, text, colour, opacity): (_, _, LuaString, _, _)| {
        let bytes = text.as_bytes();
        let (text, style) = (
            String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]),
            MonoTextStyle::new(&FONT_5X8, BinaryColor::On),
        );
        // A black shadow keeps it legible on any picture.
        [(Point::new(1, 1), Some(0)), (Point::zero(), colour)].into_iter().try_for_each(|(offset, colour)| {
            let text = Text::with_baseline(&text, point(x, y) + offset, style, Baseline::Top);
            draw(lua, &for_text, (colour, opacity), |pen| text.draw(pen).map(drop))
        })
    };
    table.set("pixel", expose(lua, pixel)?)?;
    table.set("line", expose(lua, line)?)?;
    table.set("text", expose(lua, text)?)?;
    lua.globals().set("draw", table)
}
