//! A cartridge for every board, around any code.

use std::sync::Arc;

use supercycle::{Firmware, Mapping, Pack, PackFile, Rom};

use crate::input::{Input, tiled};

#[derive(Clone, Copy, PartialEq)]
pub struct Board {
    /// The header's map, chipset, chip subtype and RAM size.
    kind: [u8; 4],
    size: usize,
    extra: Extra,
    /// The starts and sizes of the address ranges that matter to the chip.
    pub windows: &'static [(u32, u32)],
}

#[derive(Clone, Copy, PartialEq)]
enum Extra {
    None,
    Firmware,
    Msu1,
    Adaptor,
}

const SMALL: usize = 0x1_0000;
const ANYWHERE: (u32, u32) = (0, 1 << 24);

const fn board(kind: [u8; 4], extra: Extra, windows: &'static [(u32, u32)]) -> Board {
    Board { kind, size: SMALL, extra, windows }
}

pub const PLAIN: Board = board([0x20, 0x02, 0, 1], Extra::None, &[(0x70_0000, 0x800)]);
pub const SA1: Board = board(
    [0x23, 0x35, 0, 5],
    Extra::None,
    &[
        (0x2200, 0x60),
        (0x2200, 0x10),
        (0x2220, 0x20),
        (0x2300, 0x10),
        (0x3000, 0x800),
        (0x6000, 0x2000),
        (0x40_0000, 0x8000),
        (0xFFE0, 0x20),
    ],
);
pub const SUPER_FX: Board = board(
    [0x20, 0x15, 0, 5],
    Extra::None,
    &[(0x3000, 0x40), (0x301E, 2), (0x3030, 0x10), (0x3100, 0x200), (0x70_0000, 0x8000)],
);
pub const CX4: Board =
    board([0x20, 0xF3, 0x10, 0], Extra::None, &[(0x7F40, 0x20), (0x7F40, 0x70), (0x7F4F, 1), (0x6000, 0xC00)]);
const DSP_PORTS: &[(u32, u32)] = &[(0x30_8000, 1), (0x30_8000, 1), (0x30_8000, 1), (0x30_C000, 1)];
pub const DSP1: Board = board([0x20, 0x03, 0, 0], Extra::None, DSP_PORTS);
pub const UPD7725: Board = board([0x20, 0x03, 0, 0], Extra::Firmware, DSP_PORTS);
pub const UPD96050: Board = board([0x30, 0xF6, 1, 0], Extra::Firmware, &[(0x60_0000, 2), (0x68_0000, 0x1000)]);
pub const ST018: Board = board([0x30, 0xF5, 2, 3], Extra::Firmware, &[(0x3800, 8)]);
pub const SDD1: Board =
    board([0x32, 0x45, 0, 3], Extra::None, &[(0x4800, 8), (0x4300, 8), (0xC0_0000, 1), (0xC0_0000, 1)]);
/// Its data ROM follows the first MiB.
pub const SPC7110: Board = Board {
    size: 17 * SMALL,
    ..board(
        [0x3A, 0xF9, 0, 3],
        Extra::None,
        &[(0x4800, 0x43), (0x4800, 8), (0x4840, 3), (0x50_0000, 1), (0x6000, 0x2000)],
    )
};
pub const OBC1: Board = board([0x30, 0x25, 0, 3], Extra::None, &[(0x7FF0, 8), (0x6000, 0x2000)]);
pub const SRTC: Board = board([0x31, 0x55, 0, 3], Extra::None, &[(0x2800, 2)]);
pub const MSU1: Board = board([0x20, 0x00, 0, 0], Extra::Msu1, &[(0x2000, 8)]);
pub const SUFAMI_TURBO: Board = board([0x20, 0x00, 0, 0], Extra::Adaptor, &[(0x60_8000, 0x8000), (0x70_8000, 0x8000)]);

pub const ALL: [Board; 14] =
    [PLAIN, SA1, SUPER_FX, CX4, DSP1, UPD7725, UPD96050, ST018, SDD1, SPC7110, OBC1, SRTC, MSU1, SUFAMI_TURBO];

/// Every file of an MSU-1 pack has these bytes, a track after its signature.
struct OneFile(Vec<u8>);

impl Pack for OneFile {
    fn read(&self, _: PackFile, offset: u64, buffer: &mut [u8]) -> usize {
        let rest = self.0.get(offset as usize..).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        count
    }
}

impl Board {
    /// `bank` is seen at $8000, and is repeated through the ROM. `inner` fills the firmware or the MSU-1's files.
    pub fn rom(self, bank: &[u8], inner: &[u8]) -> Rom {
        let mut bank = tiled(bank, 0x8000);
        if self.extra == Extra::Adaptor {
            bank[..0x1E].copy_from_slice(b"BANDAI SFC-ADX\0\0SFC-ADX BACKUP");
            bank[0x7FFC..0x7FFE].copy_from_slice(&[0x40, 0x80]);
            let game = [b"BANDAI SFC-ADX\0\0-", &tiled(inner, 0x400 - 17)[..]].concat();
            let rom = Rom::parse(&game).and_then(|rom| rom.with_second_game(&game));
            return rom.and_then(|rom| rom.with_firmware(&tiled(&bank, Firmware::SufamiTurbo.sizes().0))).unwrap();
        }
        let [map, chipset, subtype, ram] = self.kind;
        bank[0x7FB0..0x7FE0].fill(0);
        bank[0x7FBF..0x7FC4].copy_from_slice(&[subtype, b'F', b'U', b'Z', b'Z']);
        bank[0x7FD5..0x7FDB].copy_from_slice(&[map, chipset, 6, ram, 0, 0x33]);
        bank[0x7FFD] |= 0x80;
        let mapping = if matches!(map & 15, 1 | 10) { Mapping::HiRom } else { Mapping::LoRom };
        // The code may happen to look like the header of an unsupported chip, behind a copier header.
        let Ok(rom) = Rom::parse_as(&tiled(&bank, self.size), mapping) else { return self.rom(&[], inner) };
        match (self.extra, rom.missing_firmware()) {
            (Extra::Firmware, Some(kind)) => rom.with_firmware(&tiled(inner, kind.sizes().0 + kind.sizes().1)).unwrap(),
            (Extra::Msu1, _) => rom.with_msu1(Arc::new(OneFile([b"MSU1", inner].concat()))),
            _ => rom,
        }
    }

    /// Mostly in one of the windows.
    pub fn address(self, input: &mut Input) -> u32 {
        let choice = usize::from(input.byte());
        let (start, size) = if choice >= 0xF0 { ANYWHERE } else { self.windows[choice % self.windows.len()] };
        start + input.long() % size
    }
}
