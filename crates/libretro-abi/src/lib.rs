//! The parts of the libretro ABI that the core and the runner's host use. libretro.h documents each.
#![allow(missing_docs)]

use std::ffi::{c_char, c_uint, c_void};

pub const API_VERSION: c_uint = 1;

pub const GET_CAN_DUPE: c_uint = 3;
pub const SET_MESSAGE: c_uint = 6;
pub const GET_SYSTEM_DIRECTORY: c_uint = 9;
pub const SET_PIXEL_FORMAT: c_uint = 10;
pub const SET_INPUT_DESCRIPTORS: c_uint = 11;
pub const GET_VARIABLE: c_uint = 15;
pub const SET_VARIABLES: c_uint = 16;
pub const GET_VARIABLE_UPDATE: c_uint = 17;
pub const GET_LOG_INTERFACE: c_uint = 27;
pub const GET_SAVE_DIRECTORY: c_uint = 31;
pub const SET_CONTROLLER_INFO: c_uint = 35;
pub const GET_AUDIO_VIDEO_ENABLE: c_uint = 47 | 0x1_0000;

pub const XRGB8888: c_uint = 1;
pub const RGB565: c_uint = 2;
pub const JOYPAD: c_uint = 1;
pub const MOUSE: c_uint = 2;
pub const LIGHTGUN: c_uint = 4;
pub const SAVE_RAM: c_uint = 0;
pub const SYSTEM_RAM: c_uint = 2;
pub const LOG_WARNING: c_uint = 2;

pub type Environment = unsafe extern "C" fn(command: c_uint, data: *mut c_void) -> bool;
pub type VideoRefresh = unsafe extern "C" fn(pixels: *const c_void, width: c_uint, height: c_uint, pitch: usize);
pub type AudioSample = unsafe extern "C" fn(left: i16, right: i16);
pub type AudioBatch = unsafe extern "C" fn(samples: *const i16, frames: usize) -> usize;
pub type InputPoll = unsafe extern "C" fn();
pub type InputState = unsafe extern "C" fn(port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16;
pub type Log = unsafe extern "C" fn(level: c_uint, format: *const c_char, ...);

/// `retro_system_info`.
#[repr(C)]
pub struct SystemInfo {
    pub name: *const c_char,
    pub version: *const c_char,
    pub extensions: *const c_char,
    pub need_full_path: bool,
    pub block_extract: bool,
}

/// `retro_system_av_info`, with its two parts laid out in place.
#[repr(C)]
pub struct AvInfo {
    pub width: c_uint,
    pub height: c_uint,
    pub max_width: c_uint,
    pub max_height: c_uint,
    pub aspect: f32,
    pub frame_rate: f64,
    pub sample_rate: f64,
}

/// `retro_game_info`.
#[repr(C)]
pub struct GameInfo {
    pub path: *const c_char,
    pub data: *const c_void,
    pub size: usize,
    pub meta: *const c_char,
}

#[repr(C)]
pub struct Variable {
    pub key: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub struct ControllerDescription {
    pub name: *const c_char,
    pub id: c_uint,
}

#[repr(C)]
pub struct ControllerInfo {
    pub types: *const ControllerDescription,
    pub count: c_uint,
}

#[repr(C)]
pub struct Message {
    pub text: *const c_char,
    pub frames: c_uint,
}

#[repr(C)]
pub struct InputDescriptor {
    pub port: c_uint,
    pub device: c_uint,
    pub index: c_uint,
    pub id: c_uint,
    pub description: *const c_char,
}
