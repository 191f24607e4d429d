//! What lets the SPC700 and the lagging DSP share RAM exactly.
//!
//! The SPC700's writes are logged, so that the DSP can read what RAM held at its own time. The DSP writes only
//! within the echo window, so the SPC700 brings it up to date before touching that.

use std::ops::Range;

use crate::boot::BOOT_ADDRESS;

/// An access here is more than plain RAM: I/O, the boot ROM or the echo window.
const SPECIAL: u8 = 1;
const ECHO: u8 = 2;
/// An instruction that starts here may reach a special byte.
const NEAR_SPECIAL: u8 = 4;

const LOG_SIZE: usize = 2048;
const MOST_REPEATS: usize = 256;
/// The most writes in a pass that can be skipped.
const LONGEST_PASS: usize = 256;
/// The writes that may come between two looks at [`Sharing::log_is_full`].
pub const LOG_SLACK: usize = 768;

/// Where the echo unit may write: start and length, wrapping at 64 KiB, for the old and the new ESA and a write under way.
pub type EchoWindow = [(u16, u16); 3];

/// Derived from the state, and empty of history after a sync.
#[derive(Clone)]
pub struct Sharing {
    /// Flags for each 16 bytes.
    kinds: [u8; 0x1000],
    window: EchoWindow,
    boot_rom: bool,
    /// Whether each 64 bytes may have an entry in the log.
    written: [bool; 0x400],
    /// The DSP's time in the top 40 bits, then the address, then the value that was overwritten.
    log: [u64; LOG_SIZE],
    logged: usize,
    index: Box<Index>,
    repeats: Vec<Repeat>,
}

/// A stretch of the DSP's time in which the writes of the `period` before it came again and again, unlogged.
#[derive(Clone)]
struct Repeat {
    times: Range<u64>,
    period: u64,
}

/// Chains the log's entries by address. It is built only when the DSP reads near a write.
#[derive(Clone)]
struct Index {
    /// The latest entry, plus 1, for each value of an address's low 10 bits.
    latest: [u16; 0x400],
    earlier: [u16; LOG_SIZE],
    indexed: usize,
}

impl Sharing {
    pub fn new() -> Self {
        let mut sharing = Self {
            kinds: [0; 0x1000],
            window: EchoWindow::default(),
            boot_rom: false,
            written: [false; 0x400],
            log: [0; LOG_SIZE],
            logged: 0,
            index: Box::new(Index { latest: [0; 0x400], earlier: [0; LOG_SIZE], indexed: 0 }),
            repeats: Vec::with_capacity(MOST_REPEATS),
        };
        sharing.mark_all();
        sharing
    }

    #[inline]
    pub fn set_layout(&mut self, window: EchoWindow, boot_rom: bool) {
        if (window, boot_rom) != (self.window, self.boot_rom) {
            (self.window, self.boot_rom) = (window, boot_rom);
            self.mark_all();
        }
    }

    pub fn set_boot_rom(&mut self, boot_rom: bool) {
        self.set_layout(self.window, boot_rom);
    }

    fn mark_all(&mut self) {
        self.kinds.fill(0);
        self.mark(0xF0, 16, SPECIAL);
        if self.boot_rom {
            self.mark(BOOT_ADDRESS, 64, SPECIAL);
        }
        for (start, length) in self.window {
            self.mark(start, length, SPECIAL | ECHO);
        }
    }

    fn mark(&mut self, start: u16, length: u16, kind: u8) {
        if length == 0 {
            return;
        }
        let (first, count) = (usize::from(start >> 4), (usize::from(start & 15) + usize::from(length)).div_ceil(16));
        self.kinds[(first + 0xFFF) & 0xFFF] |= NEAR_SPECIAL;
        let (wrapped, rest) = self.kinds.split_at_mut(first);
        let wrapped_count = count.saturating_sub(rest.len());
        for part in [&mut rest[..count - wrapped_count], &mut wrapped[..wrapped_count]] {
            part.iter_mut().for_each(|flags| *flags |= kind | NEAR_SPECIAL);
        }
    }

    #[inline(always)]
    fn is(&self, kind: u8, address: u16) -> bool {
        self.kinds[usize::from(address >> 4)] & kind != 0
    }

    #[inline(always)]
    pub fn is_special(&self, address: u16) -> bool {
        self.is(SPECIAL, address)
    }

    #[inline(always)]
    pub fn is_near_special(&self, address: u16) -> bool {
        self.is(NEAR_SPECIAL, address)
    }

    #[inline(always)]
    pub fn is_echo(&self, address: u16) -> bool {
        self.is(ECHO, address)
    }

    #[inline(always)]
    pub fn was_written(&self, address: u16) -> bool {
        self.written[usize::from(address >> 6)]
    }

    /// Whether RAM holds, at both ends of these 16 bytes or fewer, what it holds throughout the DSP's lag.
    #[inline(always)]
    pub fn is_constant(&self, start: u16, length: u16) -> bool {
        let last = start.wrapping_add(length - 1);
        !(self.was_written(start) | self.was_written(last) | self.is_echo(start) | self.is_echo(last))
    }

    /// Writes RAM for the SPC700, once the DSP has had `time` phases. A write that changes nothing leaves no entry.
    #[inline(always)]
    pub fn write(&mut self, ram: &mut [u8; 0x10000], time: u64, address: u16, value: u8) {
        let old = std::mem::replace(&mut ram[usize::from(address)], value);
        self.log[self.logged % LOG_SIZE] = time << 24 | u64::from(address) << 8 | u64::from(old);
        self.logged += usize::from(old != value);
        self.written[usize::from(address >> 6)] = true;
    }

    /// Reads RAM for the DSP's phase number `time`.
    #[inline(always)]
    pub fn read(&mut self, ram: &[u8; 0x10000], time: u64, address: u16) -> u8 {
        let current = ram[usize::from(address)];
        if self.was_written(address) { self.undo(time, address, current) } else { current }
    }

    #[inline(never)]
    fn undo(&mut self, mut time: u64, address: u16, mut value: u8) -> u8 {
        // The pass that a stretch repeats never holds another stretch.
        let next = self.repeats.partition_point(|repeat| repeat.times.end <= time);
        if let Some(Repeat { times, period }) = self.repeats.get(next).filter(|repeat| repeat.times.start <= time) {
            time = times.start - period + (time - times.start) % period;
        }
        let index = &mut *self.index;
        for position in index.indexed..self.logged {
            let latest = &mut index.latest[(self.log[position] >> 8) as usize % 0x400];
            index.earlier[position] = std::mem::replace(latest, position as u16 + 1);
        }
        index.indexed = self.logged;
        let mut link = index.latest[usize::from(address) % 0x400];
        while let Some(position) = usize::from(link).checked_sub(1) {
            let entry = self.log[position];
            if (entry.wrapping_sub((time + 1) << 24) as i64) < 0 {
                break;
            }
            if (entry >> 8) as u16 == address {
                value = entry as u8;
            }
            link = index.earlier[position];
        }
        value
    }

    /// Whether the writes from entry `first` on have left RAM as they found it.
    pub fn writes_cancel_out(&self, ram: &mut [u8; 0x10000], first: usize) -> bool {
        let (entries, mut current) = (&self.log[first..self.logged], [0; LONGEST_PASS]);
        let address = |entry: &u64| usize::from((entry >> 8) as u16);
        if entries.len() > LONGEST_PASS || entries.first().is_some_and(|entry| ram[address(entry)] != *entry as u8) {
            return false;
        }
        entries.iter().zip(&mut current).for_each(|(entry, value)| *value = ram[address(entry)]);
        entries.iter().rev().for_each(|entry| ram[address(entry)] = *entry as u8);
        let same = entries.iter().zip(&current).all(|(entry, value)| ram[address(entry)] == *value);
        entries.iter().zip(&current).for_each(|(entry, value)| ram[address(entry)] = *value);
        same
    }

    /// Notes that throughout `times` the writes of the last `period` repeat.
    pub fn repeat(&mut self, times: Range<u64>, period: u64) {
        self.repeats.push(Repeat { times, period });
    }

    #[inline(always)]
    pub fn logged(&self) -> usize {
        self.logged
    }

    #[inline(always)]
    pub fn log_is_full(&self) -> bool {
        self.logged >= LOG_SIZE - LOG_SLACK || self.repeats.len() >= MOST_REPEATS
    }

    /// For when the DSP has caught up.
    pub fn clear_log(&mut self) {
        // Marks without entries are harmless, and lock step comes here on every cycle.
        if self.logged == 0 {
            return;
        }
        for entry in &self.log[..self.index.indexed] {
            self.index.latest[(entry >> 8) as usize % 0x400] = 0;
        }
        (self.index.indexed, self.logged) = (0, 0);
        self.repeats.clear();
        self.written.fill(false);
    }
}
