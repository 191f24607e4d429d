//! A recognised ROM image.

use std::fmt;
use std::sync::Arc;

use crate::chips::ChipState;
use crate::header::Candidate;
use crate::{Chip, Header, Mapping};

/// The largest image that is accepted. The largest board holds 8 MiB, and hacks reach 12.
pub const MAX_ROM_SIZE: usize = 16 << 20;

const COPIER_HEADER: usize = 512;

/// The smallest image with room for a header and some code.
const MIN_ROM_SIZE: usize = 128;

/// Why bytes cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RomError {
    /// There are too few bytes.
    #[error("not a SNES ROM: it has only {0} bytes")]
    TooSmall(usize),
    /// There are too many.
    #[error("not a SNES ROM: it has {0} bytes, and the limit is {MAX_ROM_SIZE}")]
    TooLarge(usize),
    /// They are something else.
    #[error("not a SNES ROM: it has no cartridge header, and no reset vector that leads to code")]
    NotARom,
    /// The cartridge needs a chip that is not emulated.
    #[error("this cartridge needs the {0} chip, which Supercycle does not emulate")]
    UnsupportedChip(Chip),
}

/// Something odd about an image that runs all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RomWarning {
    /// The header is junk, and this board is a guess from the code.
    JunkHeader(Mapping),
}

impl fmt::Display for RomWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::JunkHeader(mapping) = self;
        write!(formatter, "the cartridge header is not valid, so the board ({mapping}) and region are guesses")
    }
}

/// A ROM image and what was found out about it. Clones share the bytes.
#[derive(Clone)]
pub struct Rom {
    bytes: Arc<[u8]>,
    header: Header,
    warnings: Vec<RomWarning>,
    hash: u128,
}

impl Rom {
    /// Recognises an image, with or without a copier header, and picks its board.
    pub fn parse(file: &[u8]) -> Result<Self, RomError> {
        let (image, candidate) = Self::best(file, |image| {
            // A small image is mirrored up to LoROM's header, but says nothing for a board whose header it lacks.
            let present = move |mapping: &Mapping| *mapping == Mapping::LoRom || mapping.header_offset() < image.len();
            Mapping::BY_HEADER.into_iter().filter(present).collect()
        })?;
        Self::new(image, &candidate)
    }

    /// As [`Rom::parse`], but on the given board, whatever the header says.
    pub fn parse_as(file: &[u8], mapping: Mapping) -> Result<Self, RomError> {
        let (image, _) = Self::best(file, |_| [&Mapping::BY_HEADER[..], &[mapping]].concat())?;
        Self::new(image, &Candidate::new(image, mapping))
    }

    /// Tries the file with and without a copier header, as homebrew comes in any size. The size only breaks a tie.
    fn best(file: &[u8], boards: impl Fn(&[u8]) -> Vec<Mapping>) -> Result<(&[u8], Candidate<'_>), RomError> {
        if file.len() < MIN_ROM_SIZE {
            return Err(RomError::TooSmall(file.len()));
        }
        if file.len() > MAX_ROM_SIZE + COPIER_HEADER {
            return Err(RomError::TooLarge(file.len()));
        }
        let skips = if file.len() % 1024 == COPIER_HEADER { [COPIER_HEADER, 0] } else { [0, COPIER_HEADER] };
        let images = skips.into_iter().filter_map(|skip| file.get(skip..)).filter(|image| image.len() >= MIN_ROM_SIZE);
        let candidates =
            images.flat_map(|image| boards(image).into_iter().map(move |board| (image, Candidate::new(image, board))));
        let scored = candidates.filter_map(|found| Some((found.1.score()?, found)));
        // Of equal scores the first wins.
        scored.min_by_key(|(score, _)| std::cmp::Reverse(*score)).map(|(_, found)| found).ok_or(RomError::NotARom)
    }

    fn new(image: &[u8], candidate: &Candidate<'_>) -> Result<Self, RomError> {
        let header = candidate.header();
        if let Some(chip) = header.chip.filter(|&chip| !ChipState::supports(chip)) {
            return Err(RomError::UnsupportedChip(chip));
        }
        let warnings = if candidate.is_credible() { vec![] } else { vec![RomWarning::JunkHeader(header.mapping)] };
        Ok(Self { bytes: image.into(), header, warnings, hash: xxhash_rust::xxh3::xxh3_128(image) })
    }

    /// The image, without any copier header.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What the cartridge says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What is odd about the image.
    pub fn warnings(&self) -> &[RomWarning] {
        &self.warnings
    }

    /// The XXH3-128 hash of [`Rom::bytes`], by which states and movies name their game.
    pub fn hash(&self) -> u128 {
        self.hash
    }
}

impl fmt::Debug for Rom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rom").field("size", &self.bytes.len()).field("header", &self.header).finish()
    }
}
