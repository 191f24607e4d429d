//! The passing of time, and what the beam sets off on its way.
//!
//! No event is stored: when the next is due follows from the state and the time.

use super::System;
use crate::Observer;
use crate::beam::{Beam, LINE, NewLine, vblank_line};
use crate::dma::HdmaWork;
use crate::interrupts::Interrupts;

/// Refresh stops the CPU and DMA for five cycles of 8 clocks.
const REFRESH_CLOCKS: u64 = 40;
const REFRESH_CYCLES: u16 = 5;
const LATEST_REFRESH: u16 = 538;
const HDMA_LINE_CLOCK: u16 = 1104;

/// Refresh and the start of HDMA keep to the DMA's clock, which divides the master clock by 8.
#[inline(always)]
fn divider_phase(beam: &Beam) -> u16 {
    (beam.line_start % 8) as u16
}

#[inline(always)]
fn refresh_clock(beam: &Beam) -> u16 {
    LATEST_REFRESH - divider_phase(beam)
}

#[inline(always)]
fn hdma_start_clock(beam: &Beam) -> u16 {
    12 + divider_phase(beam)
}

impl System {
    /// Lets `clocks` pass for the owner of the bus. A refresh on the way comes on top.
    #[inline(always)]
    pub(super) fn advance(&mut self, clocks: u64, observer: &mut impl Observer) {
        let target = self.state.beam.now + clocks;
        if target < self.next_event {
            self.state.beam.now = target;
        } else {
            self.advance_through_events(target, observer);
        }
    }

    #[inline(never)]
    fn advance_through_events(&mut self, mut target: u64, observer: &mut impl Observer) {
        while self.next_event <= target {
            self.state.beam.now = self.next_event;
            let h = self.state.beam.h();
            if h == self.state.beam.line_length {
                self.start_line(observer);
            } else {
                if h == refresh_clock(&self.state.beam) {
                    target += REFRESH_CLOCKS;
                    self.refresh_clocks += REFRESH_CLOCKS;
                    self.state.math.run(REFRESH_CYCLES);
                    if self.chip.watches_bus {
                        self.cartridge.note_refresh(self.state.beam.now);
                    }
                }
                self.signal(h);
            }
            self.schedule();
        }
        self.state.beam.now = target;
    }

    /// Runs the interrupt unit and HDMA's triggers for clock `h`.
    #[inline(always)]
    fn signal(&mut self, h: u16) {
        let state = &mut self.state;
        if Interrupts::is_tick(h) {
            if h == self.next_tick {
                state.interrupts.tick(&state.beam);
                self.watch.disturb();
            }
        } else if h == HDMA_LINE_CLOCK && self.hdma_serves_lines() {
            self.state.dma.hdma_request = Some(HdmaWork::Line);
        } else if self.state.beam.line == 0 && h == hdma_start_clock(&self.state.beam) {
            let dma = &mut self.state.dma;
            (dma.hdma_ended, dma.hdma_transfers) = (0, 0);
            dma.hdma_request = (dma.hdma_enabled != 0).then_some(HdmaWork::Start);
        }
    }

    #[inline(always)]
    fn start_line(&mut self, observer: &mut impl Observer) {
        let beam = &mut self.state.beam;
        match beam.next_line(self.ppu.overscan(), self.ppu.interlace()) {
            NewLine::Ordinary => {}
            NewLine::Frame => {
                self.ppu.start_frame(beam.field, self.ppu.interlace(), observer);
                self.state.ports.start_frame(beam.now);
                self.watch.disturb();
            }
            NewLine::Vblank => {
                self.ppu.start_vblank(beam.line, observer);
                self.state.ports.start_vblank(beam.now);
                self.state.frames += 1;
                self.frame_done = true;
                self.latch_for_gun();
                self.state.ports.end_picture();
            }
        }
        if self.chip.watches_bus && self.state.beam.now > self.chip_synced + LINE / 2 {
            self.sync_chip();
        }
        Observer::line(observer, self.state.beam.line);
    }

    #[inline(always)]
    fn hdma_serves_lines(&self) -> bool {
        self.state.dma.hdma_active() != 0 && !self.state.beam.in_vblank()
    }

    /// A clock that stands still during refresh, as the owner of the bus does.
    #[inline(always)]
    pub(super) fn bus_time(&self) -> u64 {
        self.state.beam.now - self.refresh_clocks
    }

    /// Call this after anything that may have brought an event forward.
    pub(super) fn reschedule(&mut self) {
        self.horizon = 0;
        self.schedule();
    }

    /// Finds the next event.
    #[inline(always)]
    pub(super) fn schedule(&mut self) {
        let beam = &self.state.beam;
        let tick =
            if self.lockstep { Some(Interrupts::next_tick(beam)) } else { self.state.interrupts.next_change(beam) };
        self.next_tick = tick.unwrap_or(u16::MAX);
        let refresh = Some(refresh_clock(beam)).filter(|&clock| clock > beam.h());
        self.next_event = beam.time_of(refresh.unwrap_or(beam.line_length).min(self.next_signal()));
    }

    /// The clock of this line's next interrupt tick or HDMA trigger, or one past the line's end.
    #[inline(always)]
    fn next_signal(&self) -> u16 {
        let beam = &self.state.beam;
        let hdma = if beam.line == 0 && beam.h() < hdma_start_clock(beam) {
            hdma_start_clock(beam)
        } else if self.hdma_serves_lines() && beam.h() < HDMA_LINE_CLOCK {
            HDMA_LINE_CLOCK
        } else {
            u16::MAX
        };
        hdma.min(self.next_tick)
    }

    /// A time before which nothing happens but refresh and the starts of ordinary lines.
    pub(super) fn quiet_until(&self) -> u64 {
        let beam = &self.state.beam;
        if self.next_signal() < beam.line_length {
            return beam.time_of(self.next_signal());
        }
        let blanking_edge = if beam.in_vblank() { beam.region.lines() } else { vblank_line(self.ppu.overscan()) };
        let line = blanking_edge.min(self.state.interrupts.next_timer_line(beam.line).unwrap_or(u16::MAX));
        let next_line = beam.time_of(beam.line_length);
        match line.saturating_sub(beam.line + 1) {
            0 => next_line,
            _ if self.hdma_serves_lines() => next_line + u64::from(HDMA_LINE_CLOCK),
            // One of the lines may be 4 clocks short.
            lines => next_line + u64::from(lines) * LINE - 4,
        }
    }

    /// Clocks that [`System::advance`] can be given and still end before `limit`, which is within the frame.
    pub(super) fn clocks_before(&self, limit: u64) -> u64 {
        let beam = &self.state.beam;
        // Counts every refresh that may begin before the limit: the earliest is 4 clocks early, and so may its line be.
        let begun = (limit.saturating_sub(beam.line_start) + LINE + 8 - u64::from(LATEST_REFRESH)) / LINE;
        let refreshes = begun.saturating_sub(u64::from(beam.h() >= refresh_clock(beam)));
        limit.saturating_sub(beam.now + refreshes * REFRESH_CLOCKS + 1)
    }
}
