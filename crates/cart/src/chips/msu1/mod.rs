//! The MSU-1, revision 2: a data port and a CD-quality sound channel at $2000 to $2007, beside any other chip.
//!
//! It is never busy, since a wait that followed the host's disk would not repeat.

mod pack;
mod resampler;

use serde::{Deserialize, Serialize};

pub use pack::{Pack, PackFile, Reader};

use self::resampler::Resampler;

const REVISION: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Msu1 {
    /// $2000 to $2005, which count once their last byte is written.
    seek: [u8; 4],
    next_track: [u8; 2],
    data_offset: u32,
    track: u16,
    /// In samples.
    position: u32,
    loop_point: u32,
    /// A track and a position to come back to.
    bookmark: Option<(u16, u32)>,
    volume: u8,
    missing: bool,
    playing: bool,
    repeating: bool,
    resampler: Resampler,
}

impl Msu1 {
    pub fn read(&mut self, pack: &mut Reader, register: u8) -> u8 {
        match register & 7 {
            0 => u8::from(self.repeating) << 5 | u8::from(self.playing) << 4 | u8::from(self.missing) << 3 | REVISION,
            1 => {
                let [byte] = pack.bytes(PackFile::Data, self.data_offset.into()).unwrap_or([0]);
                self.data_offset = self.data_offset.wrapping_add(1);
                byte
            }
            letter => b"S-MSU1"[usize::from(letter) - 2],
        }
    }

    pub fn write(&mut self, pack: &mut Reader, register: u8, value: u8) {
        match usize::from(register & 7) {
            byte @ 0..=3 => {
                self.seek[byte] = value;
                if byte == 3 {
                    self.data_offset = u32::from_le_bytes(self.seek);
                }
            }
            4 => self.next_track[0] = value,
            5 => {
                self.next_track[1] = value;
                self.open_track(pack);
            }
            6 => self.volume = value,
            _ if self.missing => {}
            _ => {
                (self.playing, self.repeating) = (value & 1 != 0, value & 2 != 0);
                if value & 5 == 4 {
                    self.bookmark = Some((self.track, self.position));
                }
            }
        }
    }

    fn open_track(&mut self, pack: &mut Reader) {
        let track = u16::from_le_bytes(self.next_track);
        (self.track, self.playing, self.repeating) = (track, false, false);
        self.position = self.bookmark.take_if(|bookmark| bookmark.0 == track).map_or(0, |bookmark| bookmark.1);
        (self.missing, self.loop_point) = match pack.bytes::<8>(PackFile::Track(track), 0) {
            Some([b'M', b'S', b'U', b'1', loop_point @ ..]) => (false, u32::from_le_bytes(loop_point)),
            _ => (true, 0),
        };
    }

    fn next_sample(&mut self, pack: &mut Reader) -> [i16; 2] {
        if self.playing {
            // A loop point past the end means the start.
            for position in [self.position, self.loop_point, 0].into_iter().take(if self.repeating { 3 } else { 1 }) {
                if let Some([a, b, c, d]) = pack.bytes(PackFile::Track(self.track), 8 + 4 * u64::from(position)) {
                    self.position = position.wrapping_add(1);
                    return [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])];
                }
            }
            (self.playing, self.position) = (false, 0);
        }
        [0; 2]
    }

    /// Plays for as long as the console's `samples` last, and adds itself to them.
    pub fn mix(&mut self, pack: &mut Reader, samples: &mut [[i16; 2]], muted: bool) {
        let (mut resampler, volume) = (self.resampler.clone(), if muted { 0 } else { i32::from(self.volume) });
        for sample in samples {
            for (channel, value) in sample.iter_mut().zip(resampler.next(|| self.next_sample(pack))) {
                *channel = (i32::from(*channel) + value * volume / 255).clamp(-32768, 32767) as i16;
            }
        }
        self.resampler = resampler;
    }
}
