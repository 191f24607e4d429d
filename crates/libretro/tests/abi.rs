//! The core, called as a frontend calls it. It has global state, so the tests take turns.
#![allow(unsafe_code)]

#[path = "../../core/tests/common/program.rs"]
mod program;

use std::ffi::{CStr, CString, c_uint, c_void};
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use program::Program;
use supercycle_libretro::*;

const GAME: &[u8] = include_bytes!("../../../tests/cartridges/game.sfc");

struct Seen {
    messages: Vec<String>,
    size: (c_uint, c_uint),
    samples: usize,
}

static SEEN: Mutex<Seen> = Mutex::new(Seen { messages: Vec::new(), size: (0, 0), samples: 0 });

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: each command comes with the type that libretro gives it.
    unsafe {
        match command {
            abi::SET_MESSAGE => {
                let text = CStr::from_ptr((*data.cast::<abi::Message>()).text);
                SEEN.lock().unwrap().messages.push(text.to_string_lossy().into());
            }
            abi::GET_VARIABLE if CStr::from_ptr((*data.cast::<abi::Variable>()).key) == c"supercycle_power_on_ram" => {
                (*data.cast::<abi::Variable>()).value = c"ones".as_ptr();
            }
            abi::SET_PIXEL_FORMAT => {}
            _ => return false,
        }
    }
    true
}

/// Reads the last pixel, so that a memory checker sees whether the frame is as large as it is said to be.
unsafe extern "C" fn video(pixels: *const c_void, width: c_uint, height: c_uint, pitch: usize) {
    // SAFETY: the core passes `height` rows, `pitch` bytes apart.
    unsafe { pixels.byte_add((height as usize - 1) * pitch).cast::<u16>().add(width as usize - 1).read_volatile() };
    SEEN.lock().unwrap().size = (width, height);
}

/// Takes at most 100 samples at a time, as a full buffer may.
extern "C" fn audio(_: *const i16, count: usize) -> usize {
    SEEN.lock().unwrap().samples += count.min(100);
    count.min(100)
}

fn load(file: &[u8]) -> bool {
    // SAFETY: the description is valid.
    unsafe {
        retro_load_game(&abi::GameInfo {
            path: ptr::null(),
            data: file.as_ptr().cast(),
            size: file.len(),
            meta: ptr::null(),
        })
    }
}

fn state() -> Vec<u8> {
    let mut state = vec![0; retro_serialize_size()];
    // SAFETY: the buffer has that size.
    assert!(unsafe { retro_serialize(state.as_mut_ptr().cast(), state.len()) });
    state
}

fn restore(state: &[u8]) -> bool {
    // SAFETY: the buffer has that size.
    unsafe { retro_unserialize(state.as_ptr().cast(), state.len()) }
}

/// A mouse that moves 5 left and 7 down with its left button held, and a gun that is fired at the middle.
extern "C" fn input(_port: c_uint, device: c_uint, _index: c_uint, id: c_uint) -> i16 {
    match (device, id) {
        (abi::MOUSE, 0) => -5,
        (abi::MOUSE, 1) => 7,
        (abi::MOUSE | abi::LIGHTGUN, 2) => 1,
        _ => 0,
    }
}

fn cheat(number: c_uint, code: &str) {
    // SAFETY: the code is a C string.
    unsafe { retro_cheat_set(number, true, CString::new(code).unwrap().as_ptr()) }
}

fn work_ram(count: usize) -> Vec<u8> {
    assert!(count <= retro_get_memory_size(abi::SYSTEM_RAM));
    // SAFETY: it has that many bytes.
    unsafe { std::slice::from_raw_parts(retro_get_memory_data(abi::SYSTEM_RAM).cast(), count) }.into()
}

/// Gives one test the core, with no game and two pads.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    retro_deinit();
    (0..2).for_each(|port| retro_set_controller_port_device(port, abi::JOYPAD));
    SEEN.lock().unwrap().messages.clear();
    // SAFETY: the callbacks have libretro's signatures.
    unsafe {
        retro_set_environment(Some(environment));
        retro_set_video_refresh(Some(video));
        retro_set_audio_sample_batch(Some(audio));
        retro_set_input_state(Some(input));
    }
    turn
}

#[test]
fn a_frontend_can_load_run_save_and_restore() {
    let _turn = take_turn();
    retro_run();
    assert!(!load(&[0x55; 4096]) && SEEN.lock().unwrap().messages[0].contains("not a SNES ROM"));
    assert!(load(GAME));

    let memories = [abi::SYSTEM_RAM, abi::SAVE_RAM].map(|id| retro_get_memory_data(id));
    assert_eq!(retro_get_memory_size(abi::SYSTEM_RAM), 128 << 10);
    // SAFETY: work RAM has 128 KiB.
    assert_eq!(unsafe { *memories[0].cast::<u8>().add(0x1_2345) }, 0xFF);

    let run = || (0..30).for_each(|_| retro_run());
    run();
    let before = state();
    SEEN.lock().unwrap().samples = 0;
    run();
    // 30 frames at 60.0988 a second hold 15,993.7 samples at 32,040 a second.
    assert!(SEEN.lock().unwrap().samples.abs_diff(15_994) <= 1 && SEEN.lock().unwrap().size == (256, 224));
    let after = state();
    assert!(after != before && !restore(&before[..1000]) && restore(&before));
    run();
    assert!(state() == after);

    retro_reset();
    assert_eq!([abi::SYSTEM_RAM, abi::SAVE_RAM].map(|id| retro_get_memory_data(id)), memories);
    retro_unload_game();
    assert!(retro_get_memory_data(abi::SAVE_RAM).is_null());
}

/// Under valgrind, this shows leaks and stray accesses.
#[test]
fn games_can_be_loaded_and_unloaded_again_and_again() {
    let _turn = take_turn();
    let games = [GAME, include_bytes!("../../../tests/cartridges/superfx.sfc")];
    let mut first_states = Vec::new();
    for round in 0..20 {
        retro_init();
        assert!(load(games[round % 2]) && !load(&[0x55; 4096]));
        cheat(0, "7E1234:56");
        (0..3).for_each(|_| retro_run());
        first_states.extend((round < 2).then(state));
        assert!(state() == first_states[round % 2] && restore(&first_states[round % 2]));
        assert!(round == 0 || !restore(&first_states[1 - round % 2]));
        retro_reset();
        retro_run();
        // Some frontends load over a game.
        if round % 3 != 2 {
            retro_unload_game();
            retro_deinit();
        }
    }
    retro_deinit();
    assert_eq!(retro_serialize_size(), 0);
}

/// Copies each of `addresses` to the start of work RAM in every frame, once the ports have been read.
fn copier(addresses: &[u16]) -> Vec<u8> {
    let mut program = Program::new();
    let top = program.store(0x4200, &[1]).at;
    program.wait_for_vblank(false).wait_for_vblank(true).nops(400);
    for (to, &from) in (0..).zip(addresses) {
        program.load(from).absolute(0x8D, to);
    }
    program.absolute(0x4C, top);
    program.image
}

#[test]
fn a_game_sees_the_mouse_and_where_the_gun_is_aimed() {
    let _turn = take_turn();
    retro_set_controller_port_device(0, abi::MOUSE);
    retro_set_controller_port_device(1, 1 << 8 | abi::LIGHTGUN);
    // The mouse's buttons and signature, the beam's latch (low, high, low, high), and the mouse's last 16 bits.
    assert!(load(&copier(&[&[0x4218, 0x213F, 0x213C, 0x213C, 0x213D, 0x213D][..], &[0x4016; 16]].concat())));
    (0..4).for_each(|_| retro_run());
    let seen = work_ram(22);
    // Each axis is a sign (up or left) and a size, the vertical one first.
    let motion = seen[6..].iter().fold(0, |bits, byte| bits << 1 | u16::from(byte & 1));
    assert_eq!((seen[0], motion), (0x41, 0x0785));
    // Row 112 is line 113, and pixel 128 is drawn at dot 150. A gun takes some dots to answer.
    assert!(seen[1] & 0x40 != 0 && (150..190).contains(&seen[2]) && (112..=113).contains(&seen[4]), "{seen:?}");
}

#[test]
fn cheats_take_effect_up_to_their_limit() {
    let _turn = take_turn();
    assert!(load(&copier(&[0x1000, 0x1001])));
    (0..10_000).for_each(|number| cheat(number, "7E1000:12"));
    cheat(10_000, "7E1001:34");
    (0..3).for_each(|_| retro_run());
    assert_eq!(work_ram(2), [0x12, 0xFF]);
    assert_eq!(SEEN.lock().unwrap().messages.last().unwrap(), "Only the first 10000 codes are in force");
    retro_cheat_reset();
    (0..3).for_each(|_| retro_run());
    assert_eq!(work_ram(2), [0xFF, 0xFF]);
}
