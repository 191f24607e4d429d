//! Input scripts, such as `start@120,right@200+90,2:a@0,reset@600,play@700`.

use std::str::FromStr;

use supercycle::{Buttons, Console};

/// In the order in which a pad sends them, which is also libretro's.
const BUTTONS: [&str; 12] = ["b", "y", "select", "start", "up", "down", "left", "right", "a", "x", "l", "r"];

/// The frames for which a button is held unless the script says otherwise.
const TAP: u64 = 6;

/// Why text is no script.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScriptError {
    /// An event is not of the right form.
    #[error("{0:?} is not of the form NAME@FRAME or NAME@FRAME+LENGTH")]
    Form(String),
    /// An event names nothing known.
    #[error("{0:?} is not reset, play or a button ({names})", names = BUTTONS.join(" "))]
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Hold(Buttons),
    Reset,
    /// From then on, a new pseudo-random set of buttons every 8 frames.
    Play,
}

#[derive(Clone, Copy, Debug)]
struct Event {
    port: usize,
    action: Action,
    start: u64,
    length: u64,
}

/// What is pressed in each frame. Frames count from 0.
#[derive(Clone, Debug, Default)]
pub struct Script(Vec<Event>);

/// What a script does before one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// The buttons held on each pad.
    pub pads: [Buttons; 2],
    /// Whether the reset button is pressed.
    pub reset: bool,
}

impl Input {
    /// Gives this input to a console, for its next frame.
    pub fn apply(self, console: &mut Console) {
        for (port, buttons) in self.pads.into_iter().enumerate() {
            console.set_pad(port, buttons);
        }
        if self.reset {
            console.reset();
        }
    }
}

fn parse_event(word: &str) -> Result<Event, ScriptError> {
    let malformed = || ScriptError::Form(word.into());
    let (port, rest) = word.strip_prefix("2:").map_or((0, word), |rest| (1, rest));
    let (name, when) = rest.split_once('@').ok_or_else(malformed)?;
    let number = |text: &str| text.parse().map_err(|_| malformed());
    let (start, length) = match when.split_once('+') {
        Some((start, length)) => (number(start)?, number(length)?),
        None => (number(when)?, TAP),
    };
    let action = match (name, BUTTONS.iter().position(|button| *button == name)) {
        (_, Some(index)) => Action::Hold(Buttons::from_bits_truncate(0x8000 >> index)),
        ("reset", _) => Action::Reset,
        ("play", _) => Action::Play,
        _ => return Err(ScriptError::Name(name.into())),
    };
    Ok(Event { port, action, start, length })
}

impl FromStr for Script {
    type Err = ScriptError;

    fn from_str(text: &str) -> Result<Self, ScriptError> {
        text.split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty())
            .map(parse_event)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// Never Select, Start or two opposite directions. Recorded results depend on these exact numbers.
fn random_buttons(frame: u64) -> Buttons {
    let noise = ((frame / 8) as u32).wrapping_mul(2_654_435_761);
    let noise = (noise ^ noise >> 15).wrapping_mul(2_246_822_519);
    let mut buttons = Buttons::from_bits_truncate(((noise >> 20 & 0x3F3) as u16).reverse_bits());
    for (winner, loser) in [(Buttons::UP, Buttons::DOWN), (Buttons::RIGHT, Buttons::LEFT)] {
        if buttons.contains(winner) {
            buttons.remove(loser);
        }
    }
    buttons
}

impl Script {
    /// The input for a frame.
    pub fn at(&self, frame: u64) -> Input {
        let mut input = Input::default();
        for event in self.0.iter().filter(|event| event.start <= frame) {
            match event.action {
                Action::Hold(buttons) if frame - event.start < event.length => input.pads[event.port] |= buttons,
                Action::Hold(_) => {}
                Action::Reset => input.reset |= frame == event.start,
                Action::Play => input.pads[event.port] |= random_buttons(frame),
            }
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buttons_are_held_for_six_frames_or_as_told() {
        let script: Script = "start@2, 2:r@7+2,reset@8".parse().unwrap();
        let none = Buttons::empty();
        let pads = [1, 2, 7, 8, 9].map(|frame| script.at(frame).pads);
        assert_eq!(
            pads,
            [[none; 2], [Buttons::START, none], [Buttons::START, Buttons::R], [none, Buttons::R], [none; 2]]
        );
        assert_eq!([7, 8, 9].map(|frame| script.at(frame).reset), [false, true, false]);
    }

    #[test]
    fn play_never_pauses_or_presses_opposites() {
        let script: Script = "play@0".parse().unwrap();
        let sets: Vec<_> = (0..4000).map(|frame| script.at(frame).pads[0]).collect();
        let all = sets.iter().fold(Buttons::empty(), |all, set| all | *set);
        assert_eq!(!all, Buttons::START | Buttons::SELECT | Buttons::L | Buttons::R);
        let opposites = [Buttons::UP | Buttons::DOWN, Buttons::LEFT | Buttons::RIGHT];
        assert!(sets.iter().all(|set| opposites.iter().all(|pair| !set.contains(*pair))));
    }

    #[test]
    fn a_bad_event_is_named() {
        assert_eq!("a@1,jump@2".parse::<Script>().unwrap_err(), ScriptError::Name("jump".into()));
        assert_eq!("a@-1".parse::<Script>().unwrap_err(), ScriptError::Form("a@-1".into()));
    }
}
