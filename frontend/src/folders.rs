//! Where the player keeps its files.

use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;
use supercycle_formats::GameId;

const SETTINGS: &str = "settings.toml";

#[derive(Clone)]
pub struct Folders {
    pub settings: PathBuf,
    pub data: PathBuf,
}

impl Folders {
    pub fn all_in(folder: &Path) -> Self {
        Self { settings: folder.join(SETTINGS), data: folder.into() }
    }

    /// The platform's folders, or the program's own in portable mode.
    pub fn find(portable: bool) -> anyhow::Result<Self> {
        if let Some(beside) = std::env::current_exe().ok().as_deref().and_then(Path::parent)
            && (portable || beside.join(SETTINGS).exists())
        {
            return Ok(Self::all_in(beside));
        }
        anyhow::ensure!(!portable, "the program's own folder cannot be found: use --home");
        let base = etcetera::base_strategy::choose_native_strategy().context("there is no home folder: use --home")?;
        let settings = if cfg!(target_os = "macos") { base.data_dir() } else { base.config_dir() };
        Ok(Self { settings: settings.join("supercycle").join(SETTINGS), data: base.data_dir().join("supercycle") })
    }

    /// A game's states, cheats and kept saves. The name depends on the ROM alone, so the ROM may be moved or renamed.
    pub fn game(&self, id: &GameId) -> PathBuf {
        let words: Vec<_> =
            id.title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        self.data.join("games").join([&words[..], &[&id.short()]].concat().join("-"))
    }

    /// Where firmware is looked for, after a game's own folder.
    pub fn firmware(&self) -> PathBuf {
        self.data.join("firmware")
    }

    /// The first free "`name` 001.`extension`" in one of the folders for captures.
    pub fn numbered(&self, folder: &str, name: &str, extension: &str) -> PathBuf {
        let path = |number: u32| self.data.join(folder).join(format!("{} {number:03}.{extension}", file_safe(name)));
        (1..).map(path).find(|path| !path.exists()).expect("a free number")
    }
}

/// Makes a name from an archive fit to be one part of a path.
pub fn file_safe(name: &str) -> String {
    let safe = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    safe[..safe.floor_char_boundary(160)].into()
}
