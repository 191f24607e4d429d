//! The console's state on every board, with any values in its registers. A state that loads is run, and saved again.

use std::sync::LazyLock;

use supercycle::{Config, Console, Leniency, Rom};

use crate::boards;
use crate::input::{Input, noise};
use crate::programs::{generated, sections, state_of};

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
    let on_boards = boards::ALL.iter().map(|board| board.rom(program.bytes(), &noise(1, 512)));
    let ours =
        [crate::GAME, include_bytes!("../../../tests/cartridges/superfx.sfc")].map(|file| Rom::parse(file).unwrap());
    let base = |rom: Rom| {
        let mut console = Console::new(rom.clone(), CONFIG);
        (0..30).for_each(|_| console.run_frame());
        let state = state_of(&console);
        Base { rom, fields: sections(&state).into_iter().map(|section| fields(&state, section)).collect(), state }
    };
    on_boards.chain(ours).map(base).collect()
});

pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let base = &BASES[usize::from(input.byte()) % BASES.len()];
    let mut state = base.state.clone();
    while !input.is_empty() {
        // The CPU, the system, the PPU, the APU and the cartridge.
        let fields = &base.fields[input.pick(&[1, 2, 2, 4, 4, 5, 5, 6, 6, 6])];
        let (first, count) = (usize::from(input.word()), input.pick(&[1, 1, 1, 1, 2, 2, 4, 8]));
        let value = input.byte();
        fields.iter().skip(first % fields.len()).take(count).for_each(|&offset| state[offset] = value);
    }
    let mut console = Console::new(base.rom.clone(), CONFIG);
    crate::load_and_run(&mut console, &state)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let edited = |base: u8| (0..4).map(move |seed| [vec![base], noise(u64::from(base) << 8 | seed, 5)].concat());
    (0..BASES.len() as u8).map(|base| vec![base]).chain((0..BASES.len() as u8).flat_map(edited)).collect()
}
