//! Supercycle as a libretro core.
//!
//! These are the entry points of libretro.h, which documents each of them and what its pointers must be.
#![allow(unsafe_code, missing_docs, clippy::missing_safety_doc)]

mod controllers;
mod game;
mod host;

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::{ptr, slice};

use supercycle::{Device, Region, SAMPLE_RATE};
pub use supercycle_libretro_abi as abi;

use game::Game;
use host::Host;

static HOST: Mutex<Host> = Mutex::new(Host::NONE);
static SLOT: Mutex<Slot> = Mutex::new(Slot { game: None, crashed: false, devices: [Device::Pad; 2] });

struct Slot {
    game: Option<Game>,
    /// A game that has panicked runs no more, but stays loaded: the frontend still holds pointers to its save RAM.
    crashed: bool,
    devices: [Device; 2],
}

fn host() -> MutexGuard<'static, Host> {
    HOST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Works on the slot. Gives `None` after a panic, which so never crosses into C, and if the frontend calls back into
/// the core from one of its callbacks.
fn with_slot<T>(work: impl FnOnce(&mut Slot, &Host) -> Option<T>) -> Option<T> {
    let host = *host();
    let mut slot = match SLOT.try_lock() {
        Ok(slot) => slot,
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => return None,
    };
    catch_unwind(AssertUnwindSafe(|| work(&mut slot, &host))).unwrap_or_else(|_| {
        slot.crashed = true;
        host.warn("Supercycle has stopped after an internal error");
        None
    })
}

fn with_game<T>(work: impl FnOnce(&mut Game, &Host) -> T) -> Option<T> {
    with_slot(|slot, host| slot.game.as_mut().filter(|_| !slot.crashed).map(|game| work(game, host)))
}

fn region() -> Region {
    with_game(|game, _| game.console.region()).unwrap_or(Region::Ntsc)
}

fn memory(id: c_uint) -> Option<(*mut u8, usize)> {
    with_slot(|slot, _| {
        let console = &mut slot.game.as_mut()?.console;
        let bytes = match id {
            abi::SAVE_RAM => console.save_ram_mut(),
            abi::SYSTEM_RAM => console.work_ram_mut(),
            _ => return None,
        };
        (!bytes.is_empty()).then_some((bytes.as_mut_ptr(), bytes.len()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_api_version() -> c_uint {
    abi::API_VERSION
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_set_environment(callback: Option<abi::Environment>) {
    host().environment = callback;
    let host = *host();
    host.declare_options(&game::OPTIONS);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_set_video_refresh(callback: Option<abi::VideoRefresh>) {
    host().video = callback;
}

/// Sound goes out in batches only.
#[unsafe(no_mangle)]
pub extern "C" fn retro_set_audio_sample(_: Option<abi::AudioSample>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_set_audio_sample_batch(callback: Option<abi::AudioBatch>) {
    host().audio = callback;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_set_input_poll(callback: Option<abi::InputPoll>) {
    host().poll = callback;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_set_input_state(callback: Option<abi::InputState>) {
    host().input = callback;
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_init() {}

#[unsafe(no_mangle)]
pub extern "C" fn retro_deinit() {
    retro_unload_game();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_get_system_info(info: *mut abi::SystemInfo) {
    let ours = abi::SystemInfo {
        name: c"Supercycle".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        extensions: c"sfc|smc|swc|fig|bin|st".as_ptr(),
        need_full_path: false,
        block_extract: false,
    };
    // SAFETY: the frontend passes room for one.
    unsafe { info.write(ours) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_get_system_av_info(info: *mut abi::AvInfo) {
    let ours = abi::AvInfo {
        width: 256,
        height: 224,
        max_width: 512,
        max_height: 478,
        // A pixel is 8 wide by 7 high.
        aspect: 256.0 * 8.0 / 7.0 / 224.0,
        frame_rate: region().frame_rate(),
        sample_rate: SAMPLE_RATE.into(),
    };
    // SAFETY: the frontend passes room for one.
    unsafe { info.write(ours) }
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    with_slot(|slot, _| slot.devices.get_mut(port as usize).map(|plugged| *plugged = controllers::device(device)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_load_game(info: *const abi::GameInfo) -> bool {
    // SAFETY: the frontend passes null or a valid description.
    let Some(info) = unsafe { info.as_ref() }.filter(|info| !info.data.is_null()) else { return false };
    // SAFETY: the description gives the file's bytes, which last for this call.
    let file = unsafe { slice::from_raw_parts(info.data.cast(), info.size) };
    // SAFETY: its path is null or a C string.
    let path = unsafe { host::path(info.path) };
    let loaded = with_slot(|slot, host| {
        let game = Game::load(host, file, path.as_deref()).inspect_err(|error| host.warn(error)).ok()?;
        (slot.game, slot.crashed) = (Some(game), false);
        Some(())
    });
    loaded.is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_load_game_special(_kind: c_uint, _info: *const abi::GameInfo, _count: usize) -> bool {
    false
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_unload_game() {
    with_slot(|slot, _| slot.game.take().map(drop));
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_get_region() -> c_uint {
    (region() == Region::Pal).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_reset() {
    with_game(|game, _| game.console.reset());
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_run() {
    let devices = with_slot(|slot, _| Some(slot.devices)).unwrap_or_default();
    with_game(|game, host| game.run_frame(host, devices));
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_serialize_size() -> usize {
    with_game(|game, _| game.state_size()).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_serialize(data: *mut c_void, size: usize) -> bool {
    let save = |game: &mut Game, _: &Host| {
        let state = game.save_state();
        let fits = !data.is_null() && state.len() <= size;
        if fits {
            // SAFETY: the frontend passes `size` bytes of its own.
            unsafe { ptr::copy_nonoverlapping(state.as_ptr(), data.cast(), state.len()) }
        }
        fits
    };
    with_game(save).unwrap_or(false)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_unserialize(data: *const c_void, size: usize) -> bool {
    if data.is_null() {
        return false;
    }
    // SAFETY: the frontend passes `size` bytes.
    let bytes = unsafe { slice::from_raw_parts(data.cast(), size) };
    let load = |game: &mut Game, host: &Host| game.load_state(bytes).map_err(|error| host.warn(&error.to_string()));
    with_game(load) == Some(Ok(()))
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_cheat_reset() {
    with_game(|game, _| game.clear_cheats());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn retro_cheat_set(number: c_uint, enabled: bool, code: *const c_char) {
    // SAFETY: the frontend passes null or a C string.
    let code = (enabled && !code.is_null()).then(|| unsafe { CStr::from_ptr(code) }.to_string_lossy());
    with_game(|game, host| game.set_cheat(host, number, code.as_deref()));
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_get_memory_data(id: c_uint) -> *mut c_void {
    memory(id).map_or(ptr::null_mut(), |(bytes, _)| bytes.cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn retro_get_memory_size(id: c_uint) -> usize {
    memory(id).map_or(0, |(_, size)| size)
}
