//! Safe calls to the frontend.
//!
//! Each `unsafe` block calls a function that the frontend registered, with the argument types that libretro.h gives it.

use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::path::PathBuf;
use std::ptr;

use supercycle::{Buttons, Frame, Output};

use crate::abi;
use crate::controllers::DEVICES;

/// A pad's buttons, in the order of their libretro ids.
const BUTTONS: [(Buttons, &CStr); 12] = [
    (Buttons::B, c"B"),
    (Buttons::Y, c"Y"),
    (Buttons::SELECT, c"Select"),
    (Buttons::START, c"Start"),
    (Buttons::UP, c"Up"),
    (Buttons::DOWN, c"Down"),
    (Buttons::LEFT, c"Left"),
    (Buttons::RIGHT, c"Right"),
    (Buttons::A, c"A"),
    (Buttons::X, c"X"),
    (Buttons::L, c"L"),
    (Buttons::R, c"R"),
];

const PORTS: c_uint = supercycle::Controllers::PADS as c_uint;

/// The frontend's callbacks. One that it has not set is left out.
#[derive(Clone, Copy)]
pub struct Host {
    pub environment: Option<abi::Environment>,
    pub video: Option<abi::VideoRefresh>,
    pub audio: Option<abi::AudioBatch>,
    pub poll: Option<abi::InputPoll>,
    pub input: Option<abi::InputState>,
}

impl Host {
    pub const NONE: Self = Self { environment: None, video: None, audio: None, poll: None, input: None };

    /// `T` must be the type that `command` takes, which is why this is private.
    fn ask<T: ?Sized>(&self, command: c_uint, data: &mut T) -> bool {
        // SAFETY: see the module.
        self.environment.is_some_and(|environment| unsafe { environment(command, ptr::from_mut(data).cast()) })
    }

    /// Each option is a key, and "Label; default|other".
    pub fn declare_options(&self, options: &[(&'static CStr, &'static CStr)]) {
        let listed = options.iter().map(|(key, value)| abi::Variable { key: key.as_ptr(), value: value.as_ptr() });
        let mut list: Vec<_> = listed.chain([abi::Variable { key: ptr::null(), value: ptr::null() }]).collect();
        self.ask(abi::SET_VARIABLES, &mut list[..]);
    }

    pub fn option(&self, key: &CStr) -> Option<String> {
        let mut variable = abi::Variable { key: key.as_ptr(), value: ptr::null() };
        let found = self.ask(abi::GET_VARIABLE, &mut variable) && !variable.value.is_null();
        // SAFETY: the frontend answers with a C string that lasts until the next call.
        found.then(|| unsafe { CStr::from_ptr(variable.value) }.to_string_lossy().into_owned())
    }

    /// Where the frontend keeps firmware.
    pub fn system_directory(&self) -> Option<PathBuf> {
        let mut folder: *const c_char = ptr::null();
        self.ask(abi::GET_SYSTEM_DIRECTORY, &mut folder);
        // SAFETY: the frontend answers with a C string, or leaves the null.
        unsafe { path(folder) }
    }

    pub fn options_changed(&self) -> bool {
        let mut changed = false;
        self.ask(abi::GET_VARIABLE_UPDATE, &mut changed) && changed
    }

    pub fn accepts_rgb565(&self) -> bool {
        self.ask(abi::SET_PIXEL_FORMAT, &mut { abi::RGB565 })
    }

    pub fn describe_pads(&self) {
        let describe =
            |port, id, description| abi::InputDescriptor { port, device: abi::JOYPAD, index: 0, id, description };
        let pad = |port| (0..).zip(BUTTONS).map(move |(id, (_, name))| describe(port, id, name.as_ptr()));
        let mut list: Vec<_> = (0..PORTS).flat_map(pad).chain([describe(0, 0, ptr::null())]).collect();
        self.ask(abi::SET_INPUT_DESCRIPTORS, &mut list[..]);
    }

    /// The frontend may keep pointers into the list, so it is a constant.
    pub fn describe_devices(&self) {
        const fn describe(index: usize) -> abi::ControllerDescription {
            abi::ControllerDescription { name: DEVICES[index].2.as_ptr(), id: DEVICES[index].1 }
        }
        const TYPES: &[abi::ControllerDescription] =
            &[describe(0), describe(1), describe(2), describe(3), describe(4), describe(5)];
        let port = |count| abi::ControllerInfo { types: TYPES.as_ptr(), count };
        self.ask(
            abi::SET_CONTROLLER_INFO,
            &mut [port(4), port(6), abi::ControllerInfo { types: ptr::null(), count: 0 }],
        );
    }

    /// What the frontend will use of the next frame. In run-ahead it wants neither picture nor sound.
    pub fn wanted_output(&self) -> Output {
        let mut bits: c_int = 0;
        if !self.ask(abi::GET_AUDIO_VIDEO_ENABLE, &mut bits) {
            return Output::ALL;
        }
        Output { picture: bits & 1 != 0, sound: bits & 2 != 0 }
    }

    /// Shows a message, and logs it.
    pub fn warn(&self, text: &str) {
        let Ok(message) = CString::new(text.replace('\0', " ")) else { return };
        self.ask(abi::SET_MESSAGE, &mut abi::Message { text: message.as_ptr(), frames: 300 });
        let mut log: Option<abi::Log> = None;
        self.ask(abi::GET_LOG_INTERFACE, &mut log);
        match log {
            // SAFETY: see the module. The text is an argument, never the format.
            Some(log) => unsafe { log(abi::LOG_WARNING, c"%s\n".as_ptr(), message.as_ptr()) },
            None => eprintln!("supercycle: {text}"),
        }
    }

    pub fn poll_input(&self) {
        if let Some(poll) = self.poll {
            // SAFETY: see the module.
            unsafe { poll() }
        }
    }

    pub fn input(&self, port: c_uint, device: c_uint, id: c_uint) -> i16 {
        // SAFETY: see the module.
        self.input.map_or(0, |input| unsafe { input(port, device, 0, id) })
    }

    pub fn pad(&self, port: c_uint) -> Buttons {
        let held = |id| self.input(port, abi::JOYPAD, id) != 0;
        (0..).zip(BUTTONS).filter(|&(id, _)| held(id)).map(|(_, (button, _))| button).collect()
    }

    pub fn show(&self, frame: &Frame<'_>) {
        if let Some(video) = self.video {
            // SAFETY: see the module. A frame holds `height` rows of `pitch` pixels.
            unsafe {
                video(frame.pixels.as_ptr().cast(), frame.width as c_uint, frame.height as c_uint, frame.pitch * 2)
            }
        }
    }

    pub fn play(&self, mut samples: &[[i16; 2]]) {
        let Some(audio) = self.audio else { return };
        while !samples.is_empty() {
            // SAFETY: see the module.
            let taken = unsafe { audio(samples.as_flattened().as_ptr(), samples.len()) };
            samples = if taken == 0 { &[] } else { &samples[taken.min(samples.len())..] };
        }
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn path(text: *const c_char) -> Option<PathBuf> {
    // SAFETY: as the caller says. Paths in libretro are UTF-8.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned().into())
}
