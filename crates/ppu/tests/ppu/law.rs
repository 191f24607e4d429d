//! The one law: where the spans are cut changes nothing. Nor do vectors, drawing, bulk writes or snapshots.

use bincode::config::legacy;
use bincode::serde::{decode_from_slice, encode_to_vec};
use supercycle_plain::{Fill, Region, Rng};
use supercycle_ppu::{Observer, Position, Ppu, PpuState, Revision, Span};

const LINE: u32 = 1364;

#[derive(Clone, Debug)]
enum Event {
    Write(u8, u8),
    Display(u8, u8),
    Read(u8),
    Block([u8; 4], Vec<u8>),
    Compare,
}

fn position(time: u32) -> Position {
    Position { line: (time / LINE) as u16, clock: (time % LINE) as u16 }
}

fn random_write(rng: &mut Rng) -> Event {
    let value = rng.byte();
    match rng.below(0x40) as u8 {
        // The screen is mostly on, and half the time at full brightness.
        0x00 | 0x34..=0x36 => Event::Write(0, [value, value & 15, 15, 15][rng.below(4) as usize]),
        0x37 => Event::Display(value & 15, rng.byte()),
        0x38..=0x39 => Event::Write(0x05, value),
        0x3A => Event::Write(0x06, value & 0x10),
        0x3B => Event::Write(0x30, value & 3),
        0x3C => Event::Write(0x2C, value | 0x11),
        0x3D.. => Event::Write(0x22, value),
        register => Event::Write(register, value),
    }
}

/// Accesses in bursts, so that some lines are cut often and others not at all.
fn random_frame(rng: &mut Rng, vblank: u32) -> Vec<(u32, Event)> {
    let (mut events, mut time) = (Vec::new(), 0);
    loop {
        let longest = [4, 4, 4, 30, 30, 30, 200, 2000][rng.below(8) as usize] << if rng.below(16) == 0 { 3 } else { 0 };
        time += 6 + 2 * rng.below(longest);
        let event = match rng.below(40) {
            0..4 => Event::Read([0x38, 0x3B, 0x3E, rng.byte() % 0x40][rng.below(4) as usize]),
            4 => Event::Compare,
            5 => {
                let ports = [[0x18, 0x19, 0x18, 0x19], [4; 4], [0x22; 4], [0x19; 4], [0x21, 0x21, 0x22, 0x22]];
                let mut data = vec![0; rng.below(600) as usize];
                rng.fill(&mut data);
                events.push((time, Event::Write(0x15, [0x80, rng.byte()][rng.below(2) as usize])));
                events.push((time, Event::Write(0, [0x80, 0x80, 15][rng.below(3) as usize])));
                Event::Block(ports[rng.below(5) as usize], data)
            }
            _ => random_write(rng),
        };
        let end = time + if let Event::Block(_, data) = &event { 8 * data.len() as u32 } else { 0 };
        if end >= 261 * LINE {
            return events;
        }
        if (time < vblank * LINE) == (end < vblank * LINE) {
            events.push((time, event));
            time = end;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Variant {
    Lazy,
    Cut,
    VectorBits(usize),
    NotDrawing,
    Bulk,
    Reloaded,
}

#[derive(Default, PartialEq)]
struct Outcome {
    reads: Vec<u8>,
    states: Vec<PpuState>,
    pictures: Vec<(usize, Vec<u16>)>,
}

/// Random VRAM is almost never transparent, so thin it out until lower layers show.
fn noisy_ppu(seed: u64) -> Ppu {
    let mut ppu = Ppu::new(Region::Ntsc, Fill::Pattern(seed));
    let mut rng = Rng(seed);
    ppu.edit_memories(|vram, _, _| vram.iter_mut().for_each(|byte| *byte &= rng.byte() & rng.byte()));
    ppu.set_revision([Revision::Quiet, Revision::OneChip, Revision::ThreeChip][seed as usize % 3]);
    ppu
}

fn play(mut ppu: Ppu, seed: u64, frames: u32, variant: Variant, observer: &mut impl Observer) -> Outcome {
    let (mut rng, mut cuts) = (Rng(seed), Rng(!seed));
    let mut outcome = Outcome::default();
    match variant {
        Variant::VectorBits(0) => ppu.set_vectors(false),
        Variant::VectorBits(bits) => ppu.limit_vectors(bits),
        _ => {}
    }
    ppu.set_drawing(variant != Variant::NotDrawing);
    for frame in 0..frames {
        let vblank = [225, 225, 231, 240][rng.below(4) as usize];
        let mut events = random_frame(&mut rng, vblank);
        events.push((262 * LINE - 2, Event::Compare));
        let mut now = 0;
        for (time, event) in events {
            while now < time {
                let step = if variant == Variant::Cut { 2 + 2 * cuts.below(1 << (now / LINE % 10)) } else { u32::MAX };
                let limit = if now < vblank * LINE { time.min(vblank * LINE) } else { time };
                now = now.saturating_add(step).min(limit);
                if now == vblank * LINE {
                    ppu.start_vblank(vblank as u16, observer);
                    outcome.pictures.push((ppu.frame().width, ppu.frame().rows().flatten().copied().collect()));
                } else if variant == Variant::Cut {
                    ppu.run_to(position(now), observer);
                }
            }
            let at = position(time);
            match event {
                Event::Write(register, value) => ppu.write(at, register, value, observer),
                Event::Display(value, stale) => ppu.write_display(at, value, stale, observer),
                Event::Read(register) => outcome.reads.push(ppu.read(at, register, 0x21, true, observer)),
                Event::Block(ports, data) => {
                    if variant != Variant::Bulk || !ppu.write_block(at, ports, &data, observer) {
                        for (index, &byte) in data.iter().enumerate() {
                            ppu.write(position(time + 8 * index as u32), ports[index % 4], byte, observer);
                        }
                    }
                }
                Event::Compare => {
                    ppu.run_to(at, observer);
                    ppu.state().validate().unwrap();
                    outcome.states.push(ppu.state().clone());
                    if variant == Variant::Reloaded {
                        let bytes = encode_to_vec(ppu.state(), legacy()).unwrap();
                        ppu.restore(&PpuState::default());
                        ppu.restore(&decode_from_slice(&bytes, legacy()).unwrap().0);
                    }
                }
            }
        }
        ppu.start_frame(frame % 2 == 0, ppu.interlace(), observer);
    }
    outcome
}

fn matches_the_lazy_run(variant: Variant, seeds: u64) {
    for seed in 0..seeds {
        let lazy = play(noisy_ppu(seed), seed, 3, Variant::Lazy, &mut ());
        let other = play(noisy_ppu(seed), seed, 3, variant, &mut ());
        assert!(lazy.pictures.iter().all(|(_, pixels)| pixels.iter().any(|&pixel| pixel != 0)));
        for (lazy, other) in lazy.states.iter().zip(&other.states) {
            assert_eq!(lazy, other, "seed {seed}");
        }
        assert_eq!(lazy.reads, other.reads, "seed {seed}");
        assert!(variant == Variant::NotDrawing || lazy.pictures == other.pictures, "pictures of seed {seed}");
    }
}

#[test]
fn span_cuts_change_nothing() {
    matches_the_lazy_run(Variant::Cut, 60);
}

#[test]
fn vector_instructions_change_nothing() {
    for bits in [0, 128, 256] {
        matches_the_lazy_run(Variant::VectorBits(bits), 15);
    }
}

#[test]
fn undrawn_frames_leave_the_same_state() {
    matches_the_lazy_run(Variant::NotDrawing, 30);
}

#[test]
fn a_block_equals_its_bytes_written_in_turn() {
    matches_the_lazy_run(Variant::Bulk, 30);
}

#[test]
fn a_state_resumes_identically_from_any_dot() {
    matches_the_lazy_run(Variant::Reloaded, 5);
}

/// Asks where every pixel came from.
struct Curious;

impl Observer for Curious {
    const WATCHES_PIXELS: bool = true;

    fn span(&mut self, span: &Span<'_>) {
        assert!(span.pixels().all(|x| span.main(x).is_some()));
    }
}

#[test]
fn an_observer_changes_nothing() {
    let watched = play(noisy_ppu(1), 1, 2, Variant::Lazy, &mut Curious);
    assert!(watched == play(noisy_ppu(1), 1, 2, Variant::Lazy, &mut ()));
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    let states = play(noisy_ppu(7), 7, 1, Variant::Lazy, &mut ()).states;
    // The three memories, each after an 8-byte length, come first. Any bytes are valid there.
    let memories = 3 * 8 + 0x10000 + 544 + 512;
    let (mut rng, mut refused, mut ran) = (Rng(0), 0, 0);
    for round in 0..300 {
        let mut bytes = encode_to_vec(&states[round % states.len()], legacy()).unwrap();
        for _ in 0..6 {
            // Counters and cursors sit in the first 200 bytes, and fetched data after them.
            let reach = [200, bytes.len() - memories][rng.below(2) as usize];
            bytes[memories + rng.below(reach as u32) as usize] = [rng.byte(), 0xFF, 1][rng.below(3) as usize];
        }
        match decode_from_slice::<PpuState, _>(&bytes, legacy()) {
            Ok((state, _)) if state.validate().is_ok() => {
                let mut ppu = Ppu::new(Region::Pal, Fill::Zeros);
                ppu.restore(&state);
                play(ppu, round as u64, 1, Variant::Lazy, &mut ());
                ran += 1;
            }
            Ok(_) => refused += 1,
            Err(_) => {}
        }
    }
    assert!(refused > 20 && ran > 20, "{refused} refused and {ran} ran");
}
