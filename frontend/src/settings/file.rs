//! Reads settings.toml, and writes back only what changed, so that comments and other programs' edits survive.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use supercycle_formats::limits;
use toml::de::{DeTable, DeValue};
use toml_edit::{DocumentMut, Item, TableLike};

use super::Settings;
use crate::disk;

pub struct SettingsFile {
    path: PathBuf,
    /// The settings as they were last read or written.
    stored: Settings,
}

impl SettingsFile {
    /// A broken file gives the defaults and its error.
    pub fn open(path: PathBuf) -> (Self, Settings, anyhow::Result<()>) {
        let mut file = Self { path, stored: Settings::default() };
        let result = file.read().map(|(_, settings)| file.stored = settings);
        let settings = file.stored.clone();
        (file, settings, result.context("Using the default settings"))
    }

    pub fn store(&mut self, settings: &Settings) -> anyhow::Result<()> {
        if *settings == self.stored {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.stored, settings.clone());
        let write = || {
            let mut document: DocumentMut = self.read()?.0.parse()?;
            apply_changes(document.as_table_mut(), &toml::Table::try_from(before)?, &toml::Table::try_from(settings)?);
            disk::write(&self.path, document.to_string().as_bytes())
        };
        write().context("The change lasts only until you quit")
    }

    fn read(&self) -> anyhow::Result<(String, Settings)> {
        let bytes = disk::read_if_there(&self.path, limits::TEXT)?.unwrap_or_default();
        let text = supercycle_formats::text(&bytes).into_owned();
        let settings = parse(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            anyhow!("{}, line {line}: {}", self.path.display(), error.message())
        })?;
        Ok((text, settings))
    }
}

fn parse(text: &str) -> Result<Settings, toml::de::Error> {
    let mut table = DeTable::parse(text)?;
    lower_keys(table.get_mut());
    Settings::deserialize(toml::de::Deserializer::from(table))
}

fn lower_keys(table: &mut DeTable) {
    for (mut key, mut value) in std::mem::take(table) {
        *key.get_mut() = key.get_ref().to_lowercase().into();
        if let DeValue::Table(inner) = value.get_mut() {
            lower_keys(inner);
        }
        table.insert(key, value);
    }
}

fn apply_changes(target: &mut dyn TableLike, before: &toml::Table, after: &toml::Table) {
    let keys = after.keys().chain(before.keys().filter(|&key| !after.contains_key(key)));
    for key in keys.filter(|&key| before.get(key) != after.get(key)) {
        let as_written =
            target.iter().map(|(name, _)| name).find(|name| name.to_lowercase() == *key).unwrap_or(key).to_owned();
        match after.get(key) {
            None => _ = target.remove(&as_written),
            Some(toml::Value::Table(inner)) => {
                let mut heading = toml_edit::Table::new();
                heading.set_implicit(true);
                if let Some(table) = target.entry(&as_written).or_insert(Item::Table(heading)).as_table_like_mut() {
                    let empty = toml::Table::new();
                    apply_changes(table, before.get(key).and_then(toml::Value::as_table).unwrap_or(&empty), inner);
                }
            }
            Some(value) => {
                let mut value = value.to_string().parse::<toml_edit::Value>().expect("TOML reads what it wrote");
                let item = target.entry(&as_written).or_insert(Item::None);
                if let Some(old) = item.as_value() {
                    *value.decor_mut() = old.decor().clone();
                }
                *item = Item::Value(value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Action;
    use crate::settings::*;

    const SAMPLE: &str = include_str!("../../tests/samples/v1-settings.toml");

    fn open(bytes: &[u8]) -> (tempfile::TempDir, SettingsFile, Settings, anyhow::Result<()>) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("s.toml"), bytes).unwrap();
        let (file, settings, result) = SettingsFile::open(folder.path().join("s.toml"));
        (folder, file, settings, result)
    }

    #[test]
    fn the_stored_sample_opens_in_the_forms_that_people_save() {
        let (_, _, clean, result) = open(SAMPLE.as_bytes());
        result.unwrap();
        let game = clean.overrides("0123456789abcdef");
        assert_eq!(
            (game.board, game.picture(clean.picture).shader, clean.picture.shader),
            (Board::HiRom, Shader::Sharp, Shader::Crt)
        );
        assert_eq!(game.picture(clean.picture).aspect, Aspect::Screen4To3);
        assert_eq!(clean.bindings["keyboard"][&Action::A], ["Space"]);

        let shouted = SAMPLE.replace("[picture]", "[Picture]").replace("shader = \"crt\"", "SHADER = \"CRT\"");
        let messy = format!("\u{FEFF}\n\n{shouted}").replace('\n', "\r\n");
        let utf16: Vec<u8> = messy.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [messy.as_bytes(), &utf16] {
            assert_eq!(open(bytes).2, clean);
        }
    }

    #[test]
    fn a_broken_file_is_reported_by_line_and_left_alone() {
        for (line, reason) in
            [("volume = 101", "from 0 to 100"), ("volum = 1", "volum"), ("volume = ", ""), ("mute = 1", "bool")]
        {
            let text = format!("# mine\n[sound]\n{line}\n");
            let (_folder, mut file, mut settings, result) = open(text.as_bytes());
            let message = format!("{:#}", result.unwrap_err());
            assert!(message.contains("line 3") && message.contains(reason), "{message}");
            settings.sound.mute = true;
            assert!(file.store(&settings).is_err());
            assert_eq!(std::fs::read_to_string(&file.path).unwrap(), text);
        }
    }

    #[test]
    fn a_change_keeps_comments_and_edits_made_meanwhile() {
        let (_folder, mut file, mut settings, _) = open(b"");
        std::fs::write(&file.path, "# mine\n[Sound]\nVolume = 30 # quiet\nmute = true\n").unwrap();
        settings.sound.volume = Within(50);
        settings.set_overrides("ab", Overrides { shader: Some(Shader::Crt), ..Overrides::default() });
        settings.bindings.entry("my pad".into()).or_default().insert(Action::Rewind, vec!["Select+West".into()]);
        file.store(&settings).unwrap();
        let (text, read_back) = file.read().unwrap();
        assert!(text.starts_with("# mine\n[Sound]\nVolume = 50 # quiet\n"), "{text}");
        settings.sound.mute = true;
        assert_eq!(read_back, settings);
    }
}
