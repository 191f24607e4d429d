//! Shader presets, HD Mode 7 and texture packs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Within;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Graphics {
    /// 1 leaves Mode 7 as the console draws it.
    pub mode7_scale: Within<1, 8>,
    pub preset: Option<PathBuf>,
    /// A list and not a table, as the letter case of these names matters.
    pub parameters: Vec<Tuned>,
    /// The folder of each game's texture pack, by the short hash of the unpatched ROM.
    pub packs: BTreeMap<String, PathBuf>,
}

impl Default for Graphics {
    fn default() -> Self {
        Self { mode7_scale: Within(1), preset: None, parameters: Vec::new(), packs: BTreeMap::new() }
    }
}

/// The user's value for a parameter of a preset.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tuned {
    pub preset: PathBuf,
    pub name: String,
    #[serde(deserialize_with = "finite")]
    pub value: f64,
}

fn finite<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = f64::deserialize(deserializer)?;
    if value.is_finite() { Ok(value) } else { Err(serde::de::Error::custom("a parameter's value must be a number")) }
}
