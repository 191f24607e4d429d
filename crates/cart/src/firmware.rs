//! The programs that some cartridges hold outside their ROM, and that the user must supply.

use std::fmt;

use crate::chips::sufami_turbo;
use crate::{Chip, Header};

/// A program inside a chip or an adaptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Firmware {
    /// The first DSP-1 and the DSP-1A, whose command $28 has a fault that Pilotwings' demo relies on.
    Dsp1,
    /// DSP-1B.
    Dsp1b,
    /// DSP-2.
    Dsp2,
    /// DSP-3.
    Dsp3,
    /// DSP-4.
    Dsp4,
    /// ST010.
    St010,
    /// ST011.
    St011,
    /// ST018.
    St018,
    /// The Sufami Turbo's own ROM.
    SufamiTurbo,
}

/// The size of a uPD7725 dump whose instructions are padded to 4 bytes.
const PADDED_SIZE: usize = 0x2800;

impl Firmware {
    /// The bytes of its program, and of the data that follows.
    pub fn sizes(self) -> (usize, usize) {
        match self {
            Self::Dsp1 | Self::Dsp1b | Self::Dsp2 | Self::Dsp3 | Self::Dsp4 => (0x1800, 0x800),
            Self::St010 | Self::St011 => (0xC000, 0x1000),
            Self::St018 => (0x2_0000, 0x8000),
            Self::SufamiTurbo => (0x4_0000, 0),
        }
    }

    /// Whether a game runs without it.
    pub fn has_stand_in(self) -> bool {
        matches!(self, Self::Dsp1 | Self::Dsp1b)
    }

    /// Whether a whole dump can have this many bytes.
    pub fn fits(self, size: usize) -> bool {
        let (program, data) = self.sizes();
        size == program + data || size == PADDED_SIZE && program == 0x1800
    }

    /// Whether a dump can be this firmware. For the Sufami Turbo that is proof; a chip runs any program.
    pub fn recognises(self, dump: &[u8]) -> bool {
        self.fits(dump.len()) && (self != Self::SufamiTurbo || sufami_turbo::is_adaptor(dump))
    }

    /// A whole dump with its words little-endian and unpadded. Older dumps of NEC's chips are big-endian, which shows
    /// in the `JRQM $` that each has among its first four instructions.
    pub fn normalise(self, dump: &[u8]) -> Option<Vec<u8>> {
        if !self.fits(dump.len()) {
            return None;
        }
        let width = if dump.len() == PADDED_SIZE { 4 } else { 3 };
        let big_endian = (0..4).any(|index| dump[index * width..][..3] == [0x97, 0xC0, 4 * index as u8]);
        if matches!(self, Self::St018 | Self::SufamiTurbo) || !big_endian && width == 3 {
            return Some(dump.to_vec());
        }
        let (program, data) = dump.split_at(dump.len() - self.sizes().1);
        let words = program.chunks(width).map(|word| &word[..3]).chain(data.chunks(2));
        Some(words.flat_map(|word| word.iter().rev().copied()).collect())
    }

    /// How many bytes at the end of an image are this firmware. ROMs come in whole banks, and so the size tells.
    pub(crate) fn appended_size(self, image_size: usize) -> usize {
        let (program, data) = self.sizes();
        let rest = image_size % (program + data).next_power_of_two().max(0x8000);
        if image_size > rest && self.fits(rest) { rest } else { 0 }
    }
}

impl fmt::Display for Firmware {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Dsp1 => "DSP-1",
            Self::Dsp1b => "DSP-1B",
            Self::Dsp2 => "DSP-2",
            Self::Dsp3 => "DSP-3",
            Self::Dsp4 => "DSP-4",
            Self::St010 => "ST010",
            Self::St011 => "ST011",
            Self::St018 => "ST018",
            Self::SufamiTurbo => "Sufami Turbo",
        })
    }
}

impl Header {
    /// The firmware that the game was sold with. Of the chips that share a CPU, only the title tells which.
    pub fn firmware(&self) -> Option<Firmware> {
        Some(match (self.chip?, &*self.title) {
            (Chip::Dsp, "PILOTWINGS") => Firmware::Dsp1,
            (Chip::Dsp, "DUNGEON MASTER") => Firmware::Dsp2,
            (Chip::Dsp, "SDｶﾞﾝﾀﾞﾑGX") => Firmware::Dsp3,
            (Chip::Dsp, "TOP GEAR 3000" | "PLANETS CHAMP TG3000") => Firmware::Dsp4,
            (Chip::Dsp, _) => Firmware::Dsp1b,
            (Chip::St010, "2DAN MORITA SHOUGI") => Firmware::St011,
            (Chip::St010, _) => Firmware::St010,
            (Chip::St018, _) => Firmware::St018,
            (Chip::SufamiTurbo, _) => Firmware::SufamiTurbo,
            _ => return None,
        })
    }
}
