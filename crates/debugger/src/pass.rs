//! One pass over a frame, from its start to its end, a stop or a halt.

use std::any::Any;
use std::sync::Arc;

use supercycle::wdc65816::Access as Purpose;
use supercycle::{Accessor, BusAccess, Console, NextStep, Observer, apu, ppu};

use crate::expression::Context;
use crate::lane::{Held, Lane, Plan};
use crate::machine::{Machine, Place, chip_of};
use crate::track::Track;
use crate::{Access, Processor, Reason, RegisterWrite, Space, Stop, TraceEntry};

/// Accesses that wait for an instruction are kept with each frame of the history, so few are.
const ACCESSES_CARRIED_OVER: usize = 256;

/// What a pass has found.
#[derive(Default)]
pub struct Findings {
    pub stop: Option<Stop>,
    pub tracks: [Track; 3],
    /// In order of time.
    pub trace: Vec<TraceEntry>,
    pub writes: Vec<RegisterWrite>,
}

struct Watcher {
    cpu: Lane,
    spc: Lane,
    writes: Vec<RegisterWrite>,
    /// A port of VRAM, OAM or CGRAM was written since they were last compared.
    video_written: bool,
}

impl Watcher {
    #[inline(always)]
    fn accessed(&mut self, access: &BusAccess, writes: bool) {
        let place = access.work_ram.map(|offset| Place { space: Space::WorkRam, offset: offset as u32 });
        self.cpu.accessed(access.address, place, access.value, writes);
    }
}

impl ppu::Observer for Watcher {}

impl apu::Observer for Watcher {
    #[inline(always)]
    fn spc_boundary(&mut self, clock: u64, state: &apu::ApuState) -> Option<Box<apu::ApuState>> {
        self.spc.spc_boundary(clock, state)
    }

    fn spc_read(&mut self, address: u16, value: u8) {
        self.spc.accessed(address.into(), None, value, false);
    }

    fn spc_write(&mut self, address: u16, value: u8) {
        self.spc.accessed(address.into(), None, value, true);
    }
}

impl Observer for Watcher {
    #[inline(always)]
    fn read(&mut self, access: BusAccess) {
        if matches!(access.by, Accessor::Dma | Accessor::Cpu(Purpose::Data | Purpose::Vector)) {
            self.accessed(&access, false);
        }
    }

    #[inline(always)]
    fn write(&mut self, access: BusAccess) {
        self.accessed(&access, true);
        if let Some(write) = RegisterWrite::of(&access, self.cpu.track.address) {
            self.video_written |= matches!(write.register, 0x2104 | 0x2118 | 0x2119 | 0x2122);
            self.writes.push(write);
        }
    }
}

/// The video memories as they were last seen, if any is watched.
struct VideoCopy(Vec<(Space, Vec<u8>)>);

impl VideoCopy {
    fn new(console: &Console, plan: &Plan) -> Self {
        let watched = |space: &Space| plan.watches.video.iter().any(|&index| plan.watches.list[index].space == *space);
        let spaces = [Space::Vram, Space::Oam, Space::Cgram].into_iter().filter(watched);
        Self(spaces.map(|space| (space, space.bytes(console).to_vec())).collect())
    }

    /// The first watchpoint that a change since the last call sets off.
    fn compare(&mut self, console: &Console, lane: &Lane) -> Option<Reason> {
        let (watches, mut found) = (&lane.plan.watches, None);
        for (space, old) in self.0.iter_mut().filter(|(space, old)| space.bytes(console) != *old) {
            let new = space.bytes(console);
            for watchpoint in watches.video.iter().map(|&index| &watches.list[index]).filter(|one| one.space == *space)
            {
                let range = watchpoint.start..watchpoint.start + watchpoint.length;
                let mut changes = range.filter(|&at| old[at as usize] != new[at as usize]).map(|address| Access {
                    address,
                    value: new[address as usize],
                    writes: true,
                    from: lane.track.address,
                });
                let (machine, frame, clock) = (Machine::Cpu(console), lane.plan.frame, console.clock());
                let holds =
                    |access: &Access| watchpoint.holds(&Context { machine, frame, clock, access: Some(*access) });
                found = found.or_else(|| changes.find(holds).map(|access| Reason::Watchpoint(watchpoint.id, access)));
            }
            old.copy_from_slice(new);
        }
        found
    }
}

/// Runs the frame that `console` is at the start of. A forward search may end soon after the stop that it finds.
pub fn run(console: &mut Console, plan: Plan, tracks: &[Track; 3], code_logs: &mut [Vec<u8>; 3]) -> Findings {
    let plan = Arc::new(plan);
    let mut lane = |processor: Processor| Lane {
        processor,
        plan: plan.clone(),
        track: tracks[processor.lane()].clone(),
        code_log: std::mem::take(&mut code_logs[processor.lane()]),
        trace: Vec::new(),
        stop: None,
        held: None,
        video_change: None,
        sifted: 0,
    };
    let (cpu, spc) = (lane(Processor::Cpu), lane(Processor::Spc700));
    if let Some(chip) = chip_of(console) {
        console.cartridge_mut().swap_probe(Some(Box::new(lane(chip))));
    }
    let mut watcher = Watcher { cpu, spc, writes: Vec::new(), video_written: false };
    run_steps(console, &plan, &mut watcher);

    let probe = console.cartridge_mut().swap_probe(None);
    let chip = probe.and_then(|probe| (probe as Box<dyn Any>).downcast::<Lane>().ok()).map(|lane| *lane);
    let mut findings = Findings { writes: watcher.writes, ..Findings::default() };
    for mut lane in [watcher.cpu, watcher.spc].into_iter().chain(chip) {
        let stops = findings.stop.into_iter().chain(lane.stop);
        let when = |stop: &Stop| stop.moment;
        findings.stop = if plan.is_backward { stops.max_by_key(when) } else { stops.min_by_key(when) };
        findings.trace.append(&mut lane.trace);
        match lane.held {
            Some(Held::Apu(held)) => console.edit_apu(|apu| *apu = *held),
            Some(Held::Chip(held)) => console.cartridge_mut().adopt(&held),
            None => {}
        }
        lane.track.accesses.truncate(ACCESSES_CARRIED_OVER);
        lane.track.accesses.shrink_to_fit();
        (findings.tracks[lane.processor.lane()], code_logs[lane.processor.lane()]) = (lane.track, lane.code_log);
    }
    findings.trace.sort_by_key(|entry| entry.moment);
    findings
}

fn run_steps(console: &mut Console, plan: &Plan, watcher: &mut Watcher) {
    let mut edits = plan.edits.iter().filter(|edit| !edit.in_lane).peekable();
    // The Super FX reports an instruction only once the console is past the clock on which that begins.
    let halt_clock = plan.halt_at.map_or(u64::MAX, |at| at.clock + u64::from(at.processor == Processor::SuperFx));
    let keeps_chip_current = plan.watches.cpu_has_conditions && plan.search.is_some() && chip_of(console).is_some();
    let (mut video, mut in_lockstep) = (VideoCopy::new(console, plan), false);
    console.begin_steps();
    loop {
        let next = console.next_step(watcher);
        let clock = console.clock();
        while let Some(edit) = edits.next_if(|edit| edit.at.clock <= clock || next.is_none()) {
            console.catch_up(watcher);
            edit.change.apply_to_console(console);
        }
        if keeps_chip_current {
            console.catch_up_cartridge();
        }
        watcher.cpu.sift(Machine::Cpu(console));
        let Some(next) = next else { break };
        match next {
            NextStep::Instruction => {
                if std::mem::take(&mut watcher.video_written) {
                    watcher.cpu.video_change = video.compare(console, &watcher.cpu);
                }
                watcher.cpu.step(clock, Machine::Cpu(console), None);
            }
            NextStep::Interrupt(interrupt) => watcher.cpu.step(clock, Machine::Cpu(console), Some(interrupt)),
            NextStep::Halted | NextStep::Remainder => {}
        }
        if clock >= halt_clock || !plan.is_backward && watcher.cpu.stop.is_some() {
            break;
        }
        // A halted CPU would leap past the moment of a halt or an edit.
        let must_creep = next == NextStep::Halted && (plan.halt_at.is_some() || edits.peek().is_some());
        if std::mem::replace(&mut in_lockstep, must_creep) != must_creep {
            console.set_lockstep(must_creep);
        }
        if !console.run_step(watcher) {
            console.catch_up(watcher);
            edits.for_each(|edit| edit.change.apply_to_console(console));
            break;
        }
    }
    console.catch_up(watcher);
    console.set_lockstep(false);
}
