//! A headless host for any libretro SNES core.
//!
//! A core is native code with global state, and runs in this process. Only one is open at a time.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::io::Write;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use libloading::Library;

use supercycle::Frame;
use supercycle_formats::Picture;
use supercycle_libretro_abi::{
    GET_AUDIO_VIDEO_ENABLE, GET_CAN_DUPE, GET_LOG_INTERFACE, GET_SAVE_DIRECTORY, GET_SYSTEM_DIRECTORY, GET_VARIABLE,
    GameInfo, JOYPAD, RGB565, SET_PIXEL_FORMAT, SET_VARIABLES, SYSTEM_RAM, Variable, XRGB8888,
};

use crate::case::pictures::pixel;
use crate::script::Input;

/// What the core has handed over since the game was loaded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivered {
    /// Frames that came with pixels.
    pub pictures: u64,
    /// Stereo samples.
    pub samples: u64,
}

/// What the callbacks share with the host. They have no argument to carry it.
#[derive(Default)]
struct Shared {
    /// An entry stays until the core closes, since the core keeps pointers to it.
    options: HashMap<CString, CString>,
    /// The options that were set, and that the core has not asked for.
    unread: Vec<String>,
    folder: CString,
    input: Input,
    delivered: Delivered,
    pixel_format: c_uint,
    /// The last picture and this frame's sound, where they are kept.
    picture: Option<Picture>,
    sound: Option<Vec<[i16; 2]>>,
}

static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);
static TURN: Mutex<()> = Mutex::new(());

fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stands in for a variadic function, whose further arguments it never looks at.
extern "C" fn ignore_log(_level: c_uint, _format: *const c_char) {}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    let mut shared = shared();
    // SAFETY: libretro fixes the type behind `data` for each command, and the list of variables ends with a null key.
    unsafe {
        match command {
            _ if data.is_null() => return false,
            SET_PIXEL_FORMAT => shared.pixel_format = *data.cast(),
            GET_CAN_DUPE => *data.cast() = false,
            GET_AUDIO_VIDEO_ENABLE => *data.cast::<c_uint>() = 3,
            GET_LOG_INTERFACE => *data.cast::<extern "C" fn(c_uint, *const c_char)>() = ignore_log,
            GET_SYSTEM_DIRECTORY | GET_SAVE_DIRECTORY => *data.cast() = shared.folder.as_ptr(),
            SET_VARIABLES => {
                let variables = (0..).map(|index| &*data.cast::<Variable>().add(index));
                for variable in variables.take_while(|variable| !variable.key.is_null() && !variable.value.is_null()) {
                    // Each reads "Label; default|other|...".
                    let text = CStr::from_ptr(variable.value).to_string_lossy();
                    let default = text.split_once("; ").and_then(|(_, choices)| choices.split('|').next());
                    let default = CString::new(default.unwrap_or_default()).unwrap_or_default();
                    shared.options.entry(CStr::from_ptr(variable.key).into()).or_insert(default);
                }
            }
            GET_VARIABLE => {
                let variable = &mut *data.cast::<Variable>();
                let key = CStr::from_ptr(variable.key);
                shared.unread.retain(|unread| unread.as_bytes() != key.to_bytes());
                let Some(value) = shared.options.get(key) else { return false };
                variable.value = value.as_ptr();
            }
            _ => return false,
        }
    }
    true
}

unsafe extern "C" fn video(pixels: *const u8, width: c_uint, height: c_uint, pitch: usize) {
    let shared = &mut *shared();
    shared.delivered.pictures += u64::from(!pixels.is_null());
    let Some(picture) = shared.picture.as_mut().filter(|_| !pixels.is_null()) else { return };
    let (size, shifts) = match shared.pixel_format {
        XRGB8888 => (4, [19, 11, 3]),
        RGB565 => (2, [11, 6, 0]),
        _ => (2, [10, 5, 0]),
    };
    (picture.width, picture.height) = (width as usize, height as usize);
    picture.pixels.clear();
    for line in 0..picture.height {
        // SAFETY: the core passes `height` rows, `pitch` bytes apart, in the format that it has set.
        let row = unsafe { std::slice::from_raw_parts(pixels.add(line * pitch), picture.width * size) };
        let value = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        picture
            .pixels
            .extend(row.chunks(size).map(|bytes| pixel(shifts.map(|shift| (value(bytes) >> shift & 31) as u8))));
    }
}

unsafe extern "C" fn audio_batch(samples: *const [i16; 2], count: usize) -> usize {
    let mut shared = shared();
    shared.delivered.samples += count as u64;
    if let Some(sound) = shared.sound.as_mut().filter(|_| !samples.is_null()) {
        // SAFETY: the core passes `count` pairs.
        sound.extend(unsafe { std::slice::from_raw_parts(samples, count) });
    }
    count
}

extern "C" fn audio_sample(left: i16, right: i16) {
    // SAFETY: this is one pair.
    unsafe { audio_batch(&[left, right], 1) };
}

extern "C" fn input_poll() {}

extern "C" fn input_state(port: c_uint, device: c_uint, _index: c_uint, button: c_uint) -> i16 {
    let held = shared().input.pads.get(port as usize).map_or(0, |pad| pad.bits());
    (device == JOYPAD && button < 12 && held << button & 0x8000 != 0).into()
}

/// Sends standard output to standard error while it lives. Some cores print, which would spoil a report.
struct Diversion(c_int);

impl Diversion {
    fn start() -> Result<Self> {
        std::io::stdout().flush()?;
        // SAFETY: these calls take no pointers, and the descriptor that they make is ours alone.
        unsafe {
            let saved = libc::dup(1);
            ensure!(saved >= 0, "cannot set standard output aside: {}", std::io::Error::last_os_error());
            libc::dup2(2, 1);
            Ok(Self(saved))
        }
    }
}

impl Drop for Diversion {
    fn drop(&mut self) {
        // SAFETY: a null stream flushes all of C's, and the descriptor is the one that `start` made.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::dup2(self.0, 1);
            libc::close(self.0);
        }
    }
}

/// A core with a game in it. While it lives, standard output goes to standard error.
pub struct Core {
    run: unsafe extern "C" fn(),
    reset: unsafe extern "C" fn(),
    unload: [unsafe extern "C" fn(); 2],
    memory: (unsafe extern "C" fn(c_uint) -> *const u8, unsafe extern "C" fn(c_uint) -> usize),
    library: Library,
    _game: (CString, Vec<u8>),
    /// The core's system and save folder, so that it never touches the user's saves.
    _folder: tempfile::TempDir,
    _diversion: Diversion,
    _turn: MutexGuard<'static, ()>,
}

impl Core {
    /// Loads a core, sets its options and gives it a ROM image. Waits until any other core has been dropped.
    pub fn open(path: &Path, options: &[(String, String)], rom: &[u8]) -> Result<Self> {
        let (turn, folder) = (TURN.lock().unwrap_or_else(PoisonError::into_inner), tempfile::tempdir()?);
        let text = |path: &Path| CString::new(path.as_os_str().as_encoded_bytes());
        // Some cores read the file and ignore the bytes.
        let rom_path = folder.path().join("rom.sfc");
        crate::files::write(&rom_path, rom)?;
        let game = (text(&rom_path)?, rom.to_vec());
        let unread = options.iter().map(|(key, _)| key.clone()).collect();
        let options = options.iter().map(|(key, value)| Ok((CString::new(&**key)?, CString::new(&**value)?)));
        *shared() = Shared {
            options: options.collect::<Result<_>>()?,
            unread,
            folder: text(folder.path())?,
            ..Shared::default()
        };

        let diversion = Diversion::start()?;
        // SAFETY: the user vouches that the file is a libretro core. The signatures are those of libretro.h, the
        // calls come in its order, and the library and the game outlive every pointer to them.
        unsafe {
            let library =
                Library::new(std::path::absolute(path)?).with_context(|| format!("cannot load {}", path.display()))?;
            let not_a_core = || format!("{} is not a libretro core", path.display());
            let plain = |name: &str| {
                library.get::<unsafe extern "C" fn()>(name.as_bytes()).map(|symbol| *symbol).with_context(not_a_core)
            };
            for (name, callback) in [
                ("retro_set_environment", environment as *const ()),
                ("retro_set_video_refresh", video as *const ()),
                ("retro_set_audio_sample", audio_sample as *const ()),
                ("retro_set_audio_sample_batch", audio_batch as *const ()),
                ("retro_set_input_poll", input_poll as *const ()),
                ("retro_set_input_state", input_state as *const ()),
            ] {
                library.get::<unsafe extern "C" fn(*const ())>(name.as_bytes()).with_context(not_a_core)?(callback);
            }
            let (run, reset) = (plain("retro_run")?, plain("retro_reset")?);
            let unload = [plain("retro_unload_game")?, plain("retro_deinit")?];
            let load =
                *library.get::<unsafe extern "C" fn(&GameInfo) -> bool>(b"retro_load_game").with_context(not_a_core)?;
            let plug = *library
                .get::<unsafe extern "C" fn(c_uint, c_uint)>(b"retro_set_controller_port_device")
                .with_context(not_a_core)?;
            let memory = (
                *library.get(b"retro_get_memory_data").with_context(not_a_core)?,
                *library.get(b"retro_get_memory_size").with_context(not_a_core)?,
            );
            plain("retro_init")?();
            let loaded = load(&GameInfo {
                path: game.0.as_ptr(),
                data: game.1.as_ptr().cast(),
                size: rom.len(),
                meta: std::ptr::null(),
            });
            if !loaded {
                unload[1]();
            }
            ensure!(loaded, "{} refused the ROM", path.display());
            plug(0, JOYPAD);
            plug(1, JOYPAD);
            Ok(Self {
                run,
                reset,
                unload,
                memory,
                library,
                _game: game,
                _folder: folder,
                _diversion: diversion,
                _turn: turn,
            })
        }
    }

    /// Runs one frame under this input.
    pub fn run_frame(&mut self, input: Input) {
        shared().input = input;
        // SAFETY: a game is loaded, and the library is open.
        unsafe {
            if input.reset {
                (self.reset)();
            }
            (self.run)();
        }
    }

    /// Says whether to keep the next frame's picture and sound.
    pub fn keep(&mut self, picture: bool, sound: bool) {
        let mut shared = shared();
        shared.picture = picture.then(|| shared.picture.take().unwrap_or_default());
        shared.sound = sound.then(Vec::new);
    }

    /// Lends out what was kept.
    pub fn with_output(&self, take: impl FnOnce(Option<Frame<'_>>, &[[i16; 2]])) {
        let shared = shared();
        let picture = shared.picture.as_ref().filter(|picture| !picture.pixels.is_empty());
        take(picture.map(Picture::as_frame), shared.sound.as_deref().unwrap_or_default());
    }

    /// The byte of work RAM at an address, if it is one and the core shows it.
    pub fn work_ram_at(&self, address: u32) -> Option<u8> {
        let offset = supercycle::work_ram_offset(address)?;
        // SAFETY: a game is loaded, and the core gives its memory with its size.
        unsafe {
            let (bytes, size) = (self.memory.0(SYSTEM_RAM), self.memory.1(SYSTEM_RAM));
            (!bytes.is_null() && offset < size).then(|| *bytes.add(offset))
        }
    }

    /// The core's saved state.
    pub fn state(&mut self) -> Result<Vec<u8>> {
        // SAFETY: a game is loaded, the signatures are those of libretro.h, and the buffer has the size that is given.
        unsafe {
            let mut state = vec![0; self.library.get::<unsafe extern "C" fn() -> usize>(b"retro_serialize_size")?()];
            let save = self.library.get::<unsafe extern "C" fn(*mut u8, usize) -> bool>(b"retro_serialize")?;
            ensure!(save(state.as_mut_ptr(), state.len()), "the core cannot save a state");
            Ok(state)
        }
    }

    /// The options given to [`Self::open`] that the core has not asked for so far.
    pub fn unread_options(&self) -> Vec<String> {
        shared().unread.clone()
    }

    /// What the core has handed over so far.
    pub fn delivered(&self) -> Delivered {
        shared().delivered
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        for call in self.unload {
            // SAFETY: the library closes only after this.
            unsafe { call() }
        }
    }
}
