//! The console's state on every board, with any values in its registers. A state that loads is run, and saved again.

use std::sync::LazyLock;

use supercycle::{Config, Console, Leniency, Rom};

use crate::input::{Input, noise};
use crate::programs::{generated, sections, state_of};
use crate::{boards, busy};

const EDITS: usize = 48;

struct Base {
    rom: Rom,
    state: Vec<u8>,
    /// For each section, the offsets of its bytes outside RAM, in which any value is valid.
    fields: Vec<Vec<usize>>,
}

const CONFIG: Config = Config {
    region: None,
    power_on_ram: None,
    seed: 0,
    lockstep: false,
    leniency: Leniency { echo: false, vram: false },
};

/// Steps over each memory, which follows its 8-byte length, and over most of the padding.
fn fields(state: &[u8], (start, size): (usize, usize)) -> Vec<usize> {
    let body = &state[start..start + size];
    let end = size.min(body.iter().rposition(|&byte| byte != 0).unwrap_or(0) + 128);
    let (mut offsets, mut at) = (Vec::new(), 0);
    while at < end {
        let length = body[at..].first_chunk().map_or(0, |length| u64::from_le_bytes(*length));
        let is_memory = length >= 512 && length % 32 == 0 && length < (size - at) as u64;
        offsets.push(start + at);
        at += if is_memory { 8 + length as usize } else { 1 };
    }
    offsets
}

static BASES: LazyLock<Vec<Base>> = LazyLock::new(|| {
    let program = generated::cartridge(1).0;
    let at_work = |board: &boards::Board| board.rom(&busy::program(*board, 0).image, &noise(1, 512));
    let on_boards = boards::ALL.iter().map(at_work).chain([boards::PLAIN.rom(program.bytes(), &[])]);
    let ours =
        [crate::GAME, include_bytes!("../../../tests/cartridges/superfx.sfc")].map(|file| Rom::parse(file).unwrap());
    let base = |rom: Rom| {
        let mut console = Console::new(rom.clone(), CONFIG);
        (0..if rom.bytes() == crate::GAME { 90 } else { 6 }).for_each(|_| console.run_frame());
        let state = state_of(&console);
        Base { rom, fields: sections(&state).into_iter().map(|section| fields(&state, section)).collect(), state }
    };
    on_boards.chain(ours).map(base).collect()
});

/// An edit that is refused is taken back, so that many odd values meet in a state that loads.
pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let base = &BASES[usize::from(input.byte()) % BASES.len()];
    let (mut state, mut console) = (base.state.clone(), Console::new(base.rom.clone(), CONFIG));
    for _ in 0..EDITS.min(input.0.len() / 5) {
        // The CPU, the system, the PPU, the APU and the cartridge.
        let fields = &base.fields[input.pick(&[1, 2, 2, 4, 4, 5, 5, 6, 6, 6])];
        let (first, count) = (usize::from(input.word()), input.pick(&[1, 1, 1, 1, 2, 2, 4, 8]));
        let (value, edited) = (input.byte(), fields.iter().skip(first % fields.len()).take(count));
        let old: Vec<u8> = edited.clone().map(|&offset| std::mem::replace(&mut state[offset], value)).collect();
        if console.load_state(&state).is_err() {
            edited.zip(old).for_each(|(&offset, value)| state[offset] = value);
        }
    }
    crate::load_and_run(&mut console, &state)
}

/// Half of the edits write a value at the end of a range.
pub fn seeds() -> Vec<Vec<u8>> {
    let edited = |seed: u64| {
        let mut edits = noise(seed, 5 * EDITS);
        edits.chunks_mut(10).for_each(|pair| pair[4] = [0, 1, 0x7F, 0x80, 0xFF][usize::from(pair[4]) % 5]);
        [vec![(seed % BASES.len() as u64) as u8], edits].concat()
    };
    (0..8 * BASES.len() as u64).map(edited).collect()
}
