//! Recognising images, and what each board shows at each address.

use supercycle_cart::{Cartridge, Chip, Location, Mapping, Rom, RomError, RomWarning, mirror};
use supercycle_plain::{Fill, Region, Rng};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// SEI, CLC, XCE, then a branch to itself.
const START: [u8; 5] = [0x78, 0x18, 0xFB, 0x80, 0xFE];

/// An image with its header at `at`, and its code at $00:8000. `edits` are offsets from the header.
fn image(size: usize, at: usize, map: u8, edits: &[(isize, &[u8])]) -> Vec<u8> {
    let mut image = vec![0; size];
    image[at - 0x7FC0..][..5].copy_from_slice(&START);
    let fields: [(isize, &[u8]); 3] = [(0, b"TEST CARTRIDGE       "), (0x15, &[map, 0, 9]), (0x3C, &[0, 0x80])];
    for (offset, bytes) in fields.iter().chain(edits) {
        image[at.wrapping_add_signed(*offset)..][..bytes.len()].copy_from_slice(bytes);
    }
    image
}

fn insert(rom: Rom) -> Cartridge {
    Cartridge::new(rom, Region::Ntsc)
}

fn lorom(size: usize, edits: &[(isize, &[u8])]) -> Rom {
    Rom::parse(&image(size, 0x7FC0, 0x20, edits)).unwrap()
}

#[test]
fn each_board_is_found_with_or_without_a_copier_header() {
    let boards = [
        (MIB, 0x7FC0, 0x20, Mapping::LoRom),
        (MIB, 0xFFC0, 0x31, Mapping::HiRom),
        (6 * MIB, 0x40_7FC0, 0x32, Mapping::ExLoRom),
        (6 * MIB, 0x40_FFC0, 0x35, Mapping::ExHiRom),
        (100_000, 0xFFC0, 0x21, Mapping::HiRom),
    ];
    for (size, at, map, mapping) in boards {
        let bare = image(size, at, map, &[]);
        for file in [bare.clone(), [&[0; 512], &bare[..]].concat()] {
            let rom = Rom::parse(&file).unwrap();
            assert_eq!((rom.header().mapping, rom.bytes() == bare, rom.warnings()), (mapping, true, &[][..]));
            assert_eq!(rom.header().title, "TEST CARTRIDGE");
        }
    }
}

/// Yuyu no Quiz de Go! Go! is LoROM, but its title ends in a "!" ($21) where the map byte belongs.
#[test]
fn a_title_that_spills_into_the_map_byte_does_not_pick_the_board() {
    assert_eq!(lorom(MIB, &[(0x15, b"!")]).header().mapping, Mapping::LoRom);
}

/// The Total Football prototype claims more RAM than any board has. Sailor Moon Fuwafuwa Panic shares the serial A9PJ
/// with the Sufami Turbo.
#[test]
fn absurd_ram_sizes_are_clamped_and_a_serial_alone_names_no_chip() {
    assert_eq!(lorom(MIB, &[(0x18, &[0xFF])]).header().save_size, 256 * KIB);
    let rom = lorom(MIB, &[(-0x0E, b"A9PJ"), (0x1A, &[0x33])]);
    assert_eq!((rom.header().mapping, rom.header().chip), (Mapping::LoRom, None));
}

/// Hanguk Pro Yagu has country $0D and Tintin in Tibet $12.
#[test]
fn the_country_byte_picks_the_region() {
    for country in 0..=0x12 {
        let expected = if [0, 1, 0x0D, 0x0F, 0x10].contains(&country) { Region::Ntsc } else { Region::Pal };
        assert_eq!(lorom(32 * KIB, &[(0x19, &[country])]).header().region, expected, "{country}");
    }
}

/// Mega Man X (1.5 MiB) and EarthBound (3 MiB) probe their mirrors as copy protection.
#[test]
fn odd_sizes_mirror_chip_by_chip() {
    let half = MIB / 2;
    let halves = |size| (0..8).map(|index| mirror(index * half, size) / half).collect::<Vec<_>>();
    assert_eq!(halves(3 * half), [0, 1, 2, 2, 0, 1, 2, 2]);
    assert_eq!(halves(3 * MIB), [0, 1, 2, 3, 4, 5, 4, 5]);
    assert!((1..300).all(|size| (0..1024).all(|offset| mirror(offset, size) < size)));
}

/// Mega Man X and Demon's Crest look for RAM that only a copier would have.
#[test]
fn no_ram_answers_unless_the_header_declares_it() {
    let mut cartridge = insert(lorom(MIB, &[]));
    cartridge.poke(0x70_0100, 0x5A);
    assert_ne!(cartridge.peek(0x70_0100), Some(0x5A));
    assert_eq!(cartridge.peek(0x00_6000), None);
}

/// Super Metroid erases its saves unless its 8 KiB (1024 << 3) repeat at $70:2000.
#[test]
fn save_ram_has_the_declared_size_and_mirrors() {
    let mut cartridge = insert(lorom(3 * MIB, &[(0x18, &[3])]));
    cartridge.poke(0x70_2001, 0x5A);
    assert_eq!((cartridge.save_ram().len(), cartridge.peek(0x70_0001)), (8 * KIB, Some(0x5A)));
}

/// Ys III saves in the upper half of the bank, Thracia 776 has code there, and Dezaemon has 128 KiB.
#[test]
fn lorom_ram_takes_whole_banks_on_small_boards_only() {
    assert_eq!(Mapping::LoRom.locate(0x70_8001, MIB, 8 * KIB), Location::Ram(1));
    assert_eq!(Mapping::LoRom.locate(0xF0_8001, 4 * MIB, 32 * KIB), Location::Rom(0x70 * 32 * KIB + 1));
    assert_eq!(Mapping::LoRom.locate(0x70_8001, 2 * MIB, 8 * KIB), Location::Rom(0x30 * 32 * KIB + 1));
    assert_eq!(Mapping::LoRom.locate(0xF3_0001, MIB / 2, 128 * KIB), Location::Ram(3 * 32 * KIB + 1));
}

/// Tales of Phantasia.
#[test]
fn exhirom_puts_its_first_four_mib_in_the_top_banks() {
    let locate = |address| Mapping::ExHiRom.locate(address, 6 * MIB, 8 * KIB);
    assert_eq!([0xC0_0000, 0x40_0000, 0x00_8000].map(locate), [0, 4 * MIB, 4 * MIB + 0x8000].map(Location::Rom));
    assert_eq!([0x80_6001, 0x20_6001, 0x00_6001].map(locate), [Location::Ram(1), Location::Ram(1), Location::Open]);
}

/// Derby Stallion 96, RPG Tsukuru 2 and Sound Novel Tsukuru.
#[test]
fn the_slotted_board_shows_its_third_mib_at_bank_80() {
    let cartridge = insert(lorom(3 * MIB, &[(-0x0E, b"ZDBJ"), (0x1A, &[0x33])]));
    let found = [0x00_8000, 0x20_8000, 0x80_8000, 0xA0_8000].map(|address| cartridge.locate(address));
    assert_eq!(found, [0, MIB, 2 * MIB, MIB].map(Location::Rom));
    assert_eq!(cartridge.locate(0xC0_8000), Location::Open);
}

/// Sailor Moon: Another Story shows static and The Hurricanes junk tiles when work RAM starts as noise.
#[test]
fn games_that_break_on_noise_name_their_power_on_ram() {
    let fill = |title: &[u8]| lorom(32 * KIB, &[(0, title)]).header().power_on_ram();
    assert_eq!(fill(b"RPG SAILORMOON"), Some(Fill::Ones));
    assert_eq!(fill(b"The Hurricanes"), Some(Fill::Zeros));
    assert_eq!(fill(b"ANY OTHER GAME"), None);
}

/// Ken Griffey Jr. Presents MLB crashes on zeros, and Super Formation Soccer 95 is silent without them.
#[test]
fn new_save_ram_is_not_zeros_unless_the_game_needs_them() {
    let first = |title: &[u8]| insert(lorom(32 * KIB, &[(0, title), (0x18, &[1])])).save_ram()[0];
    assert_eq!([first(b"ANY OTHER GAME"), first(b"S.F.S.95 della SerieA")], [0xFF, 0]);
}

#[test]
fn a_chip_that_is_not_emulated_is_named() {
    let error = Rom::parse(&image(MIB, 0x7FC0, 0x20, &[(0x16, &[0xE3])])).unwrap_err();
    assert_eq!(error, RomError::UnsupportedChip(Chip::SuperGameBoy));
    assert!(error.to_string().contains("Super Game Boy"));
}

#[test]
fn a_junk_header_runs_with_a_warning_if_its_code_is_plausible() {
    let mut junk = [0; 0x3C];
    Rng(1).fill(&mut junk);
    let mut file = image(64 * KIB, 0x7FC0, 0, &[(0, &junk)]);
    assert_eq!(Rom::parse(&file).unwrap().warnings(), [RomWarning::JunkHeader(Mapping::LoRom)]);
    file[..5].fill(0x55);
    assert_eq!(Rom::parse(&file).unwrap_err(), RomError::NotARom);
}

#[test]
fn an_image_under_32_kib_is_mirrored_up_to_its_vectors() {
    let whole = image(32 * KIB, 0x7FC0, 0x20, &[]);
    let small = [&whole[..4 * KIB], &whole[28 * KIB..]].concat();
    assert_eq!(insert(Rom::parse(&small).unwrap()).peek(0xFFFD), Some(0x80));
}

#[test]
fn noise_text_and_blank_files_are_no_roms() {
    let mut file = vec![0; 64 * KIB + 4096];
    let mut rng = Rng(7);
    rng.fill(&mut file);
    for start in 0..4096 {
        assert_eq!(Rom::parse(&file[start..]).err(), Some(RomError::NotARom), "{start}");
    }
    let page = "<p>Téléchargez 1 ROM: x!  0 ダウンロード</p>\r\n".repeat(2000);
    assert!((0..64).all(|start| Rom::parse(&page.as_bytes()[start..]).is_err()));
    for byte in 0..=255 {
        assert_eq!(Rom::parse(&[byte; 64 * KIB]).err(), Some(RomError::NotARom), "{byte}");
    }
    assert_eq!(Rom::parse(&[]).unwrap_err(), RomError::TooSmall(0));
    assert_eq!(Rom::parse(&vec![0; 17 * MIB]).unwrap_err(), RomError::TooLarge(17 * MIB));
}

/// In 48 KiB the last 16 count twice. The checksum and its complement always add $1FE.
#[test]
fn the_checksum_counts_mirrors() {
    let mut file = image(48 * KIB, 0x7FC0, 0x20, &[]);
    let sum = file.iter().map(|&byte| u16::from(byte)).sum::<u16>() + 0x1FE + 2 * 5;
    file[40 * KIB] = 5;
    file[0x7FDC..0x7FE0].copy_from_slice(&[(!sum).to_le_bytes(), sum.to_le_bytes()].concat());
    assert!(Rom::parse(&file).unwrap().header().checksum_ok);
    file[40 * KIB] = 6;
    assert!(!Rom::parse(&file).unwrap().header().checksum_ok);
}

#[test]
fn the_board_can_be_overridden() {
    let rom = Rom::parse_as(&image(MIB, 0x7FC0, 0x20, &[]), Mapping::HiRom).unwrap();
    assert_eq!(rom.header().mapping.to_string(), "HiROM");
}
