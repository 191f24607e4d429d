//! The DSP's state, and its registers as the SPC700 sees them.

use serde::{Deserialize, Serialize};
use supercycle_plain::{Fill, InvalidState, require};

use super::FIRST_SAMPLE;
use super::control::{Control, Noise};
use super::echo::Echo;
use super::envelope::Stage;
use super::registers::{DIR, ECHO_READ_ONLY, EDL, ENDX, ENVX, ESA, FLG, KON, MUTE, OUTX, Registers, SOFT_RESET};
use super::voice::{Status, Voice};
use crate::memory::EchoWindow;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DspState {
    /// The phases that every unit has run. A sample has 32, and each lasts an SPC700 cycle.
    pub(super) time: u64,
    /// The values that the DSP acts on.
    pub(super) registers: Registers,
    /// The values that read back. Until written they are junk, though the DSP acts as if they were clean.
    readback: Registers,
    pub(super) control: Control,
    pub(super) noise: Noise,
    pub(super) voices: [Voice; 8],
    pub(super) echo: Echo,
}

/// Whether the DSP itself changes the register.
#[inline]
pub fn is_status(address: u8) -> bool {
    matches!(usize::from(address & 15), ENVX | OUTX) || address == ENDX
}

pub fn moves_echo_window(address: u8) -> bool {
    matches!(address, FLG | ESA | EDL)
}

impl DspState {
    pub fn new(fill: Fill) -> Self {
        let mut state = Self {
            time: 0,
            registers: Registers::default(),
            readback: Registers::default(),
            control: Control::default(),
            noise: Noise::AT_RESET,
            voices: Default::default(),
            echo: Echo::default(),
        };
        fill.apply("dsp", state.readback.0.as_flattened_mut());
        state.reset();
        state
    }

    pub fn reset(&mut self) {
        self.time = FIRST_SAMPLE * 32;
        self.registers[FLG] = SOFT_RESET | MUTE | ECHO_READ_ONLY;
        (self.control, self.noise) = (Control::default(), Noise::AT_RESET);
        (self.voices, self.echo) = Default::default();
    }

    /// Takes the registers of an `.spc` file, as if just written. The file says nothing of the voices' progress.
    pub fn load(&mut self, values: &[u8]) {
        for (address, &value) in (0..0x80).zip(values) {
            self.write(address, value);
        }
        for (index, voice) in self.voices.iter_mut().enumerate() {
            voice.endx = Status::settled(self.registers[ENDX] >> index & 1 != 0);
        }
        (self.control.directory, self.echo.page) = (self.registers[DIR], self.registers[ESA]);
    }

    /// The registers for an `.spc` file. Its KON starts the voices that are sounding, as it cannot hold their progress.
    pub fn save(&self, values: &mut [u8]) {
        for (address, value) in (0..0x80).zip(values.iter_mut()) {
            *value = if is_status(address) { self.read(address) } else { self.registers[address] };
        }
        let sounding = self.voice_bits(|voice| voice.envelope.stage != Stage::Release);
        values[usize::from(KON)] = self.control.requested | sounding;
    }

    fn voice_bits(&self, bit: impl Fn(&Voice) -> bool) -> u8 {
        self.voices.iter().rev().fold(0, |bits, voice| bits << 1 | u8::from(bit(voice)))
    }

    pub fn validate(&self, time: u64) -> Result<(), InvalidState> {
        require(self.time == time, "DSP clock")?;
        self.voices.iter().try_for_each(Voice::validate)?;
        self.echo.validate()
    }

    #[inline]
    pub fn time(&self) -> u64 {
        self.time
    }

    #[inline]
    pub fn echo_window(&self) -> EchoWindow {
        self.echo.window(&self.registers, self.time)
    }

    /// Where each sounding voice has its directory, and the block that it plays.
    pub fn sample_addresses(&self) -> impl Iterator<Item = u16> {
        let sounding = self.voices.iter().filter(|voice| voice.envelope.stage != Stage::Release);
        sounding.flat_map(|voice| [u16::from(self.control.directory) << 8, voice.block])
    }

    pub fn is_muted(&self) -> bool {
        self.readback[FLG] & MUTE != 0
    }

    pub fn read(&self, address: u8) -> u8 {
        let voice = &self.voices[usize::from(address >> 4 & 7)];
        match usize::from(address & 15) {
            ENVX => voice.envx.visible,
            OUTX => voice.outx.visible,
            _ if address == ENDX => self.voice_bits(|voice| voice.endx.visible),
            _ => self.readback[address],
        }
    }

    /// False if the write would change nothing, however far the DSP lags.
    #[inline]
    pub fn write_matters(&self, address: u8, value: u8) -> bool {
        let repeats = self.registers[address] == value && self.readback[address] == value;
        !repeats || is_status(address) || address == KON && value | self.control.requested != 0
    }

    /// The voices share the path to ENVX, and that to OUTX, so a write there can land in another voice's register.
    pub fn write(&mut self, address: u8, value: u8) {
        (self.registers[address], self.readback[address]) = (value, value);
        let index = usize::from(address >> 4 & 7);
        match usize::from(address & 15) {
            ENVX => {
                self.voices.iter_mut().for_each(|voice| voice.envx.coming = value);
                self.voices[index].envx.visible = value;
            }
            OUTX => {
                self.voices.iter_mut().for_each(|voice| voice.outx.coming = value);
                self.voices[index].outx.visible = value;
            }
            _ if address == KON => self.control.requested = value,
            _ if address == ENDX => self.voices.iter_mut().for_each(|voice| voice.endx = Status::settled(false)),
            _ => {}
        }
    }
}
