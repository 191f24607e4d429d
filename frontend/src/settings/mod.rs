//! What the user can set. docs/playing.md lists every key.

mod file;
mod graphics;
mod network;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use supercycle::{Device, Mapping, Region};

pub use file::SettingsFile;
pub use graphics::{Graphics, Tuned};
pub(crate) use values::choice;
pub use values::{Choice, Within};

use crate::input::Bindings;

choice!(Aspect { Pixels8To7 = "8:7" "8:7 pixels", Square = "square" "Square pixels", Screen4To3 = "4:3" "4:3 screen" });
choice!(Overscan { Auto = "auto" "As the region's TV", Crop = "crop" "224 lines", Show = "show" "239 lines" });
choice!(Shader { Sharp = "sharp" "Sharp", Scanlines = "scanlines" "Scanlines", Crt = "crt" "CRT" });
choice!(RegionChoice { Auto = "auto" "Detect", Ntsc = "ntsc" "NTSC", Pal = "pal" "PAL" });
choice!(IpsHeader { Auto = "auto" "Detect", With = "with" "With header", Without = "without" "Without header" });
choice!(Board {
    Auto = "auto" "Detect",
    LoRom = "lorom" "LoROM",
    HiRom = "hirom" "HiROM",
    ExLoRom = "exlorom" "ExLoROM",
    ExHiRom = "exhirom" "ExHiROM",
});

choice!(Plugged {
    Pads = "pads" "Two pads",
    Multitap = "multitap" "Pad and multitap",
    TwoMultitaps = "two_multitaps" "Two multitaps",
    Mouse = "mouse" "Mouse and pad",
    SecondMouse = "second_mouse" "Pad and mouse",
    TwoMice = "two_mice" "Two mice",
    SuperScope = "super_scope" "Pad and Super Scope",
    Justifier = "justifier" "Pad and Justifiers",
});

impl Plugged {
    pub fn devices(self) -> [Device; 2] {
        match self {
            Self::Pads => [Device::Pad; 2],
            Self::Multitap => [Device::Pad, Device::Multitap],
            Self::TwoMultitaps => [Device::Multitap; 2],
            Self::Mouse => [Device::Mouse, Device::Pad],
            Self::SecondMouse => [Device::Pad, Device::Mouse],
            Self::TwoMice => [Device::Mouse; 2],
            Self::SuperScope => [Device::Pad, Device::SuperScope],
            Self::Justifier => [Device::Pad, Device::Justifier],
        }
    }
}

impl Board {
    pub fn mapping(self) -> Option<Mapping> {
        match self {
            Self::Auto => None,
            Self::LoRom => Some(Mapping::LoRom),
            Self::HiRom => Some(Mapping::HiRom),
            Self::ExLoRom => Some(Mapping::ExLoRom),
            Self::ExHiRom => Some(Mapping::ExHiRom),
        }
    }
}

impl RegionChoice {
    pub fn or(self, detected: Region) -> Region {
        match self {
            Self::Auto => detected,
            Self::Ntsc => Region::Ntsc,
            Self::Pal => Region::Pal,
        }
    }
}

impl IpsHeader {
    pub fn known(self) -> Option<bool> {
        (self != Self::Auto).then_some(self == Self::With)
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub picture: Picture,
    pub graphics: Graphics,
    pub window: Window,
    pub sound: Sound,
    pub play: Play,
    pub library: Library,
    pub netplay: network::Netplay,
    pub remote: network::Remote,
    /// By device name.
    pub bindings: BTreeMap<String, Bindings>,
    /// By the short hash of the unpatched ROM.
    pub games: BTreeMap<String, Overrides>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    pub aspect: Aspect,
    pub integer_scale: bool,
    pub overscan: Overscan,
    pub shader: Shader,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    pub fullscreen: bool,
    pub sync_to_display: bool,
    pub read_out: bool,
    pub pause_in_background: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self { fullscreen: false, sync_to_display: true, read_out: false, pause_in_background: false }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sound {
    pub volume: Within<0, 100>,
    pub mute: bool,
    pub buffer_ms: Within<20, 200>,
}

impl Default for Sound {
    fn default() -> Self {
        Self { volume: Within(100), mute: false, buffer_ms: Within(40) }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Play {
    pub resume: bool,
    pub rewind_mib: Within<0, 1024>,
    pub run_ahead: Within<0, 4>,
    pub fast_forward: Within<2, 16>,
    pub slow_motion: Within<2, 4>,
    pub allow_opposites: bool,
}

impl Default for Play {
    fn default() -> Self {
        Self {
            resume: true,
            rewind_mib: Within(128),
            run_ahead: Within(0),
            fast_forward: Within(4),
            slow_motion: Within(2),
            allow_opposites: false,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    pub folders: Vec<PathBuf>,
}

/// One game's own settings.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    pub board: Board,
    pub region: RegionChoice,
    pub ips_header: IpsHeader,
    pub controllers: Plugged,
    pub lenient_echo: bool,
    pub lenient_vram: bool,
    pub aspect: Option<Aspect>,
    pub integer_scale: Option<bool>,
    pub overscan: Option<Overscan>,
    pub shader: Option<Shader>,
    pub run_ahead: Option<Within<0, 4>>,
}

impl Overrides {
    pub fn picture(&self, general: Picture) -> Picture {
        Picture {
            aspect: self.aspect.unwrap_or(general.aspect),
            integer_scale: self.integer_scale.unwrap_or(general.integer_scale),
            overscan: self.overscan.unwrap_or(general.overscan),
            shader: self.shader.unwrap_or(general.shader),
        }
    }

    pub fn play(&self, general: Play) -> Play {
        Play { run_ahead: self.run_ahead.unwrap_or(general.run_ahead), ..general }
    }
}

impl Settings {
    pub fn overrides(&self, key: &str) -> Overrides {
        self.games.get(key).copied().unwrap_or_default()
    }

    pub fn set_overrides(&mut self, key: &str, overrides: Overrides) {
        if overrides == Overrides::default() {
            self.games.remove(key);
        } else {
            self.games.insert(key.into(), overrides);
        }
    }
}
