//! A case's Lua script.

use std::path::Path;

use anyhow::Result;
use supercycle::Console;
use supercycle_formats::symbols::Symbols;
use supercycle_script::{Access, Options, PATIENCE, SOURCE_LIMIT, Script, Traps};

use super::Case;
use super::watcher::Watcher;
use crate::files;

/// Loads the case's script, if it has one, and runs it up to its first wait.
pub fn start(case: &Case, symbols: &Symbols, console: &mut Console) -> Result<Option<Script>> {
    let start = |path: &Path| {
        let options = Options { trusted: case.trust_script, symbols: symbols.clone() };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut script = Script::load(&name, &files::read(path, SOURCE_LIMIT)?, options)?;
        let shown = format!("{path:?}");
        script.when_stuck(PATIENCE, move || {
            eprintln!("error: {shown} has been stuck in one call for {} seconds", PATIENCE.as_secs());
            std::process::exit(2);
        });
        script.allow(if case.movie.is_some() { Access::Watch } else { Access::Change });
        script.start(console);
        Ok(script)
    };
    case.script.as_deref().map(start).transpose()
}

/// Runs the console for the script, under the watcher too if the case is `watched`.
pub fn run<const SOUND: bool>(console: &mut Console, traps: &mut Traps, watcher: &mut Watcher<SOUND>, watched: bool) {
    if !watched {
        return traps.run_frame(console);
    }
    std::mem::swap(traps, &mut watcher.traps);
    console.run_frame_observed(watcher);
    std::mem::swap(traps, &mut watcher.traps);
}

/// Why a script fails its case, if it does.
pub fn fault(script: &Script) -> Option<String> {
    let exit = script.exit_code().filter(|&code| code != 0).map(|code| format!("the script exited with code {code}"));
    script.error().map(ToString::to_string).or(exit)
}
