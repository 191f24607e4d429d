//! What is drawn over the game without stopping it: notices, badges and the timing read-out.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, Context, Id, Margin, Rect, RichText, Ui, vec2};

use super::theme;
use crate::player::Player;
use crate::session::Tape;

const NOTICES_SHOWN: usize = 4;
const READ_OUT_PERIOD: Duration = Duration::from_millis(250);

pub fn show(player: &Player, context: &Context, area: Rect) {
    let now = Instant::now();
    let mut notices = player.services.notices.all();
    notices.retain(|notice| notice.until > now);
    notices.drain(..notices.len().saturating_sub(NOTICES_SHOWN));
    corner(context, area, Align2::LEFT_BOTTOM, |ui| {
        for notice in notices {
            context.request_repaint_after(notice.until - now);
            pill(ui, notice.text, notice.is_warning);
        }
    });
    if player.screens.is_empty() || player.is_opening {
        corner(context, area, Align2::RIGHT_TOP, |ui| badges(player, ui));
    }
    if player.settings.window.read_out && player.screens.is_empty() {
        corner(context, area, Align2::LEFT_TOP, |ui| _ = backing().show(ui, |ui| read_out(player, ui)));
    }
}

fn corner(context: &Context, area: Rect, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let placed = egui::Area::new(Id::unique(corner)).pivot(corner).fixed_pos(corner.pos_in_rect(&area.shrink(12.0)));
    // Notices must be seen over a dialog. The rest must not cover an open menu.
    let order = if corner == Align2::LEFT_BOTTOM { egui::Order::Tooltip } else { egui::Order::Middle };
    placed.order(order).interactable(false).show(context, |ui| {
        ui.set_max_width(area.width() - 48.0);
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.with_layout(egui::Layout::top_down(corner.x()), contents);
    });
}

fn backing() -> egui::Frame {
    egui::Frame::new()
        .fill(theme::BACKGROUND.gamma_multiply(0.92))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(12, 7))
}

fn pill(ui: &mut Ui, text: impl Into<String>, is_warning: bool) {
    backing().show(ui, |ui| ui.label(RichText::new(text).color(if is_warning { theme::WARNING } else { theme::TEXT })));
}

fn badges(player: &Player, ui: &mut Ui) {
    let (tape, wav, unsaved) = player
        .ask(|session| {
            let tape = session.tape.as_ref().map(|tape| matches!(tape, Tape::Recording { .. }));
            (tape, session.is_recording_sound(), session.battery.has_failed())
        })
        .unwrap_or_default();
    if let Some((text, is_trouble)) = super::network::badge(player, ui.ctx()) {
        pill(ui, text, is_trouble);
    }
    if unsaved {
        pill(ui, "Not saved: the disk is full or read-only", true);
    }
    for (shown, text) in [
        (player.is_opening, "Opening…"),
        (player.paused, "Paused"),
        (player.fast_forward, "Fast-forward"),
        (player.slow_motion, "Slow motion"),
        (tape == Some(true), "Recording a movie"),
        (tape == Some(false), "Playing a movie"),
        (wav, "Recording sound"),
    ] {
        if shown {
            pill(ui, text, false);
        }
    }
}

fn read_out(player: &Player, ui: &mut Ui) {
    if !player.paused {
        ui.ctx().request_repaint_after(READ_OUT_PERIOD);
    }
    let timing = player.emulator.timing.lock().clone();
    let count = timing.frames.len().max(1) as f32;
    let (interval, spent) =
        timing.frames.iter().fold((0.0, 0.0), |sum, frame| (sum.0 + frame.0 / count, sum.1 + frame.1 / count));
    let worst = timing.frames.iter().fold(0.0, |worst, frame| frame.0.max(worst));
    let pacing = timing.locked_speed.map_or("timer".into(), |speed| format!("display, speed {:.2}%", speed * 100.0));
    let sound = timing.sound.map_or("no device".into(), |(ms, underruns)| format!("{ms:.0} ms, {underruns} underruns"));
    let (seconds, bytes) = player
        .ask(|session| (session.history.frames() as f64 / session.frame_rate(), session.history.bytes()))
        .unwrap_or_default();
    let rate = if interval > 0.0 { 1000.0 / interval } else { 0.0 };
    ui.monospace(format!(
        "frames  {rate:.2} a second, worst {worst:.1} ms\nwork    {spent:.2} ms a frame\npacing  {pacing}\nsound   {sound}\nrewind  {seconds:.0} s in {} MiB",
        bytes >> 20
    ));
    // One bar for each frame's interval, on a scale of 40 ms.
    let (graph, _) = ui.allocate_exact_size(vec2(270.0, 40.0), egui::Sense::hover());
    for (index, &(ms, _)) in timing.frames.iter().enumerate() {
        let colour = if ms > interval * 1.5 { theme::WARNING } else { Color32::from_rgb(0x6B, 0x3F, 0xC4) };
        let foot = graph.left_bottom() + vec2(index as f32 * 1.5, 0.0);
        ui.painter().rect_filled(Rect::from_two_pos(foot, foot + vec2(1.5, -ms.min(40.0))), 0, colour);
    }
}
