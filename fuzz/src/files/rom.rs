//! ROMs and what comes with them: headers, archives, patches, firmware and `.spc` files.

use std::io::{Cursor, Write};

use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};
use supercycle::apu::{Apu, ApuState};
use supercycle::{Config, Console, Mapping, Output, Rom};
use supercycle_formats::rom_file::{self, Contents};
use supercycle_formats::{companions, patch};

use crate::boards;
use crate::input::{Input, gather, noise, tiled};
use crate::programs::Program;

fn small_rom() -> Vec<u8> {
    Program::new().forever().image.clone()
}

fn boot(rom: Rom) -> bool {
    _ = (rom.tier(), rom.warnings().iter().map(ToString::to_string).count());
    let mut console = Console::new(rom, Config::default());
    (0..1 << 24).step_by(0x1FFF).for_each(|address| console.poke(address, console.peek(address)));
    console.set_output(Output::NONE);
    console.run_frame();
    true
}

/// An image of any size up to 8 MiB, parsed as it is found or on a board that the user chose.
pub fn header(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let boards = [Mapping::LoRom, Mapping::HiRom, Mapping::ExLoRom, Mapping::ExHiRom];
    let (board, size, unit) = (boards.get(usize::from(input.byte())), input.word(), input.pick(&[1, 1, 2, 4, 128]));
    let mut image = vec![0; usize::from(size) * unit];
    input.scatter(&mut image);
    board.map_or_else(|| Rom::parse(&image), |&board| Rom::parse_as(&image, board)).is_ok_and(boot)
}

pub fn header_seeds() -> Vec<Vec<u8>> {
    let seed = |image: &[u8]| [&[9][..], &((image.len() / 4) as u16).to_le_bytes(), &[3], &gather(image)].concat();
    let on_boards = boards::ALL.iter().map(|board| board.rom(&small_rom(), &[]).bytes()[..0x1_0000].to_vec());
    let others = [[vec![0; 512], small_rom()].concat(), tiled(b"BANDAI SFC-ADX\0\0GAME", 0x100)];
    others.into_iter().chain(on_boards).map(|image| seed(&image)).collect()
}

/// Mends the two checksums without which a 7z archive's contents are not read.
fn seal_7z(file: &mut [u8]) -> Option<()> {
    let number = |at: usize| usize::try_from(u64::from_le_bytes(*file.get(at..)?.first_chunk()?)).ok();
    let contents = file.get(32..)?.get(number(12)?..).and_then(|rest| rest.get(..number(20)?));
    if let Some(sum) = contents.map(crc32fast::hash) {
        file[28..32].copy_from_slice(&sum.to_le_bytes());
    }
    let sum = crc32fast::hash(&file[12..32]);
    file[8..12].copy_from_slice(&sum.to_le_bytes());
    Some(())
}

pub fn archive(bytes: &[u8]) -> bool {
    let mut file = bytes.to_vec();
    if file.starts_with(b"7z") {
        seal_7z(&mut file);
    }
    match rom_file::find(Cursor::new(&file)) {
        Ok(Contents::One(image)) => Rom::parse(&image.bytes).is_ok(),
        Ok(Contents::Several { names, .. }) => {
            names.last().is_some_and(|name| rom_file::member(Cursor::new(&file), name).is_ok())
        }
        Err(error) => error.to_string().is_empty(),
    }
}

pub fn archive_seeds() -> Vec<Vec<u8>> {
    let rom = small_rom();
    let files: [(&str, &[u8]); 3] = [("a.sfc", &rom), ("dir/é.smc", &rom), ("read me", b"text")];
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&rom).unwrap();
    let mut seeds = vec![gzip.finish().unwrap()];
    for (count, wide) in [(1, false), (3, false), (3, true)] {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &files[..count] {
            zip.start_file(*name, zip::write::SimpleFileOptions::default().large_file(wide)).unwrap();
            zip.write_all(bytes).unwrap();
        }
        let mut seven = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
        if wide {
            seven.set_content_methods(vec![sevenz_rust2::EncoderMethod::LZMA.into()]);
        }
        for block in files[..count].chunks(if wide { 1 } else { 3 }) {
            let entries = block.iter().map(|(name, _)| ArchiveEntry::new_file(name)).collect();
            seven
                .push_archive_entries(entries, block.iter().map(|(_, bytes)| SourceReader::new(*bytes)).collect())
                .unwrap();
        }
        seeds.extend([zip.finish().unwrap().into_inner(), seven.finish().unwrap().into_inner()]);
    }
    seeds
}

/// A BPS or UPS patch is given the checksums of the ROM and of itself. Its last 4 bytes are that of the result.
pub fn patch(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let (choice, headered) = (input.pick(&[None, Some(false), Some(true)]), input.byte() & 1 != 0);
    let (rom, mut file) = (small_rom(), input.0.to_vec());
    if let Some((body, result)) = input.0.split_last_chunk::<4>().filter(|_| !file.starts_with(b"PATCH")) {
        file = [body, &crc32fast::hash(&rom).to_le_bytes(), result].concat();
        file.extend(crc32fast::hash(&file).to_le_bytes());
    }
    patch::apply(&file, &[vec![0; 512 * usize::from(headered)], rom].concat(), choice).is_ok()
}

pub fn patch_seeds() -> Vec<Vec<u8>> {
    let (mut changed, size) = (small_rom(), [0x00, 0x7F, 0x80]);
    changed[1] ^= 1;
    let sum = |result: &[u8]| crc32fast::hash(result).to_le_bytes();
    // Of the source's first byte, a literal, the source's first byte again, and the result's first two.
    let bps = [
        &b"\0\0BPS1"[..],
        &size,
        &[0x85, 0x80, 0x80, 0x81, 7, 0x82, 0x80, 0x87, 0x80],
        &sum(&[0x78, 7, 0x78, 0x78, 7]),
    ];
    let ups = [&b"\0\0UPS1"[..], &size, &size, &[0x81, 1, 0], &sum(&changed)];
    vec![b"\0\0PATCH\0\0\x10\0\x02hi\0\x80\0\0\0\0\x09\x07EOF\0\x90\0".to_vec(), bps.concat(), ups.concat()]
}

/// A dump of any size, in either byte order, beside the ROM or appended to it.
pub fn firmware(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let board = input.pick(&[boards::UPD7725, boards::UPD96050, boards::ST018]);
    let size = input.pick(&[0x2000, 0xD000, 0x2_8000, 0x2800, 0x1800, 0x4_0000, 1, 0]);
    let (appended, dump) = (input.byte() & 1 != 0, tiled(input.0, size));
    let image = board.rom(&small_rom(), &[]).bytes().to_vec();
    _ = companions::firmware::identify(&dump[..size.min(0x2000)]);
    let rom = if appended {
        Rom::parse(&[image, dump].concat())
    } else {
        Rom::parse(&image).and_then(|rom| rom.with_firmware(&dump))
    };
    rom.is_ok_and(|rom| rom.missing_firmware().is_none() && boot(rom))
}

pub fn firmware_seeds() -> Vec<Vec<u8>> {
    let seed = |(board, size, start): (u8, u8, &[u8])| [&[board, size, size], start, &noise(size.into(), 500)].concat();
    [(0, 0, &[0x97, 0xC0, 0][..]), (0, 3, &[]), (1, 1, &[]), (2, 2, &[])].map(seed).into()
}

pub fn spc(bytes: &[u8]) -> bool {
    let Ok(state) = ApuState::from_spc_file(bytes) else { return false };
    let mut apu = Apu::with_state(state);
    apu.sync(100_000, &mut ());
    ApuState::from_spc_file(&apu.state().to_spc_file()).expect("a file of our own");
    true
}

pub fn spc_seeds() -> Vec<Vec<u8>> {
    let tune = crate::game_after(90).apu().to_spc_file();
    let noisy = |seed| [&tune[..0x25], &noise(seed, tune.len() - 0x25)].concat();
    (0..4).map(noisy).chain([tune.clone()]).collect()
}
