//! Runs a case on Supercycle.

use std::path::Path;

use anyhow::{Result, ensure};
use supercycle::wdc65816::Run;
use supercycle::{Console, Frame, Output, Rom};
use supercycle_formats::movie::{Input, Movie, Setup};
use supercycle_script::Overlay;

use super::condition::{Recording, View};
use super::strict::{Strict, named};
use super::watcher::Watcher;
use super::{Case, Checks, Ending, Outcome, scripted};
use crate::files;
use crate::script::{self, Script};

/// Takes each frame of a run, besides the checks.
pub trait Sink {
    /// What it needs of a frame that has at least `left` more after it.
    fn wants(&self, _left: u64) -> Output {
        Output::NONE
    }

    /// A run starts, perhaps again with another seed.
    fn start(&mut self) -> Result<()> {
        Ok(())
    }

    /// A frame has been run.
    fn frame(&mut self, _picture: Frame<'_>, _sound: &[[i16; 2]]) -> Result<()> {
        Ok(())
    }

    /// A run has ended, and its script drew this over the last frame.
    fn drawn(&mut self, _overlay: &Overlay) {}
}

impl Sink for () {}

/// A case, ready to run.
pub struct Trial<'a> {
    case: &'a Case,
    rom: Rom,
    checks: Checks,
    script: Script,
    /// Golden files are rewritten, not compared.
    bless: bool,
}

impl<'a> Trial<'a> {
    /// `folder` is where the conditions' files are.
    pub fn new(case: &'a Case, rom: Rom, folder: &Path, bless: bool) -> Result<Self> {
        ensure!(case.frames.is_some_and(|frames| frames > 0) || case.movie.is_some(), "it has no limit in frames");
        let script = case.input.as_deref().unwrap_or_default().parse()?;
        Ok(Self { case, rom, checks: case.checks(folder)?, script, bless })
    }

    /// The labels that it was given.
    pub fn symbols(&self) -> &supercycle_formats::symbols::Symbols {
        &self.checks.symbols
    }

    /// The golden files that it compares with.
    pub fn goldens(&self) -> impl Iterator<Item = &Path> {
        self.checks.all().filter_map(|condition| condition.golden())
    }

    /// Runs every seed up to the first that fails, and returns the last console too.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<(Outcome, Console)> {
        let (mut seed, mut left) = (self.case.seed.unwrap_or(0), self.case.seeds.unwrap_or(1));
        loop {
            sink.start()?;
            let (mut outcome, console) =
                if self.case.strict { self.once::<true>(seed, sink)? } else { self.once::<false>(seed, sink)? };
            if outcome.ending != Ending::Passed && self.case.seeds.is_some() {
                outcome.report.insert_str(0, &format!("with --seed {seed}:\n"));
            }
            if outcome.ending != Ending::Passed || left <= 1 || self.bless {
                return Ok((outcome, console));
            }
            (seed, left) = (seed.wrapping_add(1), left - 1);
        }
    }

    fn power_on(&self, seed: u64) -> Result<(Option<(Movie, Setup)>, Console)> {
        if let Some(path) = &self.case.movie {
            return files::movie(path, &self.rom).map(|(movie, setup, console)| (Some((movie, setup)), console));
        }
        let mut console = Console::new(self.rom.clone(), self.case.config(seed));
        self.case.load_state.iter().try_for_each(|path| files::load_state(path, &mut console))?;
        Ok((None, console))
    }

    fn once<const STRICT: bool>(&self, seed: u64, sink: &mut dyn Sink) -> Result<(Outcome, Console)> {
        let (case, checks) = (self.case, &self.checks);
        let (replay, mut console) = self.power_on(seed)?;
        let frames = case.frames.map_or(replay.as_ref().map_or(0, |(movie, _)| movie.inputs.len() as u64), u64::from);
        let target = checks.until.as_ref().and_then(|until| until.program_counter());
        let mirrors = |target: u32| {
            (0..2048).map(move |page| page << 13 | target & 0x1FFF).filter({
                let console = &console;
                move |&other| console.same_byte(other, target)
            })
        };
        let mut watcher = Watcher::<STRICT> {
            port: case.port,
            breakpoints: target.into_iter().flat_map(mirrors).collect(),
            strict: STRICT.then(|| Strict::new(console.frame_count() == 0)),
            ..Watcher::default()
        };
        let watched = STRICT || case.port || target.is_some();
        let mut recording = Recording::new(checks.all());
        // An unwatched run that fails goes over its last busy frame again, for the last instructions.
        let mut before_last = (!watched && case.has_check() && case.script.is_none()).then(|| console.snapshot());
        let (mut frame, mut reached, mut desync) = (0, false, None);
        let (mut lua, mut sound) = (scripted::start(case, &checks.symbols, &mut console)?, Vec::new());
        while frame < frames
            && !reached
            && watcher.exit_code.is_none()
            && lua.as_ref().is_none_or(|lua| !lua.has_stopped())
        {
            let pressed = self.script.at(frame);
            let mut input = match &replay {
                Some((movie, _)) => movie.inputs.get(frame as usize).copied().unwrap_or_default(),
                None => Input { controllers: pressed.pads.into(), reset: pressed.reset, power: false },
            };
            lua.iter_mut().for_each(|lua| lua.steer(&mut input));
            match &replay {
                Some((_, setup)) => setup.apply(input, &mut console),
                None => script::Input { pads: [0, 1].map(|pad| input.controllers.pads[pad]), reset: input.reset }
                    .apply(&mut console),
            }
            let left = if checks.until.is_some() || case.port || lua.is_some() { 0 } else { frames - frame - 1 };
            let (wanted, picture) = (sink.wants(left), recording.needs_picture(left));
            // A movie's power cycle makes a new console, so these are set for each frame.
            console.set_lockstep(case.lockstep);
            console.set_output(Output {
                picture: picture || wanted.picture || lua.is_some(),
                sound: recording.needs_sound() || wanted.sound,
            });
            before_last
                .iter_mut()
                .filter(|_| console.cpu().run != Run::Stopped)
                .for_each(|snapshot| console.snapshot_into(snapshot));
            watcher.strict.iter_mut().for_each(|strict| strict.frame = frame);
            let count = console.frame_count();
            match &mut lua {
                Some(lua) => {
                    lua.run_frame(&mut console, &mut sound, |console, traps| {
                        scripted::run(console, traps, &mut watcher, watched)
                    });
                    watcher.print(&lua.take_output());
                }
                None if watched => console.run_frame_observed(&mut watcher),
                None => console.run_frame(),
            }
            let samples = if lua.is_some() { &sound } else { console.samples() };
            if console.frame_count() != count {
                desync = desync.or_else(|| replay.as_ref()?.0.check(frame as usize, &console).err());
            }
            recording.add(picture.then(|| console.frame()), samples);
            sink.frame(console.frame(), samples)?;
            frame += 1;
            reached = checks
                .until
                .as_ref()
                .is_some_and(|until| look(&console, &recording, &watcher, |view| until.mismatch(view)).is_none());
        }

        let mut faults: Vec<String> = desync.iter().map(ToString::to_string).collect();
        faults
            .extend(watcher.exit_code.filter(|&code| code != 0).map(|code| format!("the ROM exited with code {code}")));
        faults.extend(watcher.strict.iter().flat_map(|strict| strict.report(&checks.symbols)));
        if let Some(lua) = &mut lua {
            watcher.print(&lua.take_output());
            sink.drawn(&lua.overlay());
            faults.extend(scripted::fault(lua));
        }
        // Its remaining assertions have not been made.
        let cut_short = lua.as_ref().is_some_and(|lua| lua.is_waiting());
        let exited = watcher.exit_code.or(lua.and_then(|lua| lua.exit_code())).is_some();
        let bless = self.bless && faults.is_empty() && !cut_short;
        let mut outcome = look(&console, &recording, &watcher, |view| checks.judge(view, reached, bless))?;
        if cut_short && outcome.ending == Ending::Passed {
            outcome.ending = Ending::OutOfTime;
            outcome.report += "the run ended while the script was still waiting\n";
        }
        // A ROM or script that exits has not run out of time.
        if !faults.is_empty() || outcome.ending == Ending::OutOfTime && exited {
            outcome.ending = Ending::Failed;
        }
        if outcome.ending != Ending::Passed {
            if let Some(snapshot) = &before_last {
                let mut again = Console::new(
                    self.rom.clone(),
                    supercycle::Config {
                        region: Some(console.region()),
                        leniency: console.leniency(),
                        ..Default::default()
                    },
                );
                again.set_cheats(replay.as_ref().map_or(&[], |(_, setup)| &setup.cheats));
                again.restore(snapshot)?;
                again.run_frame_observed(&mut watcher);
            }
            faults.push(whereabouts(&console, frame, checks));
            faults.extend((!watcher.last.is_empty()).then(|| "last instructions:".into()));
            faults.extend(watcher.listing(&console, &checks.symbols));
            outcome.report.extend(faults.iter().flat_map(|line| [line, "\n"]));
        }
        Ok((outcome, console))
    }
}

fn look<const SOUND: bool, T>(
    console: &Console,
    recording: &Recording,
    watcher: &Watcher<SOUND>,
    at: impl FnOnce(&View<'_>) -> T,
) -> T {
    let (memory, text) = (
        |address| console.has_memory_at(address).then(|| console.peek(address)),
        String::from_utf8_lossy(&watcher.text),
    );
    at(&View { memory: &memory, console: Some(console), recording, text: &text, exit_code: watcher.exit_code })
}

fn whereabouts(console: &Console, frames: u64, checks: &Checks) -> String {
    let (cpu, position) = (console.cpu(), console.position());
    let p = u8::from(cpu.p);
    let flag = |(bit, name): (usize, char)| if p << bit & 0x80 != 0 { name } else { name.to_ascii_lowercase() };
    format!(
        "in frame {}, line {}, at {}{}\n  A={:04X} X={:04X} Y={:04X} S={:04X} D={:04X} DB={:02X} P={} E={}",
        frames.saturating_sub(1),
        position.line,
        named(cpu.program_address(), &checks.symbols),
        if cpu.run == Run::Running { String::new() } else { format!(", {:?}", cpu.run).to_lowercase() },
        cpu.a,
        cpu.x,
        cpu.y,
        cpu.s,
        cpu.d,
        cpu.dbr,
        "NVMXDIZC".chars().enumerate().map(flag).collect::<String>(),
        u8::from(cpu.e),
    )
}
