//! State files and movies, from outside and from inside their compression and checksum.

use std::io::{Cursor, Write};

use supercycle_formats::movie::Movie;
use supercycle_formats::state_file::StateFile;

use crate::game;
use crate::input::Input;

const STATE: &[u8] = include_bytes!("../../../crates/formats/tests/samples/v1.state");
const MOVIE: &[u8] = include_bytes!("../../../crates/formats/tests/samples/v1.scmovie");
/// The signature and the container's version.
const HEAD: usize = 10;

const PACKED: u8 = 0;
const UNPACKED: u8 = 1;
const BK2: u8 = 2;

fn length(input: &mut Input) -> usize {
    u32::from_le_bytes(input.array()) as usize
}

/// Converts each section. An unpacked file has no packed sizes.
fn convert(file: &[u8], unpack: bool) -> Vec<u8> {
    let mut input = Input(file);
    let mut out = input.take(HEAD).to_vec();
    while !input.is_empty() {
        let name_length = input.byte();
        out.push(name_length);
        out.extend(input.take(usize::from(name_length) + 2));
        let size = length(&mut input);
        if unpack {
            let packed_size = length(&mut input);
            out.extend((size as u32).to_le_bytes());
            out.extend(lz4_flex::decompress(input.take(packed_size), size).unwrap());
        } else {
            let data = input.take(size);
            let packed = lz4_flex::compress(data);
            out.extend([data.len(), packed.len()].into_iter().flat_map(|size| (size as u32).to_le_bytes()));
            out.extend(packed);
        }
    }
    out
}

/// The file that an input stands for. Its first byte gives its form.
fn file(bytes: &[u8]) -> Vec<u8> {
    let mut input = Input(bytes);
    let body = match input.byte() {
        PACKED => input.0.to_vec(),
        BK2 => {
            let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for (name, text) in ["Header.txt", "Input Log.txt"].into_iter().zip(input.0.splitn(2, |&byte| byte == 0)) {
                let stored =
                    zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
                zip.start_file(name, stored).and_then(|()| Ok(zip.write_all(text)?)).unwrap();
            }
            return zip.finish().unwrap().into_inner();
        }
        _ => convert(input.0, false),
    };
    [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat()
}

fn forms(file: &[u8]) -> Vec<Vec<u8>> {
    let body = &file[..file.len() - 4];
    vec![[&[PACKED], body].concat(), [vec![UNPACKED], convert(body, true)].concat()]
}

pub fn state_file(bytes: &[u8]) -> bool {
    let Ok(state) = StateFile::decode(&file(bytes)) else { return false };
    state.picture.to_rgb();
    let mut console = supercycle::Console::new(game(), Default::default());
    crate::load_and_run(&mut console, &state.console)
}

/// The sample, and the same with next to nothing in its two large sections.
pub fn state_file_seeds() -> Vec<Vec<u8>> {
    let mut small = StateFile::decode(STATE).unwrap();
    (small.picture.width, small.picture.height) = (2, 2);
    small.picture.pixels.truncate(4);
    small.console.truncate(64);
    [forms(STATE), forms(&small.encode())].concat()
}

pub fn movie(bytes: &[u8]) -> bool {
    let Ok(movie) = Movie::load(&file(bytes), &game()) else { return false };
    assert!(Movie::decode(&movie.encode()).unwrap() == movie);
    let Ok((setup, mut console)) = movie.begin(&game()) else { return false };
    for (frame, &input) in movie.inputs.iter().enumerate().take(2) {
        setup.apply(input, &mut console);
        console.run_frame();
        _ = movie.check(frame, &console);
    }
    true
}

pub fn movie_seeds() -> Vec<Vec<u8>> {
    let mut short = Movie::decode(MOVIE).unwrap();
    short.truncate(2);
    short.cheats.push(supercycle::Cheat { address: 0x8000, value: 0xEA, compare: Some(0x78) });
    short.power_on.leniency.echo = true;
    let log = "[Input]\nLogKey:#Reset|Power|#P1 Up|P1 Start|#P2 B|\n|r.|U.|B|\n|.P|.S|.|\n[/Input]";
    let bk2 = format!("\x02Platform SNES\nPAL False\nCore BSNES\n\0{log}");
    [forms(&short.encode()), vec![bk2.into()]].concat()
}
