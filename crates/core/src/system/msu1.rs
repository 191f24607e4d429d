//! The MSU-1's registers and sound. The APU's samples are its clock, so they are made even when nobody listens.

use super::System;
use crate::Observer;

impl System {
    pub fn set_sound(&mut self, wanted: bool) {
        self.sound_wanted = wanted;
        self.apu.set_mixing(wanted || self.cartridge.has_msu1());
    }

    #[cold]
    pub(super) fn read_msu1(&mut self, register: u8, observer: &mut impl Observer) -> u8 {
        self.watch.disturb();
        if register == 0 {
            self.mix_msu1(observer);
        }
        self.state.open_bus = self.cartridge.read_msu1(register).unwrap_or(self.state.open_bus);
        self.state.open_bus
    }

    #[cold]
    pub(super) fn write_msu1(&mut self, register: u8, value: u8, observer: &mut impl Observer) {
        self.mix_msu1(observer);
        self.cartridge.write_msu1(register, value);
    }

    fn mix_msu1(&mut self, observer: &mut impl Observer) {
        self.apu.sync(self.state.beam.now, observer);
        // The S-DSP's mute flag switches off the amplifier, which the cartridge's sound goes through too.
        let muted = self.apu.state().is_muted();
        let samples = self.apu.samples_mut();
        self.cartridge.mix_msu1(&mut samples[self.msu1_mixed..], muted);
        self.msu1_mixed = samples.len();
    }

    /// At the end of a frame.
    pub(super) fn finish_sound(&mut self, observer: &mut impl Observer) {
        if self.cartridge.has_msu1() {
            self.mix_msu1(observer);
            if !self.sound_wanted {
                self.apu.clear_samples();
                self.msu1_mixed = 0;
            }
        }
    }
}
