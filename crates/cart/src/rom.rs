//! A recognised ROM image.

use std::fmt;
use std::sync::Arc;

use crate::chips::{ChipState, sufami_turbo};
use crate::header::Candidate;
use crate::{Chip, Firmware, Header, Mapping, Pack};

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
    /// The cartridge has no place for what was to be added to it.
    #[error("this is not {0} for this cartridge")]
    DoesNotFit(&'static str),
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
    firmware: Option<Arc<[u8]>>,
    pack: Option<Arc<dyn Pack>>,
}

impl Rom {
    /// Recognises an image, with or without a copier header, and picks its board.
    pub fn parse(file: &[u8]) -> Result<Self, RomError> {
        if let Some(rom) = Self::parse_sufami_turbo(file) {
            return Ok(rom);
        }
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
        let appended = header.firmware().map_or(0, |firmware| firmware.appended_size(image.len()));
        if appended > 0 {
            let (image, firmware) = image.split_at(image.len() - appended);
            return Self::new(image, &Candidate::new(image, candidate.mapping))?.with_firmware(firmware);
        }
        let save_size = header.chip.and_then(ChipState::fixed_save_size).unwrap_or(header.save_size);
        Ok(Self { warnings, ..Self::of(image, Header { save_size, ..header }) })
    }

    fn of(image: &[u8], header: Header) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(image);
        Self { bytes: image.into(), header, warnings: Vec::new(), hash, firmware: None, pack: None }
    }

    /// A game for the adaptor, the adaptor's ROM, or an image of the adaptor with games in it.
    fn parse_sufami_turbo(file: &[u8]) -> Option<Self> {
        let (file, slot) = (file.get(file.len() & COPIER_HEADER..)?, sufami_turbo::SLOT_SIZE);
        let adaptor = sufami_turbo::is_adaptor(file) && file.len() <= 3 * slot;
        if !adaptor && (!sufami_turbo::is_game(file) || file.len() > slot) {
            return None;
        }
        let mut image = vec![0; slot];
        for (index, game) in (1..).zip(file.chunks(slot).skip(adaptor.into())) {
            sufami_turbo::insert(&mut image, index, game);
        }
        let rom = Self::of(&image, sufami_turbo::header(&image));
        if adaptor { rom.with_firmware(file.get(..Firmware::SufamiTurbo.sizes().0)?).ok() } else { Some(rom) }
    }

    /// Supplies [`Header::firmware`], as its program followed by its data. [`Rom::hash`] stays the same.
    pub fn with_firmware(mut self, dump: &[u8]) -> Result<Self, RomError> {
        let kind = self.header.firmware().filter(|kind| kind.recognises(dump));
        let firmware = kind.and_then(|kind| kind.normalise(dump)).ok_or(RomError::DoesNotFit("firmware"))?;
        if kind == Some(Firmware::SufamiTurbo) {
            self.insert_in_adaptor(0, &firmware);
        }
        Ok(Self { firmware: Some(firmware.into()), ..self })
    }

    /// Puts a game in a Sufami Turbo's second slot. Its save RAM follows that of the first.
    pub fn with_second_game(mut self, game: &[u8]) -> Result<Self, RomError> {
        let fits = sufami_turbo::is_game(game) && game.len() <= sufami_turbo::SLOT_SIZE;
        if !fits || self.header.chip != Some(Chip::SufamiTurbo) {
            return Err(RomError::DoesNotFit("a second game"));
        }
        self.insert_in_adaptor(2, game);
        let games = [&[0; sufami_turbo::SLOT_SIZE], &self.bytes[sufami_turbo::SLOT_SIZE..]].concat();
        Ok(Self { header: sufami_turbo::header(&games), hash: xxhash_rust::xxh3::xxh3_128(&games), ..self })
    }

    fn insert_in_adaptor(&mut self, slot: usize, rom: &[u8]) {
        let mut image = self.bytes.to_vec();
        sufami_turbo::insert(&mut image, slot, rom);
        self.bytes = image.into();
    }

    /// Adds an MSU-1 that reads these files.
    pub fn with_msu1(self, pack: Arc<dyn Pack>) -> Self {
        Self { pack: Some(pack), ..self }
    }

    /// The files of its MSU-1, if it has one.
    pub fn msu1(&self) -> Option<&Arc<dyn Pack>> {
        self.pack.as_ref()
    }

    /// The firmware that was supplied or appended, or else nothing.
    #[inline(always)]
    pub fn firmware(&self) -> &[u8] {
        self.firmware.as_deref().unwrap_or_default()
    }

    /// The firmware that the cartridge has yet to be given. Unless it [has a stand-in](Firmware::has_stand_in), the
    /// chip never answers and the game hangs.
    pub fn missing_firmware(&self) -> Option<Firmware> {
        self.header.firmware().filter(|_| self.firmware.is_none())
    }

    /// The image, without any copier header or appended firmware.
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

    /// The XXH3-128 hash of the image without firmware, by which states and movies name their game.
    pub fn hash(&self) -> u128 {
        self.hash
    }
}

impl fmt::Debug for Rom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rom").field("size", &self.bytes.len()).field("header", &self.header).finish()
    }
}
