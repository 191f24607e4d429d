//! The netplay dialog and read-out, and the switch for remote control.

use std::time::Duration;

use egui::{Context, Key, RichText, Ui};
use supercycle_netplay::{MOST_PLAYERS, Peer, Phase, Role, Status};

use super::theme;
use super::widgets::{dialog, note, offer_focus, room, row, slider, text_field, toggle};
use crate::player::Player;

const REFRESH: Duration = Duration::from_millis(250);
const FIELD_WIDTH: f32 = 230.0;

pub fn show(player: &mut Player, context: &Context) {
    if player.game.is_none() {
        return player.back();
    }
    dialog(player, context, "Netplay", 500.0, |player, ui| {
        let height = room(ui, 520.0, 110.0);
        egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
            if let Some(trouble) = &player.netplay.trouble {
                ui.colored_label(theme::WARNING, trouble);
                ui.separator();
            }
            match player.match_status() {
                Some(status) => in_match(player, ui, &status),
                None if player.is_looking_up_host() => {
                    ui.label("Looking up the host…");
                    if ui.button("Cancel").clicked() {
                        player.leave_match();
                    }
                }
                None => before_match(player, ui),
            }
            ui.separator();
            let mut delay = player.match_delay();
            slider(ui, "Your delay", &mut delay, " frames");
            if delay != player.match_delay() {
                (player.settings.netplay.delay, player.netplay.delay) = (delay, None);
            }
            note(ui, "With more delay your buttons answer later, and the others see fewer jumps.");
        });
    });
}

fn before_match(player: &mut Player, ui: &mut Ui) {
    let form = player.netplay_form();
    row(ui, "Players", |ui, _| {
        for count in 2..=MOST_PLAYERS {
            if toggle(ui, form.players == count, &count.to_string()).clicked() {
                form.players = count;
            }
        }
    });
    row(ui, "Listen at", |ui, _| text_field(ui, &mut form.listen, "Port or address", FIELD_WIDTH));
    let host = row(ui, "", |ui, _| ui.button("Host a match"));
    ui.separator();
    row(ui, "Host", |ui, _| text_field(ui, &mut form.host, "Name or address", FIELD_WIDTH));
    let code = row(ui, "Code", |ui, _| text_field(ui, &mut form.code, "The host's code", FIELD_WIDTH));
    let (joins, watches) = row(ui, "", |ui, _| (ui.button("Join").clicked(), ui.button("Watch").clicked()));
    note(ui, "Open the same game as the host. The host's save is played, and yours stays as it is.");
    let (hosts, joins) =
        (host.clicked(), joins || code.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)));
    offer_focus(if form.is_guests { code } else { host });
    if hosts {
        player.settings.netplay.listen = form.listen.trim().into();
        player.host_match();
    } else if joins || watches {
        player.settings.netplay.last_host = form.host.trim().into();
        player.join_match(watches);
    }
}

fn in_match(player: &mut Player, ui: &mut Ui, status: &Status) {
    ui.ctx().request_repaint_after(REFRESH);
    let hosting = player.ask(|session| {
        let netplay = session.netplay.as_ref()?;
        Some((netplay.code.clone()?, netplay.game.address().port()))
    });
    let hosting = hosting.flatten();
    if let Some((code, port)) = &hosting {
        row(ui, "Code", |ui, _| ui.label(RichText::new(code.to_string()).monospace().size(22.0).color(theme::ACCENT)));
        note(ui, format!("Give your guests this code and your address. They must be able to reach UDP port {port}."));
    }
    row(ui, "Now", |ui, _| ui.label(phase(status.phase)));
    if let Some(role) = status.role {
        row(ui, &role.to_string(), |ui, _| ui.label("You"));
    }
    for peer in &status.peers {
        row(ui, &peer.role.to_string(), |ui, _| ui.label(ping(peer)));
    }
    let tally = status.tally;
    row(ui, "So far", |ui, _| ui.label(format!("{} rollbacks, {} desyncs", tally.rollbacks, tally.desyncs)));
    if row(ui, "", |ui, _| ui.button(if hosting.is_some() { "End the match" } else { "Leave the match" })).clicked() {
        player.leave_match();
    }
}

fn phase(phase: Phase) -> &'static str {
    match phase {
        Phase::Calling => "Calling the host…",
        Phase::Gathering => "Waiting for players…",
        Phase::Syncing => "Sharing the game…",
        Phase::Playing => "Playing",
        Phase::Waiting => "Waiting for the network…",
    }
}

fn ping(peer: &Peer) -> String {
    peer.ping.map_or("no ping yet".into(), |ping| format!("ping {} ms", ping.as_millis()))
}

fn summary(status: &Status) -> String {
    let slowest = status.peers.iter().filter(|peer| peer.role != Role::Spectator).max_by_key(|peer| peer.ping);
    match (status.role, slowest) {
        (Some(Role::Spectator), Some(host)) => format!("Watching · {}", ping(host)),
        (Some(role), Some(peer)) => format!("{role} · {} · rollback {}", ping(peer), status.rollback),
        _ => "Hosting alone".into(),
    }
}

/// At the end of the menu bar, where it covers nothing of the game.
pub fn read_out(player: &Player, ui: &mut Ui) {
    if let Some(status) = player.match_status().filter(|status| status.phase == Phase::Playing) {
        ui.ctx().request_repaint_after(REFRESH);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(egui::Label::new(RichText::new(summary(&status)).small().color(theme::ACCENT)).truncate());
        });
    }
}

/// What is shown over the game during a match, and whether it tells of trouble.
pub fn badge(player: &Player, context: &Context) -> Option<(String, bool)> {
    let status = player.match_status()?;
    context.request_repaint_after(REFRESH);
    match status.phase {
        Phase::Playing => (player.fullscreen && player.settings.window.read_out).then(|| (summary(&status), false)),
        other => Some((phase(other).into(), other == Phase::Waiting)),
    }
}

pub fn remote_settings(player: &mut Player, ui: &mut Ui) {
    let mut is_on = player.remote.is_forced || player.settings.remote.enabled;
    if ui.checkbox(&mut is_on, "Let trackers on this computer control the game").changed() {
        (player.settings.remote.enabled, player.remote.is_forced) = (is_on, false);
    }
    if let Some(server) = &player.remote.server {
        note(ui, format!("RetroArch's network commands are taken at {}.", server.address));
    }
}
