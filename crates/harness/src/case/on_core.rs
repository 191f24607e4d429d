//! Runs a case on any libretro core. Each runs in a child process, so that a crash or hang costs only that case.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use supercycle_formats::limits;
use wait_timeout::ChildExt;

use super::condition::{Condition, Recording, View};
use super::{Case, Outcome, PowerOnRam};
use crate::files;
use crate::libretro::Core;
use crate::script::Script;

/// The hidden subcommand that a child is started with.
pub const CHILD_COMMAND: &str = "case-on-core";

/// A libretro core and its options.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Peer {
    /// The library.
    pub path: PathBuf,
    /// Keys and values.
    pub options: Vec<(String, String)>,
}

#[derive(Deserialize, Serialize)]
struct Order {
    peer: Peer,
    case: Case,
    folder: PathBuf,
}

/// Why a case cannot run on a libretro core, if it cannot.
pub fn obstacle(case: &Case, folder: &Path) -> Result<Option<&'static str>> {
    let watches = case.port
        || case.strict
        || case.script.is_some()
        || !case.checks(folder)?.all().all(Condition::works_on_any_core);
    let sets_up = case.movie.is_some()
        || case.load_state.is_some()
        || case.region.is_some()
        || case.seeds.is_some()
        || case.seed.is_some();
    Ok((watches || sets_up).then_some("it needs more than a libretro core offers"))
}

/// Runs a case in a child process. A core that crashes, hangs or refuses the ROM is an error.
pub fn run(peer: &Peer, case: &Case, folder: &Path) -> Result<Outcome> {
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("case.json");
    files::write(
        &file,
        &serde_json::to_vec(&Order { peer: peer.clone(), case: case.clone(), folder: folder.into() })?,
    )?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(CHILD_COMMAND).arg(&file).env("TMPDIR", scratch.path());
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // Far slower than any emulator on a loaded machine: this only ends a hang.
    let patience = Duration::from_secs(60 + u64::from(case.frames.unwrap_or(0)));
    let Some(status) = child.wait_timeout(patience)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("the core did not finish in {} s", patience.as_secs());
    };
    let answer = serde_json::from_slice::<Result<Outcome, String>>(&files::read(&file, limits::STATE)?);
    answer.ok().with_context(|| format!("the core crashed ({status})"))?.map_err(anyhow::Error::msg)
}

/// The child's side: reads its order from `file`, and leaves the answer there.
pub fn serve(file: &Path) -> Result<()> {
    let order: Order = serde_json::from_slice(&files::read(file, limits::STATE)?)?;
    let answer = run_here(order).map_err(|error| format!("{error:#}"));
    files::write(file, &serde_json::to_vec(&answer)?)
}

fn run_here(Order { peer, case, folder }: Order) -> Result<Outcome> {
    let (checks, frames) = (case.checks(&folder)?, u64::from(case.frames.context("it has no limit in frames")?));
    let script: Script = case.input.as_deref().unwrap_or_default().parse()?;
    // Supercycle's own core takes the case's settings as options. Others ignore them.
    let fill = match case.power_on_ram {
        Some(PowerOnRam::Zeros) => "zeros",
        Some(PowerOnRam::Ones) => "ones",
        _ => "pattern",
    };
    let ours = [("supercycle_power_on_ram", fill), ("supercycle_lockstep", if case.lockstep { "on" } else { "off" })];
    let options: Vec<_> =
        ours.map(|(key, value)| (key.into(), value.into())).into_iter().chain(peer.options.clone()).collect();
    let mut core = Core::open(&peer.path, &options, &files::image(&case.rom)?)?;
    let mut recording = Recording::new(checks.all());
    for left in (0..frames).rev() {
        let picture = recording.needs_picture(if checks.until.is_some() { 0 } else { left });
        core.keep(picture, recording.needs_sound());
        core.run_frame(script.at(frames - 1 - left));
        core.with_output(|frame, samples| recording.add(frame.filter(|_| picture), samples));
        let view = View {
            memory: &|address| core.work_ram_at(address),
            console: None,
            recording: &recording,
            text: "",
            exit_code: None,
        };
        let reached = checks.until.as_ref().is_some_and(|until| until.mismatch(&view).is_none());
        if reached || left == 0 {
            let unread: Vec<_> = core
                .unread_options()
                .into_iter()
                .filter(|key| peer.options.iter().any(|(given, _)| given == key))
                .collect();
            ensure!(unread.is_empty(), "the core never read the option {}", unread.join(", "));
            return checks.judge(&view, reached, false);
        }
    }
    bail!("it has no limit in frames")
}
