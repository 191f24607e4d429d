//! What was detected about the cartridge, and the means to overrule it.

use egui::{Context, Ui};

use super::widgets::{choice, dialog, note, row};
use crate::game::Patch;
use crate::player::{Player, Purpose, Request};

fn fact(ui: &mut Ui, label: &str, value: impl Into<String>) {
    row(ui, label, |ui, _| ui.add(egui::Label::new(value.into()).truncate()));
}

pub fn show(player: &mut Player, context: &Context) {
    let Some(game) = player.game.clone() else { return player.back() };
    dialog(player, context, "Cartridge", 600.0, |player, ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        let header = &game.detected;
        fact(ui, "Title", &header.title);
        let chip = header.chip.map(|chip| format!(", {chip}")).unwrap_or_default();
        fact(ui, "Detected", format!("{}, {}{chip}", header.mapping, format!("{:?}", header.region).to_uppercase()));
        fact(ui, "Tier", game.rom.tier().to_string());
        let checksum = if header.checksum_ok { "valid" } else { "wrong" };
        let bytes = game.rom.bytes();
        fact(
            ui,
            "ROM",
            format!("{} KiB, {checksum} checksum, CRC-32 {:08X}", bytes.len() >> 10, crc32fast::hash(bytes)),
        );
        game.companions.iter().for_each(|(label, text)| fact(ui, label, text));
        let save = player.ask(|session| session.battery.file.lock().path().display().to_string());
        fact(ui, "Save", save.filter(|_| game.rom.header().save_size > 0).unwrap_or("None".into()));
        row(ui, "Patch", |ui, _| {
            if ui.button("Choose…").clicked() {
                player.pick(Purpose::Patch);
            }
            if let Some(patch) = &game.patch {
                if ui.button("Remove").clicked() {
                    player.repatch(Patch::None);
                }
                ui.add(egui::Label::new(patch.file_name().unwrap_or_default().to_string_lossy()).truncate());
            }
        });
        ui.separator();
        let mut overrides = player.overrides();
        choice(ui, "Board", &mut overrides.board);
        choice(ui, "Region", &mut overrides.region);
        if game.patch_is_ips {
            choice(ui, "IPS offsets", &mut overrides.ips_header);
        }
        let seen = player.ask(|session| session.faults_seen).unwrap_or_default();
        row(ui, "Old ROM hacks", |ui, _| {
            for (switch, label, seen) in [
                (&mut overrides.lenient_echo, "Lenient echo", seen.echo),
                (&mut overrides.lenient_vram, "Lenient VRAM", seen.vram),
            ] {
                ui.checkbox(switch, if seen { format!("{label} (fault seen)") } else { label.into() });
            }
        });
        ui.add_space(4.0);
        note(
            ui,
            format!("A change restarts the game. It is kept in the settings under [games.{}].", game.settings_key),
        );
        if overrides != player.overrides() {
            player.set_overrides(overrides);
            player.open(Request { afresh: true, ..game.location.into() });
        }
    });
}
