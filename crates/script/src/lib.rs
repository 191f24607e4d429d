//! Lua 5.4 scripts that watch and drive a console. docs/scripting.md describes what a script can call.
//!
//! ```
//! use supercycle::{Config, Console, Rom};
//! use supercycle_formats::movie::Input;
//! use supercycle_script::{Options, Script};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let path = "../../tests/cartridges/game.sfc";
//! let mut console = Console::new(Rom::parse(&std::fs::read(path)?)?, Config::default());
//! let mut script = Script::load("hello.lua", b"snes.wait(3) print(snes.frame())", Options::default())?;
//! script.start(&mut console);
//! while script.is_waiting() {
//!     let mut input = Input::default();
//!     script.steer(&mut input);
//!     input.press(&mut console);
//!     script.run_frame(&mut console, &mut Vec::new(), |console, traps| traps.run_frame(console));
//! }
//! assert_eq!(script.take_output(), "3\n");
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod budget;
mod callbacks;
mod canvas;
mod machine;
mod patterns;
mod sandbox;
mod traps;

use std::time::Duration;

use mlua::{Function, Lua, LuaString, Thread};
use supercycle::{Buttons, Console, Controllers};
use supercycle_formats::movie::Input;
use supercycle_formats::symbols::Symbols;

pub use canvas::Overlay;
pub use traps::Traps;

use budget::Budget;
use callbacks::Callbacks;

/// The most bytes in a script's file.
pub const SOURCE_LIMIT: usize = 16 << 20;
/// A patience for [`Script::when_stuck`] that is well past the limit at which any other script is stopped.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// The most that a script can print between two calls to [`Script::take_output`].
const OUTPUT_LIMIT: usize = 1 << 20;

/// What a script is given.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Adds `io`, `os`, `require` and `dofile`, and so all that the user can do.
    pub trusted: bool,
    /// Names that it can use as addresses.
    pub symbols: Symbols,
}

/// Why a script was refused or stopped, with its file and line.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ScriptError(String);

impl ScriptError {
    /// The cause and its place in the script, without the whole stack of calls.
    pub fn summary(&self) -> String {
        let (cause, calls) = self.0.split_once("\nstack traceback:").unwrap_or((&self.0, ""));
        let place = calls.lines().map(str::trim).find(|call| !call.is_empty() && !call.starts_with('['));
        match place.and_then(|call| call.split(": ").next()).filter(|place| !cause.contains(place)) {
            Some(place) => format!("{place}: {}", cause.trim_start_matches("runtime error: ")),
            None => cause.into(),
        }
    }
}

impl From<mlua::Error> for ScriptError {
    fn from(error: mlua::Error) -> Self {
        let mut message = match error {
            mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => message,
            mlua::Error::MemoryError(_) => format!("the script needs more than {} MiB", sandbox::MEMORY >> 20),
            other => other.to_string(),
        };
        message.truncate(message.floor_char_boundary(4096));
        Self(message)
    }
}

/// What a script has done to the console, other than through its input.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Changes {
    /// It wrote to memory.
    pub wrote: bool,
    /// It loaded a state.
    pub loaded: bool,
}

/// What a script may do to the game.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Access {
    /// Anything.
    #[default]
    Change,
    /// Press buttons, as a movie is being recorded. Writing memory or loading a state is an error.
    Press,
    /// The same, but its buttons are ignored, as a movie is playing.
    Watch,
}

/// What the functions that a script calls work on.
#[derive(Default)]
struct Context {
    symbols: Symbols,
    callbacks: Callbacks,
    overlay: Overlay,
    output: String,
    /// The buttons that the script has chosen for each pad's next frame.
    pressed: [Option<Buttons>; Controllers::PADS],
    reset: bool,
    /// The pads in the last frame.
    held: [Buttons; Controllers::PADS],
    access: Access,
    changes: Changes,
    within_frame: bool,
    exit_code: Option<u8>,
}

fn context(lua: &Lua) -> mlua::AppDataRefMut<'_, Context> {
    lua.app_data_mut().expect("a script has its context")
}

/// A loaded script. After an error or `snes.exit` it does nothing more, and frames run without it.
pub struct Script {
    lua: Lua,
    budget: Budget,
    /// The script's top level, until it has reached its end.
    main: Option<Thread>,
    error: Option<ScriptError>,
    traps: Traps,
}

impl Script {
    /// Compiles a script, and runs none of it. `name` is for messages.
    pub fn load(name: &str, source: &[u8], options: Options) -> Result<Self, ScriptError> {
        if source.len() > SOURCE_LIMIT {
            return Err(ScriptError(format!("{name} is larger than the limit of {} MiB", SOURCE_LIMIT >> 20)));
        }
        let budget = Budget::default();
        let lua = sandbox::new(options.trusted, &budget)?;
        lua.set_app_data(Context { symbols: options.symbols, ..Context::default() });
        machine::install(&lua, &budget)?;
        callbacks::install(&lua, &budget)?;
        canvas::install(&lua, &budget)?;
        let text = supercycle_formats::text(source);
        let load: Function = lua.globals().get("load")?;
        let (chunk, problem): (_, Option<LuaString>) = budget.spend(|| load.call((&*text, format!("@{name}"))))?;
        let problem = problem.map(|text| text.to_string_lossy()).unwrap_or_default();
        let Some(chunk) = chunk else { return Err(mlua::Error::runtime(problem).into()) };
        let main = lua.create_thread(chunk)?;
        Ok(Self { lua, budget, main: Some(main), error: None, traps: Traps::default() })
    }

    /// Runs the top level up to its first `snes.wait`.
    pub fn start(&mut self, console: &mut Console) {
        self.budget.refill();
        self.enter(console, Self::resume_main);
    }

    /// Calls `give_up`, on another thread, if the script has run for `patience` in one frame.
    ///
    /// The script's own limits cannot interrupt a single call into Lua's library, and one with a million huge arguments
    /// can take hours. Only ending the program ends it.
    pub fn when_stuck(&self, patience: Duration, give_up: impl FnOnce() + Send + 'static) {
        self.budget.watch(patience, give_up);
    }

    /// Sets what the script may do from now on.
    pub fn allow(&mut self, access: Access) {
        context(&self.lua).access = access;
    }

    /// Puts what the script has pressed into the next frame's input.
    pub fn steer(&mut self, input: &mut Input) {
        let context = &mut *context(&self.lua);
        let (pressed, reset) = (std::mem::take(&mut context.pressed), std::mem::take(&mut context.reset));
        if context.access != Access::Watch {
            input.controllers.pads.iter_mut().zip(pressed).for_each(|(pad, pressed)| *pad = pressed.unwrap_or(*pad));
            input.reset |= reset;
        }
        context.held = input.controllers.pads;
    }

    /// Runs a frame with its callbacks, and leaves its samples in `sound`.
    ///
    /// `run` must run the console, under the traps unless they [are empty](Traps::is_empty). It is called again after
    /// each address callback. If something else pauses the console, this returns with the frame unfinished.
    pub fn run_frame(
        &mut self,
        console: &mut Console,
        sound: &mut Vec<[i16; 2]>,
        mut run: impl FnMut(&mut Console, &mut Traps),
    ) {
        sound.clear();
        self.budget.refill();
        context(&self.lua).overlay.clear();
        let frame = console.frame_count();
        loop {
            context(&self.lua).callbacks.arm(&mut self.traps);
            run(console, &mut self.traps);
            // The callbacks may change the marks, which would copy them while they are shared.
            self.traps.marks = None;
            sound.extend_from_slice(console.samples());
            let was_trapped = !self.traps.hits.is_empty();
            if was_trapped {
                context(&self.lua).within_frame = true;
                self.enter(console, |script| callbacks::deliver(&script.lua, &script.budget, &script.traps.hits));
                context(&self.lua).within_frame = false;
                self.traps.hits.clear();
            }
            if console.frame_count() != frame {
                break;
            } else if !was_trapped {
                return;
            }
        }
        self.enter(console, |script| callbacks::end_frame(&script.lua).and_then(|()| script.resume_main()));
    }

    fn resume_main(&self) -> mlua::Result<()> {
        self.main.iter().try_for_each(|main| main.resume(()))
    }

    /// Lets `work` call into the script.
    fn enter(&mut self, console: &mut Console, work: impl FnOnce(&Self) -> mlua::Result<()>) {
        if self.has_stopped() {
            return;
        }
        context(&self.lua).callbacks.forget_mirrors();
        let result = self.budget.spend(|| machine::lend(&self.lua, console, || work(self)));
        self.main.take_if(|main| !main.is_resumable());
        if self.exit_code().is_none() {
            self.error = result.and(self.budget.charge(0)).err().map(Into::into);
        }
        if self.has_stopped() {
            self.main = None;
            context(&self.lua).callbacks.clear();
        }
    }

    /// The error or failed assertion that stopped it.
    pub fn error(&self) -> Option<&ScriptError> {
        self.error.as_ref()
    }

    /// What it gave to `snes.exit`.
    pub fn exit_code(&self) -> Option<u8> {
        context(&self.lua).exit_code
    }

    /// Whether it has failed or called `snes.exit`.
    pub fn has_stopped(&self) -> bool {
        self.error.is_some() || self.exit_code().is_some()
    }

    /// Whether its top level has yet to reach its end.
    pub fn is_waiting(&self) -> bool {
        self.main.is_some()
    }

    /// Whether any of it can still run.
    pub fn is_active(&self) -> bool {
        self.is_waiting() || !context(&self.lua).callbacks.is_empty()
    }

    /// What it has printed since the last call, up to 1 MiB.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut context(&self.lua).output)
    }

    /// What it has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut context(&self.lua).changes)
    }

    /// What it has drawn since the last frame began.
    pub fn overlay(&self) -> impl std::ops::Deref<Target = Overlay> {
        struct Borrowed<'a>(mlua::AppDataRefMut<'a, Context>);
        impl std::ops::Deref for Borrowed<'_> {
            type Target = Overlay;

            fn deref(&self) -> &Overlay {
                &self.0.overlay
            }
        }
        Borrowed(context(&self.lua))
    }
}
