//! The views, and that none of them changes the run.

use supercycle::{Buttons, Console};
use supercycle_debugger::Processor::{Cpu, Spc700, SuperFx};
use supercycle_debugger::graphics::{self, Depth, Map, Sprite};
use supercycle_debugger::{Breakpoint, Command, Debugger, MAX_TRACE_ENTRIES, Motion, Progress, Space, WriteGroup};
use supercycle_plain::Rng;

use crate::program;
use crate::rig::*;

fn open_every_view(debugger: &Debugger) {
    let ppu = debugger.console().ppu();
    graphics::tile_sheet(ppu, Depth::Planes(8), 0);
    graphics::sprite_sheet(ppu);
    Map::of(ppu, 0, 1).unwrap().image(ppu);
    for processor in debugger.processors() {
        let pc = debugger.program_counter(processor);
        assert!(debugger.disassemble(processor, pc, 8, 8).iter().any(|row| row.address == pc));
        debugger.evaluate("[$2139] + {$4210} + [$FD] + [$3031]", processor).unwrap();
    }
    // Among these are the registers that a real read would change.
    for space in Space::ALL {
        (0..0x4400).for_each(|address| _ = debugger.peek(space, address));
    }
    debugger.trace().entries().back().map(ToString::to_string);
}

/// The debugger's own console is compared, which is the one that has been stopped, replayed and looked at.
#[test]
fn looking_never_changes_the_run() {
    for (name, frames) in [("game", 70), ("superfx", 5), ("sa1", 5)] {
        let (mut debugger, mut plain, mut rng) = (debugger(name), console(name), Rng(8));
        let processors = debugger.processors();
        let chip = *processors.last().unwrap();
        let condition = Some(debugger.parse("[$3010] + {$20} == 999999", Cpu).unwrap());
        let never = Breakpoint { length: 0x8000, condition, ..Breakpoint::at(Cpu, 0x8000) };
        let video = Breakpoint { space: Space::Oam, ..on_write(Cpu, 0) };
        debugger.set_breakpoints(vec![never, video, on_write(Cpu, 8), on_write(chip, 0x7000)]).unwrap();
        debugger.trace_mut().processors = [true; 4];
        let press = |console: &mut Console| {
            let frame = console.frame_count();
            console.set_pad(
                0,
                if frame == 60 { Buttons::START } else { Buttons::from_bits_retain((frame as u16 & 3) << 8) },
            );
        };
        let (mut stops, mut backward_steps) = (0, 0);
        while plain.frame_count() < frames {
            if debugger.run(&mut { press }) == Progress::Frame {
                press(&mut plain);
                plain.run_frame();
                assert!(*debugger.present() == plain.snapshot(), "{name} differs after frame {}", plain.frame_count());
            }
            if debugger.stop().is_none() && frames - plain.frame_count() < 5 && stops < 40 {
                debugger.pause();
            }
            if debugger.stop().is_some() {
                open_every_view(&debugger);
                let mut pick = |count: usize| rng.next_u64() as usize % count;
                let motion = [Motion::Into, Motion::Over, Motion::Scanline, Motion::Frame][pick(4)];
                let command =
                    Command::new(if stops < 40 { motion } else { Motion::Run }, processors[pick(processors.len())]);
                let is_backward = stops < 40 && pick(2) == 0;
                debugger.resume(Command { is_backward, ..command });
                (stops, backward_steps) = (stops + 1, backward_steps + usize::from(is_backward));
            }
        }
        let mut ended = console(name);
        ended.restore(debugger.present()).unwrap();
        assert!(state(&ended) == state(&plain) && backward_steps >= 5, "{name}: {backward_steps} steps back");
    }
}

#[test]
fn listings_have_names_and_the_widths_that_the_code_ran_with() {
    let mut game = debugger("game");
    game.run_to(Cpu, "read_pad");
    let listing = |debugger: &Debugger, processor, text: &str, before, after| {
        let rows = debugger.disassemble(processor, debugger.address(text), before, after);
        rows.into_iter().map(|row| row.text).collect::<Vec<_>>().join("; ")
    };
    let expected = "SEP #$20; LDA #$81; STA NMITIMEN; REP #$20; LDX mode; JSR (reset::modes,X)";
    assert_eq!(listing(&game, Cpu, "forever", 4, 2), expected);
    // The driver's segment has the addresses of the 65816's variables.
    assert_eq!([Cpu, Spc700].map(|processor| game.name(processor, 0x210).unwrap()), ["rows+16", "spc::start"]);
    assert_eq!(listing(&debugger("game"), Spc700, "$FFC0", 0, 3), "MOV X,#$EF; MOV SP,X; MOV A,#$00");
    let line = game.source_line(Spc700, 0x210).unwrap();
    assert_eq!(game.program().files()[line.file as usize].name, "driver.s");

    let mut superfx = debugger("superfx");
    superfx.run_to(SuperFx, "spans");
    assert_eq!(listing(&superfx, SuperFx, "draw", 0, 4), "ALT2; SMS ($0000),R0; WITH R1; SUB R1");
    assert_eq!(listing(&superfx, SuperFx, "sines", 2, 0), "IWT R15,#spans; NOP");
}

#[test]
fn the_trace_is_in_order_of_time_ends_at_the_stop_and_is_bounded() {
    let mut debugger = debugger("sa1");
    debugger.trace_mut().processors = [true; 4];
    (0..3).for_each(|_| _ = debugger.step(Motion::Into, Cpu));
    debugger.back(Motion::Into, Cpu);
    let mut text = Vec::new();
    debugger.trace().write_to(&mut text).unwrap();
    let last = String::from_utf8(text).unwrap().lines().last().unwrap().to_owned();
    // The first instruction starts at clock 186, and SEI and CLC take 14 each.
    assert_eq!(last, "0 214 65816    008002  XCE                a=0000 x=0000 y=0000 s=01FF d=0000 db=00 p=34");
    (0..16).for_each(|_| _ = debugger.step(Motion::Frame, Cpu));
    let entries = debugger.trace().entries();
    assert!(entries.len() == MAX_TRACE_ENTRIES && entries.iter().is_sorted_by_key(|entry| entry.moment));
}

#[test]
fn register_writes_have_their_place_on_the_frame() {
    let mut code = program::Program::new();
    code.wait_for_dot(100, 50).store(0x2121, &[7]).forever();
    let mut debugger = Debugger::new(console_of(&code.image));
    debugger.step(Motion::Frame, Cpu);
    let [so_far, before] = debugger.register_writes();
    let write = before.last().unwrap();
    assert_eq!((so_far.len(), write.register, write.value, write.group()), (0, 0x2121, 7, WriteGroup::Palette));
    // Waking, STZ, LDA and STA take under 40 dots.
    assert!(write.position.line == 100 && (50..90).contains(&(write.position.clock / 4)), "{write:?}");
}

/// The PPU is the reference: with one layer on, the frame must be a window onto the viewer's picture.
#[test]
fn the_viewers_draw_what_the_ppu_does() {
    let shown = |registers: &[(u16, &[u8])]| {
        let mut code = program::Program::new();
        code.store(0x2133, &[0]).store(0x2130, &[0, 0]).store(0x212E, &[0]).store(0x2106, &[0]);
        for (register, values) in registers {
            values.iter().for_each(|value| _ = code.store(*register, &[*value]));
        }
        code.store(0x2100, &[0x0F]).forever();
        // Noise fills the video memories.
        let mut console = Console::new(supercycle::Rom::parse(&code.image).unwrap(), supercycle::Config::default());
        console.edit_video_memories(|vram, oam, cgram| {
            let mut rng = Rng(1);
            vram.iter_mut().chain(&mut *cgram).for_each(|byte| *byte = rng.next_u64() as u8);
            cgram.iter_mut().skip(1).step_by(2).for_each(|high| *high &= 0x7F);
            oam.fill(0);
            oam[..512].as_chunks_mut().0.fill([0, 0xE0, 0, 0]);
            (oam[0], oam[1], oam[2], oam[3], oam[512]) = (0, 0, 0xFE, 0xC7, 2);
        });
        (0..2).for_each(|_| console.run_frame());
        console
    };
    let agrees = |console: &Console, image: &graphics::Image, [left, top]: [usize; 2], [width, height]: [usize; 2]| {
        let backdrop = graphics::rgba(graphics::colour(console.ppu(), 0));
        console.frame().rows().take(height).enumerate().all(|(y, row)| {
            row[..width].iter().enumerate().all(|(x, &pixel)| {
                let ours = image.pixels[(y + top) % image.height * image.width + (x + left) % image.width];
                let theirs = graphics::rgba(pixel >> 11 | (pixel >> 6 & 31) << 5 | (pixel & 31) << 10);
                theirs == if ours[3] == 0 { backdrop } else { ours }
            })
        })
    };
    for (mode, background) in [(0x00, 2), (0x21, 1), (0x03, 0)] {
        let [map, scroll] = [0x2107 + background, 0x210D + 2 * background];
        let console = shown(&[
            (0x2105, &[mode]),
            (0x212C, &[1 << background]),
            (map, &[0x7B]),
            (0x210B, &[0x53]),
            (0x210C, &[0x07]),
            (scroll, &[0xA8, 1]),
            (scroll + 1, &[0x91, 1]),
        ]);
        let map = Map::of(console.ppu(), background.into(), mode).unwrap();
        assert!(agrees(&console, &map.image(console.ppu()), map.scroll.unwrap(), [256, 224]), "mode {mode:X}");
    }
    let console = shown(&[(0x2105, &[7]), (0x212C, &[1]), (0x211B, &[0, 1]), (0x211E, &[0, 1])]);
    assert!(agrees(&console, &Map::of(console.ppu(), 0, 7).unwrap().image(console.ppu()), [0, 1], [256, 224]));
    let console = shown(&[(0x2101, &[0x29]), (0x212C, &[0x10])]);
    assert_eq!(Sprite::of(console.ppu(), 0).size, [32, 32]);
    assert!(agrees(&console, &graphics::sprite_sheet(console.ppu()), [0, 0], [32, 32]));
}
