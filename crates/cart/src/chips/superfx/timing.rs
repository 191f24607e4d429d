//! How long things take, in master clocks, as captures of a GSU-2 running paulb-nl's speed test show.

/// The chip's clock, and whether its code is in the cache.
#[derive(Clone, Copy)]
pub struct Timing {
    /// A cycle: 1 clock at 21.4 MHz, or 2 at 10.7 MHz.
    pub cycle: u64,
    /// An access to ROM or RAM: 5 fast cycles or 3 slow ones.
    pub access: u64,
    pub cached: bool,
}

impl Timing {
    #[inline(always)]
    pub fn new(cycle: u64, cached: bool) -> Self {
        Self { cycle, access: 4 + cycle, cached }
    }

    /// At 10.7 MHz, code outside the cache takes longer to get going after a wait.
    #[inline(always)]
    fn restart(self, cycles: u64) -> u64 {
        if self.cycle == 2 && !self.cached { 2 * cycles } else { 0 }
    }

    /// Filling a line of the cache.
    pub fn line_fill(self) -> u64 {
        16 * self.access + 2 + self.cycle
    }

    /// From a change of R14 until its byte can be used.
    #[inline(always)]
    pub fn rom_buffer(self) -> u64 {
        (if self.cached { self.cycle } else { self.access }) + self.access + 2 * self.cycle + self.restart(1)
    }

    /// The RAM's time for a byte or a word.
    #[inline(always)]
    pub fn transfer(self, word: bool) -> u64 {
        self.access + if word { self.access } else { self.cycle }
    }

    /// The RAM's time for a run of accesses by the plotter.
    #[inline(always)]
    pub fn burst(self, accesses: u64) -> u64 {
        accesses * self.access + self.cycle
    }

    /// What an instruction that reads RAM adds to the RAM's time.
    #[inline(always)]
    pub fn after_load(self) -> u64 {
        self.restart(3)
    }

    /// What MULT and UMULT add to their fetch.
    #[inline(always)]
    pub fn short_multiply(self, fast: bool) -> u64 {
        if fast { 0 } else { self.cycle + self.restart(2) }
    }

    /// What FMULT and LMULT add to their fetch.
    #[inline(always)]
    pub fn long_multiply(self, fast: bool) -> u64 {
        self.cycle * (if fast { 3 } else { 7 }) + self.restart(1)
    }

    /// Writes in the background cost less when they take turns with code from RAM at 10.7 MHz.
    #[inline(always)]
    pub fn interleaves(self, code_in_ram: bool) -> bool {
        self.restart(1) != 0 && code_in_ram
    }

    /// What this many bytes then cost: plain writes, or each read and written back.
    #[inline(always)]
    pub fn interleaved(self, bytes: u64, merged: bool) -> u64 {
        self.cycle
            * match (merged, bytes) {
                (false, _) => 2 * bytes,
                (true, 2) => 11,
                (true, _) => 6 * bytes,
            }
    }
}
