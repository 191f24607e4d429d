//! All that a key or pad button can be bound to, and the bindings that a device starts with.

use std::collections::BTreeMap;

use supercycle::{Buttons, PointerButtons};

use crate::settings::choice;

choice!(Action {
    Up = "up" "Up",
    Down = "down" "Down",
    Left = "left" "Left",
    Right = "right" "Right",
    A = "a" "A",
    B = "b" "B",
    X = "x" "X",
    Y = "y" "Y",
    L = "l" "L",
    R = "r" "R",
    Start = "start" "Start",
    Select = "select" "Select",
    TurboA = "turbo_a" "Turbo A",
    TurboB = "turbo_b" "Turbo B",
    TurboX = "turbo_x" "Turbo X",
    TurboY = "turbo_y" "Turbo Y",
    TurboL = "turbo_l" "Turbo L",
    TurboR = "turbo_r" "Turbo R",
    Primary = "primary" "Left click, or fire",
    Secondary = "secondary" "Right click, Cursor or gun Start",
    GunTurbo = "gun_turbo" "Super Scope turbo switch",
    GunPause = "gun_pause" "Super Scope Pause",
    Menu = "menu" "Pause menu",
    Pause = "pause" "Pause",
    FrameAdvance = "frame_advance" "Frame advance",
    Rewind = "rewind" "Rewind (hold)",
    FastForward = "fast_forward" "Fast-forward (hold)",
    ToggleFastForward = "toggle_fast_forward" "Fast-forward",
    SlowMotion = "slow_motion" "Slow motion",
    SaveState = "save_state" "Save state",
    LoadState = "load_state" "Load state",
    PreviousSlot = "previous_slot" "Previous slot",
    NextSlot = "next_slot" "Next slot",
    UndoSave = "undo_save" "Undo save",
    UndoLoad = "undo_load" "Undo load",
    Reset = "reset" "Reset",
    PowerCycle = "power_cycle" "Power cycle",
    Screenshot = "screenshot" "Screenshot",
    RecordSound = "record_sound" "Record sound",
    Mute = "mute" "Mute",
    Fullscreen = "fullscreen" "Fullscreen",
    ReadOut = "read_out" "Timing read-out",
    Debugger = "debugger" "Debugger",
    StepInto = "step_into" "Step into",
    StepOver = "step_over" "Step over",
    StepOut = "step_out" "Step out",
    BackInto = "back_into" "Step back into",
    BackOver = "back_over" "Step back over",
    BackOut = "back_out" "Step back out",
    Open = "open" "Open…",
    Library = "library" "Library",
    Quit = "quit" "Quit",
});

/// For each action, the chords that trigger it. A chord is one or more control names joined by `+`.
pub type Bindings = BTreeMap<Action, Vec<String>>;

pub const KEYBOARD: &str = "keyboard";
pub const SECOND_KEYBOARD: &str = "keyboard player 2";

impl Action {
    /// The console's button that this holds, and whether it does so in pulses.
    pub fn button(self) -> Option<(Buttons, bool)> {
        let button = match self {
            Self::Up => Buttons::UP,
            Self::Down => Buttons::DOWN,
            Self::Left => Buttons::LEFT,
            Self::Right => Buttons::RIGHT,
            Self::A | Self::TurboA => Buttons::A,
            Self::B | Self::TurboB => Buttons::B,
            Self::X | Self::TurboX => Buttons::X,
            Self::Y | Self::TurboY => Buttons::Y,
            Self::L | Self::TurboL => Buttons::L,
            Self::R | Self::TurboR => Buttons::R,
            Self::Start => Buttons::START,
            Self::Select => Buttons::SELECT,
            _ => return None,
        };
        Some((button, self >= Self::TurboA))
    }

    /// The button of a mouse or gun that this holds, if any.
    pub fn pointer_button(self) -> PointerButtons {
        match self {
            Self::Primary => PointerButtons::PRIMARY,
            Self::Secondary => PointerButtons::SECONDARY,
            Self::GunTurbo => PointerButtons::TURBO,
            Self::GunPause => PointerButtons::PAUSE,
            _ => PointerButtons::empty(),
        }
    }

    pub fn works_in_menus(self) -> bool {
        matches!(self, Self::Menu | Self::Fullscreen | Self::Open | Self::Library | Self::Quit)
    }

    /// The keyboard's chords and a gamepad's, separated by spaces.
    fn defaults(self) -> (&'static str, &'static str) {
        match self {
            Self::Up => ("Up", "DPadUp LeftStickUp"),
            Self::Down => ("Down", "DPadDown LeftStickDown"),
            Self::Left => ("Left", "DPadLeft LeftStickLeft"),
            Self::Right => ("Right", "DPadRight LeftStickRight"),
            Self::A => ("X", "East"),
            Self::B => ("Z", "South"),
            Self::X => ("S", "North"),
            Self::Y => ("A", "West"),
            Self::L => ("Q", "LeftTrigger"),
            Self::R => ("W", "RightTrigger"),
            Self::Start => ("Enter", "Start"),
            Self::Select => ("RightShift", "Select"),
            Self::Primary => ("MouseLeft", "RightThumb"),
            Self::Secondary => ("MouseRight", "LeftThumb"),
            Self::GunTurbo => ("T", ""),
            Self::GunPause => ("MouseMiddle Space", ""),
            Self::Menu => ("Escape", "Mode Select+North"),
            Self::Pause => ("P", ""),
            Self::FrameAdvance => ("N", ""),
            Self::Rewind => ("Backspace", "LeftTrigger2"),
            Self::FastForward => ("Tab", "RightTrigger2"),
            Self::ToggleFastForward => ("Shift+Tab", ""),
            Self::SlowMotion => ("Backquote", ""),
            Self::SaveState => ("F5", ""),
            Self::LoadState => ("F8", ""),
            Self::PreviousSlot => ("F6", ""),
            Self::NextSlot => ("F7", ""),
            Self::UndoSave => ("Shift+F5", ""),
            Self::UndoLoad => ("Shift+F8", ""),
            Self::Reset => ("Ctrl+R", ""),
            Self::Screenshot => ("F12", ""),
            Self::RecordSound => ("Shift+F12", ""),
            Self::Mute => ("F9", ""),
            Self::Fullscreen => ("F11 Alt+Enter", ""),
            Self::ReadOut => ("F3", ""),
            Self::Debugger => ("Ctrl+D", ""),
            Self::StepInto => ("F1", ""),
            Self::StepOver => ("F2", ""),
            Self::StepOut => ("F4", ""),
            Self::BackInto => ("Shift+F1", ""),
            Self::BackOver => ("Shift+F2", ""),
            Self::BackOut => ("Shift+F4", ""),
            Self::Open => ("Ctrl+O", ""),
            Self::Library => ("Ctrl+L", ""),
            Self::Quit => ("Ctrl+Q", ""),
            _ => ("", ""),
        }
    }

    /// The chords for this action on `device`: the user's, or else the defaults.
    pub fn chords(self, device: &str, all: &BTreeMap<String, Bindings>) -> Vec<String> {
        if let Some(chords) = all.get(device).and_then(|bindings| bindings.get(&self)) {
            return chords.clone();
        }
        let defaults = match device {
            KEYBOARD => self.defaults().0,
            SECOND_KEYBOARD => "",
            _ => self.defaults().1,
        };
        defaults.split_whitespace().map(String::from).collect()
    }
}
