//! Times patches, states, movies and Lua on the ROMs that are given, in CPU time. docs/performance.md has the figures.

use std::hint::black_box;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use supercycle::{Buttons, Console, Rom};
use supercycle_formats::movie::{Input, Movie, PowerOn, Setup, Start};
use supercycle_formats::state_file::StateFile;
use supercycle_formats::{cheat, patch};
use supercycle_harness::files;
use supercycle_script::{Options, Script};

/// Scripts that are timed for a frame.
const EACH_FRAME: [(&str, &str); 6] = [
    ("an empty script", ""),
    ("100 reads", "snes.on_frame(function() for i = 0, 99 do snes.read16(0x7E0000 + i) end end)"),
    ("one callback that is never called", "snes.on_execute(0x7FFFFF, error)"),
    ("a callback on every read of RAM", "snes.on_read(0x7E0000, function() calls = calls + 1 end, 0x20000)"),
    ("a callback on every instruction", "snes.on_execute(0, function() calls = calls + 1 end, 0x1000000)"),
    (
        "20 texts, 50 boxes and a fill",
        "snes.on_frame(function() draw.fill(0, 0, 256, 224, 0, 0.5)
           for i = 1, 20 do draw.text(4, 9 * i, 'x = 1234, y = 5678') end
           for i = 1, 50 do draw.box(3 * i, 2 * i, 16, 32) end end)",
    ),
];

/// Scripts that are timed once. Those without `snes` run in stock Lua too.
const ONCE: [&str; 12] = [
    "for i = 1, 1000 do snes.on_write(0x7E0000 + i, print) end",
    "for i = 1, 10000 do snes.on_write(0x7E0000 + i, print) end",
    "for i = 1, 1000 do snes.on_write(0x7E0000 + i, print) end for i = 1, 1000 do snes.remove(i) end",
    "local x = 0 for i = 1, 10000000 do x = x + i % 7 end",
    "local t = {} for i = 1, 500000 do table.insert(t, i) end",
    "local t = {} for i = 1, 500000 do t[i] = i end for i = 1, 500000 do table.remove(t) end",
    "local t = {} for i = 1, 100000 do t[i] = i * 7919 % 100003 end table.sort(t)",
    "local t = {} for i = 1, 100000 do t[i] = i * 7919 % 100003 end table.sort(t, function(a, b) return a > b end)",
    "for i = 1, 200000 do ('score = 1234'):match('(%a+) = (%d+)') end",
    "local text = ('score = 1234\\n'):rep(200000) text:gsub('%d+', '0')",
    "for i = 1, 200000 do table.concat({string.format('%02X', i), ('-'):rep(4)}, ' ') end",
    "local next = coroutine.wrap(function() while true do coroutine.yield() end end) for i = 1, 200000 do next() end",
];

fn time<T>(what: &str, rounds: u32, mut work: impl FnMut() -> T) -> T {
    let start = ThreadTime::now();
    (1..rounds).for_each(|_| _ = black_box(work()));
    let result = work();
    println!("{:>10.1?}  {what}", start.elapsed() / rounds);
    result
}

fn start(source: &str, console: &mut Console) -> Result<Script> {
    let mut script = Script::load("costs.lua", format!("calls = 0 {source}").as_bytes(), Options::default())?;
    script.start(console);
    script.error().cloned().map_or(Ok(script), |error| Err(error.into()))
}

/// An IPS patch that rewrites a ROM's first half in records of 64 bytes.
fn ips(image: &[u8]) -> Vec<u8> {
    let record = |(at, bytes): (u32, &[u8])| [&at.to_be_bytes()[1..], &[0, bytes.len() as u8], bytes].concat();
    let records = (0..).step_by(64).zip(image[..image.len() / 2].chunks(64)).flat_map(record);
    b"PATCH".iter().copied().chain(records).chain(*b"EOF").collect()
}

fn time_rom(image: &[u8]) -> Result<()> {
    let rom = time("parsing the ROM", 20, || Rom::parse(image))?;
    let setup = Setup { power_on: PowerOn::of(rom.header().region), rom, cheats: Vec::new() };
    let mut console = time("powering on", 20, || setup.console(&[]));
    let patch = ips(image);
    time("an IPS patch of half the ROM", 5, || patch::apply(&patch, image, None))?;
    (0..300).for_each(|_| console.run_frame());
    let file = time("making a state file", 50, || files::state(&console));
    time("loading it", 50, || StateFile::decode(&file).map(|file| console.load_state(&file.console)))??;

    let snapshot = console.snapshot();
    time("a frame", 60, || console.run_frame());
    for (what, source) in EACH_FRAME {
        console.restore(&snapshot)?;
        let mut script = start(&format!("{source} snes.wait(60) print(calls // 60)"), &mut console)?;
        time(&format!("a frame with {what}"), 60, || {
            script.run_frame(&mut console, &mut Vec::new(), |console, traps| traps.run_frame(console));
        });
        ensure!(!script.has_stopped(), "{:?}", script.error());
        script.take_output().lines().filter(|&calls| calls != "0").for_each(|calls| println!("{calls:>17} calls"));
    }
    Ok(())
}

fn time_the_rest(rom: Rom) -> Result<()> {
    let setup = Setup { power_on: PowerOn::of(rom.header().region), rom, cheats: Vec::new() };
    for hours in [1, 10] {
        let noise = (0..hours * 216_000u32).map(|frame| xxhash_rust::xxh3::xxh3_64(&frame.to_le_bytes()) as u32);
        let pad = |noise: u32| Buttons::from_bits_truncate(noise as u16);
        let input = |noise| Input { controllers: [pad(noise), Buttons::empty()].into(), ..Input::default() };
        let (inputs, checks) = noise.map(|noise| (input(noise), noise)).unzip();
        let movie = Movie { inputs, checks, ..Movie::new(&setup, Start::PowerOn(Vec::new())) };
        let file = time(&format!("writing a movie of {hours} h"), 1, || movie.encode());
        time("reading it", 1, || Movie::decode(&file))?;
    }
    for count in [1000, 10_000] {
        let entry = cheat::Entry { name: "Infinite lives".into(), code: "C222-D4DD".into(), enabled: true };
        let file = cheat::write_cht(&vec![entry; count]);
        time(&format!("reading {count} cheats"), 3, || cheat::read_cht(file.as_bytes()))?;
    }
    let mut console = setup.console(&[]);
    time("loading an empty script", 20, || start("", &mut console))?;
    ONCE.iter().try_for_each(|source| time(source, 1, || start(source, &mut console)).map(drop))
}

fn main() -> Result<()> {
    time_the_rest(Rom::parse(include_bytes!("../../../tests/cartridges/game.sfc"))?)?;
    std::env::args_os().skip(1).try_for_each(|path| {
        println!("{}", path.display());
        time_rom(&files::image(path.as_ref())?)
    })
}
