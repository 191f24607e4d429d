//! The Supercycle desktop player.
//!
//! The main thread owns the window and builds the menus ([`player`], [`ui`]). Emulation ([`emulator`]), drawing
//! ([`video`]), the sound device ([`sound`]), gamepads ([`input`]) and file writes ([`disk`]) each have a thread, so
//! that none waits for another.

mod battery;
mod disk;
mod emulator;
mod folders;
mod game;
mod input;
mod library;
mod notices;
mod pacer;
mod player;
mod remote;
mod rewind;
mod session;
mod settings;
mod sound;
#[cfg(test)]
mod testing;
mod ui;
mod video;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::folders::Folders;
use crate::game::{Location, Patch};

/// Plays SNES games.
#[derive(Parser)]
#[command(name = "supercycle", version)]
struct Arguments {
    /// A ROM, a zip, 7z or gzip archive, or a folder of games. Without one, the built-in game runs
    rom: Option<PathBuf>,
    /// Apply this IPS, BPS or UPS patch, in place of one that lies beside the ROM
    #[arg(long, value_name = "FILE", requires = "rom")]
    patch: Option<PathBuf>,
    /// Ignore a patch that lies beside the ROM
    #[arg(long, conflicts_with = "patch")]
    no_patch: bool,
    /// Play this movie, or this BizHawk .bk2
    #[arg(long, value_name = "FILE")]
    movie: Option<PathBuf>,
    /// Run this Lua script
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Let that script use files and start programs
    #[arg(long, requires = "script")]
    trust_script: bool,
    /// Open the debugger, and stop where the game starts or resumes
    #[arg(long)]
    debug: bool,
    /// Start in fullscreen
    #[arg(long)]
    fullscreen: bool,
    /// Keep settings, states and everything else beside the program. A settings.toml there does the same
    #[arg(long)]
    portable: bool,
    /// Keep settings, states and everything else in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "portable")]
    home: Option<PathBuf>,
    /// Try this .slangp shader preset without a window, and say what is wrong with it
    #[arg(long, value_name = "FILE", exclusive = true)]
    check_preset: Option<PathBuf>,
    /// Print this shell's completions
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    #[command(flatten)]
    network: player::NetworkArguments,
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    if let Some(preset) = &arguments.check_preset {
        return video::check_preset(preset);
    }
    if let Some(shell) = arguments.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "supercycle", &mut std::io::stdout());
        return Ok(());
    }
    let folders = match arguments.home {
        Some(home) => Folders::all_in(&std::path::absolute(home)?),
        None => Folders::find(arguments.portable)?,
    };
    let patch = match arguments.patch {
        Some(path) => Patch::File(std::path::absolute(path)?),
        None if arguments.no_patch => Patch::None,
        None => Patch::Beside,
    };
    let game = match arguments.rom {
        Some(path) => Location { patch, ..Location::of(std::path::absolute(path)?) },
        None => Location::built_in(),
    };
    window::run(folders, |player| {
        player.fullscreen |= arguments.fullscreen;
        player.first_script = arguments.script.map(|path| (path, arguments.trust_script));
        player.debugs_first = arguments.debug;
        player.begin(game, arguments.movie);
        player.use_network_arguments(arguments.network);
    })
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("supercycle: {error:#}");
            ExitCode::FAILURE
        }
    }
}
