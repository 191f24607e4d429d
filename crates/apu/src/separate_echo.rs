//! An echo buffer outside the SPC700's RAM. No console has one, but early emulators did, and old ROM hacks count on it.

use supercycle_plain::Ram;

use crate::Apu;

/// A memory for the echo buffer alone, with the same addresses as the SPC700's.
pub type EchoRam = Ram<0x10000>;

/// More reads than come from an instruction that looks past its own end.
const TELLING_LOADS: i64 = 32;

impl Apu {
    /// Gives the echo buffer a silent memory of its own, or puts it back in RAM. Call it straight after a sync.
    pub fn set_separate_echo(&mut self, on: bool) {
        self.echo_ram = on.then(EchoRam::default);
        self.adopt_state();
    }

    /// The echo buffer's own memory, if it has one. It belongs with [`Self::state`].
    pub fn echo_ram(&self) -> &Option<EchoRam> {
        &self.echo_ram
    }

    /// Fills the echo buffer's own memory, if it has one. A state from without one gives silence.
    pub fn restore_echo_ram(&mut self, saved: Option<&EchoRam>) {
        match (&mut self.echo_ram, saved) {
            (Some(ram), Some(saved)) => ram.clone_from(saved),
            (Some(ram), None) => ram.fill(0),
            (None, _) => {}
        }
    }

    /// Whether the SPC700 has taken code or data from under the echo buffer, or a voice now plays from there.
    /// A store reads its target first, so clearing the buffer counts for nothing.
    pub fn echo_overwrites(&self) -> bool {
        let plays_echo = || self.state.dsp.sample_addresses().any(|address| self.is_in_echo_delay(address));
        self.echo_ram.is_none() && (self.echo_loads >= TELLING_LOADS || plays_echo())
    }

    /// The four bytes of a buffer with no delay are often left at address 0, and do not count.
    #[inline(never)]
    pub(crate) fn is_in_echo_delay(&self, address: u16) -> bool {
        self.state.dsp.echo_window().iter().any(|&(start, length)| length > 4 && address.wrapping_sub(start) < length)
    }
}
