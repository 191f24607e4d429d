//! The core, called as a frontend calls it. It has global state, so there is one test.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_uint, c_void};
use std::ptr;
use std::sync::Mutex;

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

extern "C" fn video(_: *const c_void, width: c_uint, height: c_uint, _: usize) {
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

#[test]
fn a_frontend_can_load_run_save_and_restore() {
    // SAFETY: the callbacks have libretro's signatures.
    unsafe {
        retro_set_environment(Some(environment));
        retro_set_video_refresh(Some(video));
        retro_set_audio_sample_batch(Some(audio));
    }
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
