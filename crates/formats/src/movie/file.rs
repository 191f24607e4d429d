//! The `.scmovie` file.

use supercycle::{Buttons, Cheat, Device, Leniency, Pointer, PointerButtons, Region};

use super::{Input, Movie, PowerOn, Start};
use crate::container::{Fields, Layout, damaged};
use crate::{FileError, GameId, limits};

const LAYOUT: Layout = Layout {
    signature: b"SCYMOVIE",
    kind: "movie",
    limit: limits::MOVIE,
    sections: &[
        ("game", 1),
        ("power-on", 1),
        ("cheats", 1),
        ("save", 1),
        ("state", 1),
        ("input", 1),
        ("checks", 1),
        ("leniency", 1),
    ],
};

const RESET: u8 = 1;
const POWER: u8 = 2;

impl Movie {
    /// The file's bytes.
    pub fn encode(&self) -> Vec<u8> {
        let power_on =
            [&[u8::from(self.power_on.region == Region::Pal)][..], &self.power_on.seed.to_le_bytes()].concat();
        let mut cheats = Vec::new();
        for cheat in &self.cheats {
            cheats.extend(cheat.address.to_le_bytes());
            cheats.extend([cheat.value, cheat.compare.is_some().into(), cheat.compare.unwrap_or(0)]);
        }
        let mut inputs = Vec::new();
        for Input { controllers, reset, power } in &self.inputs {
            inputs.push((u8::from(*reset) * RESET) | (u8::from(*power) * POWER));
            inputs.extend(controllers.devices.map(|device| device as u8));
            inputs.extend(controllers.pads.iter().flat_map(|buttons| buttons.bits().to_le_bytes()));
            for pointer in controllers.pointers {
                inputs.extend([pointer.x, pointer.y].map(i16::to_le_bytes).as_flattened());
                inputs.push(pointer.buttons.bits());
            }
        }
        let checks: Vec<u8> = self.checks.iter().flat_map(|check| check.to_le_bytes()).collect();
        let start = match &self.start {
            Start::PowerOn(save_ram) => ("save", &save_ram[..]),
            Start::State(state) => ("state", &state[..]),
        };
        let game = self.game.encode();
        let Leniency { echo, vram } = self.power_on.leniency;
        let switches = [echo.into(), vram.into()];
        let mut sections = vec![
            ("game", &game[..]),
            ("power-on", &power_on),
            ("cheats", &cheats),
            start,
            ("input", &inputs),
            ("checks", &checks),
        ];
        sections.extend((echo || vram).then_some(("leniency", &switches[..])));
        LAYOUT.encode(&sections)
    }

    /// Reads a file, whichever ROM it is for.
    pub fn decode(bytes: &[u8]) -> Result<Self, FileError> {
        Self::decode_within(bytes, limits::MOVIE)
    }

    /// As [`Movie::decode`], for a file whose sections may unpack to `limit` bytes at most.
    pub fn decode_within(bytes: &[u8], limit: usize) -> Result<Self, FileError> {
        let sections = Layout { limit, ..LAYOUT }.decode(bytes)?;
        let mut power_on = sections.required("power-on")?;
        let region = if power_on.u8()? == 0 { Region::Ntsc } else { Region::Pal };
        let start = match sections.optional("state") {
            Some(state) => Start::State(state.0.to_vec()),
            None => Start::PowerOn(sections.required("save")?.0.to_vec()),
        };
        let leniency = match sections.optional("leniency") {
            Some(mut switches) => Leniency { echo: switches.u8()? != 0, vram: switches.u8()? != 0 },
            None => Leniency::default(),
        };
        Ok(Self {
            game: GameId::decode(sections.required("game")?)?,
            power_on: PowerOn { region, seed: power_on.u64()?, leniency },
            cheats: repeated(sections.required("cheats")?, limits::CHEATS, cheat)?,
            start,
            inputs: repeated(sections.required("input")?, limits::MOVIE_FRAMES, input)?,
            checks: repeated(sections.required("checks")?, limits::MOVIE_FRAMES, |fields| fields.u32())?,
        })
    }
}

fn repeated<T>(
    mut fields: Fields,
    most: usize,
    read: impl Fn(&mut Fields) -> Result<T, FileError>,
) -> Result<Vec<T>, FileError> {
    let mut items = Vec::new();
    while !fields.0.is_empty() {
        if items.len() == most {
            return Err(damaged(format!("a section has more than the limit of {most} entries")));
        }
        items.push(read(&mut fields)?);
    }
    Ok(items)
}

fn cheat(fields: &mut Fields) -> Result<Cheat, FileError> {
    let (address, value, compares, compare) = (fields.u32()? & 0xFF_FFFF, fields.u8()?, fields.u8()?, fields.u8()?);
    Ok(Cheat { address, value, compare: (compares != 0).then_some(compare) })
}

fn input(fields: &mut Fields) -> Result<Input, FileError> {
    let flags = fields.u8()?;
    let mut input = Input { reset: flags & RESET != 0, power: flags & POWER != 0, ..Input::default() };
    for device in &mut input.controllers.devices {
        *device =
            *Device::ALL.get(usize::from(fields.u8()?)).ok_or_else(|| damaged("it names an unknown controller"))?;
    }
    for pad in &mut input.controllers.pads {
        *pad = Buttons::from_bits_truncate(fields.u16()?);
    }
    for pointer in &mut input.controllers.pointers {
        let (x, y) = (fields.u16()? as i16, fields.u16()? as i16);
        *pointer = Pointer { x, y, buttons: PointerButtons::from_bits_truncate(fields.u8()?) };
    }
    Ok(input)
}
