//! Seeded cartridges whose results depend on no timing, so that another emulator must give the same.

use supercycle_plain::Rng;

use super::programs;
use super::script::{Case, Script};

pub const MIB: usize = 1 << 20;

pub const DSP: [u8; 4] = [0x20, 0x03, 0, 0];
pub const SETA: [u8; 4] = [0x30, 0xF6, 1, 0];
pub const ST018: [u8; 4] = [0x30, 0xF5, 2, 3];
pub const SDD1: [u8; 4] = [0x32, 0x45, 0, 3];
pub const SPC7110: [u8; 4] = [0x3A, 0xF5, 0, 3];
pub const SPC7110_WITH_CLOCK: [u8; 4] = [0x3A, 0xF9, 0, 3];
pub const OBC1: [u8; 4] = [0x30, 0x25, 0, 3];
pub const SRTC: [u8; 4] = [0x35, 0x55, 0, 3];

pub type Generator = fn(u64) -> Case;

/// With each, the digest of what bsnes reads from seeds 0 to 3.
pub const CASES: [(&str, Generator, u64); 8] = [
    ("uPD7725", upd7725, 0xB43E_B01D_0D78_D853),
    ("uPD96050", upd96050, 0x1FEC_D121_392B_36F0),
    ("ST018", st018, 0x3C8B_86B2_BC21_B2C1),
    ("S-DD1", sdd1, 0xA9F8_0400_9930_4F26),
    ("SPC7110", spc7110, 0x54AA_013E_FBD5_E495),
    ("OBC1", obc1, 0x802F_BC13_C938_5A92),
    ("S-RTC", srtc, 0xA992_D614_C0A7_0561),
    ("RTC-4513", rtc4513, 0xDC2C_1291_E531_AD1C),
];

pub fn script(kind: [u8; 4], size: usize) -> Script {
    Script::new(b"SUPERCYCLE TEST", kind, vec![0; size])
}

/// A ROM whose MiBs after the first are noise. Each 64 KiB has fewer ones than the last, or for odd seeds fewer zeros,
/// which leads a decoder into its longest runs.
fn noisy(rng: &mut Rng, seed: u64, kind: [u8; 4], mibs: usize) -> Script {
    let mut image = vec![0; mibs * MIB];
    for (index, bytes) in image[MIB..].as_chunks_mut().0.iter_mut().enumerate() {
        let bits = (0..=index >> 13 & 7).fold(!0, |bits, _| bits & rng.next_u64());
        *bytes = (if seed % 4 == 3 { !bits } else { bits }).to_le_bytes();
    }
    Script::new(b"SUPERCYCLE TEST", kind, image)
}

fn upd7725(seed: u64) -> Case {
    let mut script = script(DSP, 0x4_0000);
    script.receive(0x30_8000, 6000, Some((0x30_C000, 0x80))).end().with_firmware(&programs::nec(seed, false))
}

fn upd96050(seed: u64) -> Case {
    let mut script = script(SETA, 0x4_0000);
    script.receive(0x60_0000, 12_000, Some((0x60_0001, 0x80))).wait((0x60_0001, 0x80)).read(0x68_0000, 4096);
    script.end().with_firmware(&programs::nec(seed, true))
}

fn st018(seed: u64) -> Case {
    let mut script = script(ST018, 0x4_0000);
    script.wait((0x3804, 0x80));
    for byte in 0..8000 {
        script.wait((0x3804, 1)).read(0x3800, 1).write(0x3802, &[byte as u8]);
    }
    script.end().with_firmware(&programs::arm(seed))
}

fn sdd1(seed: u64) -> Case {
    let rng = &mut Rng(seed);
    let mut script = noisy(rng, seed, SDD1, 4);
    script.read(0x4804, 4);
    for format in 0..32 {
        let (channel, quarter, mib, within) = (rng.below(8) as u8, rng.below(4), 1 + rng.below(3), rng.below(0xF_0000));
        script.image[mib as usize * MIB + within as usize] = format << 4 | rng.byte() & 15;
        let address = 0xC0_0000 | quarter << 20 | within;
        script.write(0x4804 + quarter, &[mib as u8]).write(0x4800, &[rng.byte() | 1 << channel, 1 << channel]);
        script.transfer(channel, address, 1 + rng.below(1500) as u16).read(0x4800, 2).read(address, 2);
    }
    script.end()
}

fn spc7110(seed: u64) -> Case {
    let rng = &mut Rng(seed);
    let mut script = noisy(rng, seed, SPC7110, 5);
    script.read(0x4830, 5).write(0x4834, &[2]);
    for entry in 0..24 {
        let source = rng.below(4 << 20) | (u32::from(entry) % 3) << 24;
        script.image[MIB + 0x100 + 4 * usize::from(entry)..][..4].copy_from_slice(&source.to_be_bytes());
        script
            .write(0x4807, &[rng.byte() & 3])
            .write(0x4809, &[rng.byte(), rng.byte(), (entry / 3) & 2 | u8::from(entry > 17)]);
        script.write(0x4801, &[0, 1, 0, entry, rng.byte(), 0]).wait((0x480C, 0x80));
        script.transfer(0, 0x50_0000, 800).receive(0x4800, 5, None).read(0x4801, 12);
    }
    for _ in 0..300 {
        let register = 0x4811 + rng.below(8);
        script.write(register, &[rng.byte()]).read([0x4810, 0x4810, 0x481A][rng.below(3) as usize], 1).read(0x4810, 9);
    }
    for _ in 0..100 {
        let mut word = || [[rng.byte(), rng.byte()], [rng.byte(), 0], [0, 0], [0xFE, 0xFF]][rng.below(4) as usize];
        script.write(0x482E, &word()[..1]).write(0x4820, &[word(), word()].concat());
        for register in [0x4824, 0x4826] {
            script.write(register, &word()).code(&[0xEA; 8]).read(0x4828, 8);
        }
        let quarter = 1 + rng.below(3);
        script.write(0x4830 + quarter, &[rng.byte()]).read(0xC0_0000 | quarter << 20 | rng.below(0xF_0000), 2);
        script.write(0x4830, &[0x80]).write(0x6000, &[1]).write(0x4830, &[rng.byte()]).write(0x6000, &[2]);
        script.read(0x6000, 1).write(0x4830, &[0x80]).read(0x6000, 1);
    }
    script.end()
}

fn obc1(seed: u64) -> Case {
    let (rng, mut script) = (&mut Rng(seed), script(OBC1, 0x4_0000));
    script.write(0x7800, &[0; 0x620]).write(0x7FF5, &[0, 0, 0]);
    for _ in 0..1000 {
        script.write(0x7FF0 + rng.below(8), &[rng.byte()]).read(0x7FF0 + rng.below(8), 1);
    }
    script.read(0x7800, 0x620).end()
}

/// The decimal digits of a second, minute, hour and day, lowest first.
fn time_and_day(rng: &mut Rng) -> Vec<u8> {
    [0, rng.below(60), rng.below(24), 1 + rng.below(28)].iter().flat_map(|&n| [n as u8 % 10, n as u8 / 10]).collect()
}

fn srtc(seed: u64) -> Case {
    let (rng, mut script) = (&mut Rng(seed), script(SRTC, 5 * MIB));
    for _ in 0..50 {
        let month_and_year =
            [1 + rng.below(12), rng.below(10), rng.below(10), 9 + rng.below(2)].map(|digit| digit as u8);
        script.send(0x2801, &[14, 4, 13, 14, 0]).send(0x2801, &time_and_day(rng)).send(0x2801, &month_and_year);
        script.send(0x2801, &[13]).receive(0x2800, 30, None);
    }
    script.end()
}

pub const CLOCK_READY: (u32, u8) = (0x4842, 0x80);

impl Script {
    /// Selects the RTC-4513, and sends it a command, an index and any digits.
    pub fn tell_clock(&mut self, digits: &[u8]) -> &mut Self {
        self.send(0x4840, &[0, 1]);
        digits.iter().fold(self, |script, &digit| script.wait(CLOCK_READY).write(0x4841, &[digit]))
    }
}

fn rtc4513(seed: u64) -> Case {
    let (rng, mut script) = (&mut Rng(seed), script(SPC7110_WITH_CLOCK, 2 * MIB));
    script.tell_clock(&[3, 13, 2, 1, 4]);
    for _ in 0..30 {
        let rest = [1 + rng.below(9), 0, rng.below(10), rng.below(10), rng.below(7)].map(|digit| digit as u8);
        script.tell_clock(&[&[3, 0], &time_and_day(rng)[..], &rest].concat());
        script.tell_clock(&[12, rng.byte()]).receive(0x4841, 20, Some(CLOCK_READY)).read(0x4840, 1);
    }
    script.end()
}
