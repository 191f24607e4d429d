//! `dap`: the Debug Adapter Protocol on standard input and output.

use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use supercycle::{Config, Console};
use supercycle_debugger::SYMBOL_EXTENSIONS;
use supercycle_debugger::dap::{self, Host, Launch, Target};
use supercycle_formats::{Picture, limits};

use super::Verdict;
use crate::files;

struct Disk;

fn load(launch: &Launch) -> Result<Target> {
    ensure!(launch.state.is_none() || launch.movie.is_none(), "a movie has its own start: give a state or a movie");
    let rom = files::rom(&launch.program)?;
    let (mut console, movie) = match &launch.movie {
        Some(path) => files::movie(path, &rom).map(|(movie, setup, console)| (console, Some((setup, movie.inputs))))?,
        None => (Console::new(rom, Config::default()), None),
    };
    launch.state.iter().try_for_each(|path| files::load_state(path, &mut console))?;
    let mut beside = SYMBOL_EXTENSIONS.iter().map(|extension| launch.program.with_extension(extension));
    let symbols = match launch.symbols.clone().or_else(|| beside.find(|path| path.is_file())) {
        Some(path) => Some((std::path::absolute(&path)?, files::read(&path, limits::SYMBOLS)?)),
        None => None,
    };
    Ok(Target { console, symbols, movie })
}

impl Host for Disk {
    fn load(&mut self, launch: &Launch) -> Result<Target, String> {
        load(launch).map_err(|error| format!("{error:#}"))
    }

    fn identify(&self, path: &Path) -> Option<(PathBuf, u64)> {
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        Some((path.canonicalize().ok()?, size))
    }

    fn save_picture(&mut self, path: &Path, picture: &Picture) -> Result<(), String> {
        let save = || {
            // A slip of the keyboard must not replace a source file.
            ensure!(
                path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")),
                "the name must end in .png"
            );
            files::write(path, &picture.to_png()?)
        };
        save().map_err(|error| format!("{error:#}"))
    }
}

pub fn run(out: &mut impl Write) -> Result<Verdict> {
    dap::serve(BufReader::new(std::io::stdin()), out, &mut Disk)?;
    Ok(Verdict::Passed)
}
