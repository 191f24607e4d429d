//! The `key = value` lines of a preset, laid over those of the presets that it refers to.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::files::{Files, Place, unquoted};
use crate::{PresetError, limits, spend};

pub(crate) struct Value {
    pub text: String,
    file: Rc<Path>,
    line: usize,
}

impl Value {
    pub fn place(&self) -> Place<'_> {
        Place { file: &self.file, line: self.line }
    }

    pub fn path(&self) -> Result<PathBuf, PresetError> {
        self.place().path(&self.text)
    }

    pub fn number(&self) -> Result<f32, PresetError> {
        leading_number(&self.text).ok_or_else(|| self.place().error(format!("{:?} is not a number", self.text)))
    }

    pub fn flag(&self) -> Result<bool, PresetError> {
        match self.text.trim_end_matches(';').to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(self.place().error(format!("{:?} is neither true nor false", self.text))),
        }
    }
}

/// Numbers in the wild end in `;`, `f` and the like, which RetroArch ignores.
pub(crate) fn leading_number(text: &str) -> Option<f32> {
    let digits = text.split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).next()?;
    digits.parse().ok().filter(|number: &f32| number.is_finite())
}

#[derive(Default)]
pub(crate) struct Settings {
    values: HashMap<String, Value>,
    /// The names in every `textures` list.
    pub images: Vec<String>,
    lines: usize,
}

impl Settings {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    pub fn require(&self, key: &str) -> Result<&Value, PresetError> {
        self.get(key).ok_or_else(|| PresetError::Missing(key.into()))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, PresetError> {
        self.get(key).map(Value::flag).transpose()
    }

    /// A file overrides those that it refers to. Within a file, a key's first line counts.
    pub fn read(&mut self, files: &mut Files<'_>, path: &Path, depth: usize) -> Result<(), PresetError> {
        let bytes = files.read(path, limits::TEXT_FILE)?;
        let text = supercycle_formats::text(&bytes);
        let lines = || (1..).zip(text.lines().map(str::trim));
        for (line, text) in lines() {
            if let Some(name) = text.strip_prefix("#reference").filter(|name| name.starts_with([' ', '\t', '"'])) {
                let place = Place { file: path, line };
                place.may_nest(depth, "#reference")?;
                self.read(files, &place.path(unquoted(name))?, depth + 1)?;
            }
        }
        let (file, mut seen, mut in_comment) = (Rc::<Path>::from(path), HashSet::new(), false);
        for (line, text) in lines() {
            if in_comment || text.starts_with("/*") {
                in_comment = !text.contains("*/");
                continue;
            }
            let Some((key, value)) = text.split_once('=').filter(|_| !text.starts_with(['#', '/'])) else { continue };
            let (key, text) = (key.trim(), unquoted(value));
            spend(&mut self.lines, 1, limits::SETTINGS, "settings")?;
            if key == "textures" {
                self.name_images(text)?;
            } else if seen.insert(key) {
                self.values.insert(key.into(), Value { text: text.into(), file: file.clone(), line });
            }
        }
        Ok(())
    }

    fn name_images(&mut self, list: &str) -> Result<(), PresetError> {
        for name in list.split(';').map(str::trim) {
            spend(&mut self.lines, 1, limits::SETTINGS, "settings")?;
            if !name.is_empty() && !self.images.iter().any(|known| known == name) {
                spend(&mut self.images.len(), 1, limits::IMAGES, "lookup images")?;
                self.images.push(name.into());
            }
        }
        Ok(())
    }
}
