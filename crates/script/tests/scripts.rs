//! Scripts, as their authors write them.

use supercycle::{Buttons, Config, Console, Rom};
use supercycle_formats::Picture;
use supercycle_formats::movie::Input;
use supercycle_formats::symbols::Symbols;
use supercycle_script::{Access, Changes, Options, Script};

fn game() -> Console {
    Console::new(Rom::parse(include_bytes!("../../../tests/cartridges/game.sfc")).unwrap(), Config::default())
}

/// A cartridge that runs `code` from $8000, and whose NMI handler only returns.
fn program(code: &[u8]) -> Console {
    let mut image = vec![0; 0x8000];
    image[..code.len()].copy_from_slice(code);
    image[0x7000] = 0x40;
    image[0x7FC0..0x7FD6].copy_from_slice(b"SCRIPT TEST          \x20");
    image[0x7FFA..0x7FFE].copy_from_slice(&[0x00, 0xF0, 0x00, 0x80]);
    Console::new(Rom::parse(&image).unwrap(), Config::default())
}

fn frame(script: &mut Script, console: &mut Console) -> Vec<[i16; 2]> {
    let (mut input, mut sound) = (Input::default(), Vec::new());
    script.steer(&mut input);
    input.press(console);
    script.run_frame(console, &mut sound, |console, traps| traps.run_frame(console));
    sound
}

fn start(source: &str, console: &mut Console) -> Script {
    let symbols = Symbols::parse(b"al 7E0000 .mode").unwrap();
    let mut script = Script::load("test.lua", source.as_bytes(), Options { symbols, trusted: false }).unwrap();
    script.start(console);
    script
}

fn run_on(mut console: Console, source: &str) -> Script {
    let mut script = start(source, &mut console);
    while script.is_waiting() {
        frame(&mut script, &mut console);
    }
    script
}

#[track_caller]
fn passes(source: &str) -> Script {
    let script = run_on(game(), source);
    assert_eq!(script.error(), None);
    script
}

#[track_caller]
fn fails(source: &str, reason: &str) {
    let error = run_on(game(), source).error().expect(source).summary();
    assert!(error.contains(reason), "{source}: {error}");
}

#[test]
fn a_script_plays_reads_writes_and_goes_back_to_a_state() {
    let mut script = passes(
        r#"snes.wait(30)
        local title = snes.save_state()
        snes.hold("start", 3)
        assert(snes.buttons().start and not snes.buttons(2).start and not snes.buttons().a)
        snes.assert_equal(snes.read8("mode"), 2)
        snes.write24(0x7E1000, 0x123456)
        assert(snes.read16(0x1001) == 0x1234 and snes.dump("wram", 0x1000, 2) == "\x56\x34" and #snes.dump("oam") == 544)
        snes.load_state(title)
        assert(snes.read8("mode") == 0 and snes.address("mode") == 0x7E0000)
        -- A frame ends as line 225 begins, and 262 lines have 1,364 clocks each.
        assert(snes.frame() == 30 and snes.beam() == 225 and snes.clock() // (262 * 1364) == 29 and snes.cpu().e == 0)
        snes.reset()
        snes.wait()
        print("done", 1 << 40, nil)"#,
    );
    assert_eq!(script.take_output(), "done\t1099511627776\tnil\n");
    assert_eq!(script.take_changes(), Changes { wrote: true, loaded: true });
    assert!(!script.is_active());
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    fails("\nsnes.assert_equal(snes.frame(), 16, 'the frame')", "test.lua:2: the frame is 0 ($0), not 16 ($10)");
    fails("snes.read8('lives')", "no symbol \"lives\"");
    fails("\n\nsnes.read8(1 << 24)", "test.lua:3: bad argument");
    fails("snes.write8(0x8000, ~snes.read8(0x8000))", "no RAM at $008000");
    fails("snes.press('jump')", "\"jump\" is no button");
    fails("snes.press('a', 9)", "from 1 to 8");
    fails("snes.dump('oam', 540, 5)", "only 544 bytes");
    fails("snes.dump('rom')", "is not wram");
    fails("snes.load_state('junk')", "not a Supercycle state");
    fails("snes.on_frame(snes.wait) snes.wait()", "a callback cannot wait");
    fails("snes.on_write(0x2100, snes.save_state) snes.wait()", "address callback cannot");
    fails("snes.on_read(0xFFFFFF, print, 2)", "ends by $FFFFFF");
    fails("while true do snes.on_frame(print) end", "too many callbacks");
    let refusal = Script::load("bad.lua", b"\xEF\xBB\xBFx = 1\r\nx = = 2", Options::default()).err().unwrap();
    assert!(refusal.to_string().starts_with("bad.lua:2:"), "{refusal}");
    // Lua's message ends with half of a character.
    let refusal = Script::load("bad.lua", r"x = 'C:\été'".as_bytes(), Options::default()).err().unwrap();
    assert!(refusal.to_string().starts_with("bad.lua:1: invalid escape"), "{refusal}");
}

#[test]
fn address_callbacks_see_every_access_once_through_any_mirror() {
    // NMIs on, then for ever: INC $10, LDA $10, STA $2180, at $8005, $8007 and $8009.
    let console = program(&[0xA9, 0x80, 0x8D, 0x00, 0x42, 0xE6, 0x10, 0xA5, 0x10, 0x8D, 0x80, 0x21, 0x80, 0xF7]);
    let script = run_on(
        console,
        r#"snes.write8(0x10, 0)
        local runs, writes, reads, streamed = 0, 0, 0, 0
        snes.on_execute(0x808005, function(address)
          assert(address == 0x808005 and snes.cpu().pc == 0x8005 and runs == writes)
          runs = runs + 1
        end)
        local last = 0
        snes.on_write(0x7E0010, function(address, value)
          -- In emulation mode INC writes the old value first.
          if snes.cpu().pc == 0x8007 and value == snes.read8(address) then writes = writes + 1 end
        end)
        local reader = snes.on_read(0x7E000F, function(address) assert(address == 0x7E0010) reads = reads + 1 end, 2)
        snes.on_write(0x7E0800, function() streamed = streamed + 1 end, 0x100)
        snes.wait(4)
        assert(runs > 5000 and runs - writes <= 1 and math.abs(reads - 2 * runs) <= 2, runs .. " " .. reads)
        snes.assert_equal(streamed, 0x100)
        local before = reads
        snes.remove(reader)
        snes.wait()
        assert(reads == before)"#,
    );
    assert_eq!(script.error(), None);
}

#[test]
fn watching_changes_neither_state_nor_picture_nor_sound() {
    let (mut plain, mut watched) = (game(), game());
    let mut script =
        start("snes.on_write(0x2100, function() end, 0x100) snes.on_read(0, function() end, 16)", &mut watched);
    for _ in 0..40 {
        plain.run_frame();
        assert!(frame(&mut script, &mut watched) == plain.samples());
        assert!(watched.snapshot() == plain.snapshot() && watched.frame().rows().eq(plain.frame().rows()));
    }
    assert!(script.is_active());
}

#[test]
fn drawing_is_clipped_blended_and_gone_by_the_next_frame() {
    let mut console = program(&[0x80, 0xFE]);
    let mut script = start(
        r#"snes.wait()
        assert(snes.pixel(0, 0) == 0 and snes.pixel(256, 0) == nil)
        draw.fill(-5, -5, 7, 6, 0xFF0000) draw.pixel(1, 0, 0x0000FF, 0.5) draw.line(-1e9, 9, 1e9, 9)
        draw.box(250, 20, 1e9, 3, 0x00FF00) draw.text(0, 100, "|") draw.fill(300, 300, 5, 5) draw.fill(0/0, 500, -1, 1e99)"#,
        &mut console,
    );
    frame(&mut script, &mut console);
    assert_eq!(script.error(), None);
    let mut picture = Picture::default();
    picture.copy_from(console.frame());
    script.overlay().paint(&mut picture);
    let at = |x: usize, y: usize| picture.pixels[y * 256 + x];
    // Half of blue over red leaves 127 and 128 of 255, which are 15 and 16 of 31.
    assert_eq!([at(0, 0), at(1, 0), at(2, 0), at(0, 1)], [0xF800, 15 << 11 | 16, 0, 0]);
    assert_eq!([at(0, 9), at(255, 9), at(250, 21), at(251, 21), at(255, 22)], [0xFFFF, 0xFFFF, 0x07E0, 0, 0x07E0]);
    assert!((0..5).any(|x| at(x, 103) == 0xFFFF));
    frame(&mut script, &mut console);
    assert!(script.overlay().pixels().is_empty());
}

#[test]
fn a_box_with_no_width_may_reach_past_the_last_row() {
    assert!(
        passes("draw.fill(0, 238, 0, 9) draw.box(9, 238, 0, 9)").overlay().pixels().iter().all(|pixel| pixel[3] == 0)
    );
}

#[test]
fn a_movie_limits_what_a_script_may_do() {
    for (access, pad) in [(Access::Press, Buttons::A), (Access::Watch, Buttons::empty())] {
        let mut script = Script::load("test.lua", b"snes.press('A') snes.write8(0, 1)", Options::default()).unwrap();
        script.allow(access);
        script.start(&mut game());
        let mut input = Input::default();
        script.steer(&mut input);
        assert_eq!(input.controllers.pads[0], pad);
        assert!(script.error().unwrap().to_string().contains("during a movie"));
    }
}

#[test]
fn only_a_trusted_script_reaches_outside() {
    passes(
        r#"assert(not (io or os or package or require or dofile or loadfile or debug or string.dump))
        assert(select(2, load("\27Lua")):find("binary") and load("return x", "x", "b", {x = 1})() == 1)"#,
    );
    let source = b"assert(io.open('Cargo.toml'):read('l') == '[package]')";
    let mut script = Script::load("test.lua", source, Options { trusted: true, ..Options::default() }).unwrap();
    script.start(&mut game());
    assert_eq!(script.error(), None);
}

#[test]
fn the_guarded_library_works_as_luas_own() {
    passes(
        r#"local list = {3, 1}
        table.insert(list, 2) table.insert(list, 1, 9) table.sort(list)
        assert(table.concat(list, ",") == "1,2,3,9" and table.remove(list, 1) == 1 and table.remove(list) == 9)
        assert(table.remove({}) == nil and #list == 2 and not pcall(table.insert, list, 9, 9))
        local text = ("ab 12,34\n"):rep(20000)
        assert(select(2, text:gsub("(.-) (%d+),(%d+)\n", "%1")) == 20000 and text:find("2,3", -6, true) == #text - 4)
        for word in ("one two"):gmatch("%a+", 4) do assert(word == "two") end
        local next = coroutine.wrap(function(a) return coroutine.yield(a + 1) * 2 end)
        assert(next(1) == 2 and next(4) == 8 and select(2, xpcall(error, string.upper, "x", 0)) == "X")"#,
    );
}

#[test]
fn an_exit_cannot_be_caught() {
    let mut script = passes("pcall(snes.exit, 3) print('on') snes.wait()");
    assert_eq!((script.exit_code(), script.take_output()), (Some(3), String::new()));
}

#[test]
fn a_script_that_never_ends_is_stopped() {
    // Uses up all but a million of the budget's 100 million steps at once, to keep the test short.
    let prelude = "pcall(table.concat, {}, '', 0, 99e6) local function spin() while true do end end ";
    let huge = "setmetatable({}, {__len = function() return 1 << 30 end, __index = table.concat})";
    for source in [
        "spin()",
        "snes.on_frame(spin) pcall(table.concat, {}, '', 0, 2e6)",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "local function fork() while true do pcall(coroutine.wrap(fork)) end end fork()",
        "local function again() local a <close> = setmetatable({}, {__close = again}) spin() end again()",
        "coroutine.wrap(function() local a <close> = setmetatable({}, {__close = spin}) spin() end)()",
        "local t = coroutine.create(function() local a <close> = setmetatable({}, {__close = spin}) spin() end)
         coroutine.resume(t) coroutine.close(t)",
        "string.rep('', 1 << 62)",
        "table.move({}, 1, 1 << 62, 1)",
        &format!("table.insert({huge}, 1, 1)"),
        &format!("table.remove({huge}, 1)"),
        &format!("table.concat({huge})"),
        &format!("table.sort({huge}, rawequal)"),
        "while true do draw.fill(0, 0, 256, 240) end",
    ] {
        fails(&format!("{prelude}{source}"), "was stopped after");
    }
    fails("(('a'):rep(99)):find(('a*'):rep(30) .. 'b')", "was stopped after");
    fails("setmetatable({}, {__gc = function() while true do end end})", "__gc");
    fails("load(math.random)", "takes a string");
    fails("local s = 'x' while true do s = s .. s end", "more than 256 MiB");
    fails("local function f() return f() + 1 end f()", "stack overflow");
}

#[test]
fn a_caught_error_is_a_string_whoever_raised_it() {
    passes(
        r#"local nested = setmetatable({}, {__tostring = function() snes.press("jump") end})
        for _, call in ipairs({print, snes.read8, snes.on_frame, draw.text, string.find}) do
          local problem = select(2, pcall(call, nested))
          assert(type(problem) == "string" and not problem:find("traceback"), problem)
        end"#,
    );
}

#[test]
fn caught_errors_are_short_and_do_not_pile_up() {
    passes(
        r#"collectgarbage("stop")
        local long, dropped = ("a"):rep(1 << 20), setmetatable({{}}, {__mode = "v"})
        -- A message is cut at 4,096 bytes.
        assert(#select(2, pcall(snes.address, long)) <= 4096 and #select(2, pcall(snes.press, long)) <= 4096)
        for _ = 1, 1024 do pcall(snes.press, "jump") end
        assert(dropped[1] == nil)"#,
    );
}

#[test]
fn compiling_counts_against_the_budget() {
    // 16 MiB are 16,384 pieces of some 30 steps each, and only 100,000 steps are left.
    let source =
        "local text = ('-'):rep(1 << 24) pcall(table.concat, {}, '', 0, 100e6 - (1 << 20) - 1e5) print(1) load(text)";
    let mut script = run_on(game(), source);
    assert!(script.take_output() == "1\n" && script.error().unwrap().summary().contains("was stopped after"));
}

#[test]
fn the_host_is_told_of_a_script_that_is_stuck_in_one_call() {
    // Each of 300 arguments is a number after 1 MB of spaces.
    let source = b"local s, t = (' '):rep(1e6) .. 1, {} for i = 1, 300 do t[i] = s end string.char(table.unpack(t))";
    let mut script = Script::load("test.lua", source, Options::default()).unwrap();
    let (sender, alarm) = std::sync::mpsc::channel();
    script.when_stuck(std::time::Duration::from_millis(10), move || sender.send(()).unwrap());
    script.start(&mut game());
    drop(script);
    assert_eq!(alarm.recv(), Ok(()));
}

#[test]
fn removing_callbacks_by_the_thousand_leaves_those_that_overlap_them() {
    // INC $10, and back.
    let script = run_on(
        program(&[0xE6, 0x10, 0x80, 0xFC]),
        "local seen, ids = false, {}
        snes.on_write(0x7E0008, function(address) seen = address end, 16)
        for i = 0, 1999 do ids[i] = snes.on_write(0x7E0000 + i, error) end
        for i = 0, 1999 do snes.remove(ids[i]) end
        snes.wait()
        snes.assert_equal(seen, 0x7E0010)",
    );
    assert_eq!(script.error(), None);
}
