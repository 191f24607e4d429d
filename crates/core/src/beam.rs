//! The master clock, and where the beam is.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};
use supercycle_ppu::Position;

/// Master clocks in an ordinary line.
pub const LINE: u64 = 1364;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beam {
    pub region: Region,
    /// Master clocks since power-on.
    pub now: u64,
    /// The time at which this line began.
    pub line_start: u64,
    pub line: u16,
    pub line_length: u16,
    pub previous_line_length: u16,
    pub field: bool,
    /// The last line of the frame before.
    pub previous_last_line: u16,
    /// The line on which vblank began, while it lasts.
    pub vblank_since: Option<u16>,
}

/// What a new line begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewLine {
    Ordinary,
    Vblank,
    Frame,
}

/// The first line of vblank.
pub fn vblank_line(overscan: bool) -> u16 {
    if overscan { 240 } else { 225 }
}

impl Beam {
    /// A beam at the top of a frame.
    pub fn new(region: Region, now: u64) -> Self {
        Self {
            region,
            now,
            line_start: now,
            line: 0,
            line_length: LINE as u16,
            previous_line_length: LINE as u16,
            field: false,
            previous_last_line: region.lines() - 1,
            vblank_since: None,
        }
    }

    /// Master clocks into the line.
    #[inline(always)]
    pub fn h(&self) -> u16 {
        (self.now - self.line_start) as u16
    }

    #[inline(always)]
    pub fn position(&self) -> Position {
        Position { line: self.line, clock: self.h() }
    }

    /// The time at which this line reaches clock `h`.
    #[inline(always)]
    pub fn time_of(&self, h: u16) -> u64 {
        self.line_start + u64::from(h)
    }

    #[inline(always)]
    pub fn in_vblank(&self) -> bool {
        self.vblank_since.is_some()
    }

    /// The PPU's dot counter. The short line has no long dots.
    pub fn dot(&self) -> u16 {
        if self.line_length < LINE as u16 { self.h() / 4 } else { self.position().dot() }
    }

    /// Moves to the next line, now that this one is over.
    #[inline]
    pub fn next_line(&mut self, overscan: bool, interlace: bool) -> NewLine {
        self.line_start = self.now;
        self.previous_line_length = self.line_length;
        self.line += 1;
        let extra_line = interlace && !self.field;
        self.line_length = match (self.line, self.region, interlace, self.field) {
            (240, Region::Ntsc, false, true) => LINE - 4,
            (311, Region::Pal, true, true) => LINE + 4,
            _ => LINE,
        } as u16;
        if self.line >= self.region.lines() + u16::from(extra_line) {
            self.previous_last_line = self.line - 1;
            (self.line, self.field, self.vblank_since) = (0, !self.field, None);
            NewLine::Frame
        } else if !self.in_vblank() && self.line >= vblank_line(overscan) {
            self.vblank_since = Some(self.line);
            NewLine::Vblank
        } else {
            NewLine::Ordinary
        }
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        let is_length = |length: u16| matches!(length, 1360 | 1364 | 1368);
        require(is_length(self.line_length) && is_length(self.previous_line_length), "line length")?;
        // Over 400 years, and far from any overflow.
        require(self.now < 1 << 58 && self.now.is_multiple_of(2), "time")?;
        let in_line = self.now.checked_sub(self.line_start).is_some_and(|h| h < self.line_length.into());
        require(in_line && self.line_start.is_multiple_of(4) && self.line <= self.region.lines(), "beam position")?;
        let in_order = self.vblank_since.map_or(self.line < 240, |first| (225..=self.line.min(240)).contains(&first));
        require(in_order, "start of vblank")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_frames(region: Region, interlace: bool) -> u64 {
        let mut beam = Beam::new(region, 0);
        let mut frames = 0;
        while frames < 2 {
            beam.now += u64::from(beam.line_length);
            frames += u32::from(beam.next_line(false, interlace) == NewLine::Frame);
            beam.validate().unwrap();
        }
        beam.now
    }

    /// A frame is 262 lines of 1,364 clocks. Without interlace, every other frame drops 4 clocks on line 240; with
    /// it, every other frame has one more line.
    #[test]
    fn two_ntsc_frames_have_one_short_line_or_one_extra() {
        assert_eq!(two_frames(Region::Ntsc, false), 2 * 262 * 1364 - 4);
        assert_eq!(two_frames(Region::Ntsc, true), (2 * 262 + 1) * 1364);
    }

    /// PAL has 312 lines. Only interlace changes them: one more line, and 4 more clocks on line 311 of the other field.
    #[test]
    fn two_pal_frames_have_one_long_line_in_interlace() {
        assert_eq!(two_frames(Region::Pal, false), 2 * 312 * 1364);
        assert_eq!(two_frames(Region::Pal, true), (2 * 312 + 1) * 1364 + 4);
    }

    /// 338 dots of 4 clocks and 2 of 6 make 1,364.
    #[test]
    fn a_line_has_340_dots() {
        let dot = |now| Beam { now, ..Beam::new(Region::Ntsc, 0) }.dot();
        assert_eq!([0, 1292, 1296, 1298, 1362].map(dot), [0, 323, 323, 324, 339]);
    }
}
