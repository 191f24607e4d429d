//! Finding and reading manifests. docs/ci.md describes them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha1::{Digest, Sha1};
use supercycle_formats::limits;
use toml_parser::lexer::TokenKind::{Comma, Dot, Equals, LeftCurlyBracket, LeftSquareBracket};

use crate::case::Case;
use crate::files;

const SUFFIX: &str = ".suite.toml";
const SIZE_LIMIT: usize = 16 << 20;
/// Keys, tables and items of lists. Parsing takes up to 2 KiB for each, and a case has about ten.
const ITEM_LIMIT: usize = 500_000;
/// Each case gets a copy of the defaults. This bounds the text of all those copies.
const DEFAULTS_LIMIT: usize = 64 << 20;
/// GitHub's longest owner, a slash, and its longest name.
const LONGEST_REPOSITORY: usize = 39 + 1 + 100;

/// Where outside ROMs come from. The other keys are for people.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(dead_code, reason = "credit is required, though no code reads it")]
struct Source {
    /// `owner/name` on GitHub.
    repository: String,
    author: String,
    licence: String,
    provenance: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(default)]
    sources: BTreeMap<String, Source>,
    /// Keys that every case has unless it says otherwise.
    #[serde(default)]
    defaults: toml::Table,
    #[serde(default)]
    case: Vec<toml::Table>,
}

/// A case of a manifest.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The manifest's name, a slash, and the case's.
    pub name: String,
    /// With its paths resolved.
    pub case: Case,
    /// The manifest's folder.
    pub folder: PathBuf,
    /// The repository of an outside ROM, and its git blob id.
    pub blob: Option<(String, String)>,
    /// The board that the ROM must have.
    pub board: Option<String>,
    /// Where the expected result comes from. A case that has one is scored.
    pub basis: Option<String>,
    /// Why it is known to fail.
    pub known_failure: Option<String>,
}

/// Whether a path is relative and never goes up.
pub fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Whether writing to `path` would make or replace a regular file within `folder`, wherever links lead.
pub fn is_file_within(path: &Path, folder: &Path) -> bool {
    let (path, folder) = (Path::new(".").join(path), Path::new(".").join(folder));
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    let real = existing.and_then(|part| part.canonicalize().ok()).zip(folder.canonicalize().ok());
    path.strip_prefix(&folder).is_ok_and(stays_inside)
        && real.is_some_and(|(real, folder)| real.starts_with(folder))
        && (path.is_file() || !path.exists())
}

/// The id that git gives to a file with these bytes.
pub fn blob_id(bytes: &[u8]) -> String {
    format!("{:x}", Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize())
}

impl Entry {
    /// Checks that an outside ROM is the one that the manifest means.
    pub fn check_blob(&self, path: &Path) -> Result<()> {
        let Some((_, wanted)) = &self.blob else { return Ok(()) };
        let found = blob_id(&files::read(path, limits::ROM)?);
        ensure!(found == *wanted, "{} has the git blob id {found}, not {wanted}", path.display());
        Ok(())
    }
}

impl Manifest {
    fn entry(&self, mut table: toml::Table, suite: &str, folder: &Path, roms: &Path) -> Result<Entry> {
        for (key, value) in &self.defaults {
            table.entry(key).or_insert_with(|| value.clone());
        }
        if let Some(single) = table.get_mut("expect").filter(|expect| expect.is_str()) {
            *single = vec![single.clone()].into();
        }
        let mut take =
            |key| table.remove(key).map(String::deserialize).transpose().with_context(|| format!("in the key {key}"));
        let (name, source, blob) = (take("name")?, take("source")?, take("blob")?);
        let (board, basis, known_failure) = (take("board")?, take("basis")?, take("known_failure")?);
        let mut case = Case::deserialize(table)?;
        ensure!(case.rom != Path::new(""), "it has no rom");
        ensure!(source.is_some() || blob.is_none(), "a blob needs a source");
        case.check_keys()?;
        let name = format!("{suite}/{}", name.unwrap_or_else(|| case.rom.display().to_string()));
        let blob = match source {
            Some(source) => {
                let repository =
                    &self.sources.get(&source).with_context(|| format!("there is no [sources.{source}]"))?.repository;
                let blob = blob.filter(|id| id.len() == 40 && id.bytes().all(|c| c.is_ascii_hexdigit()));
                let plain = repository.len() <= LONGEST_REPOSITORY
                    && repository.bytes().all(|c| c.is_ascii_alphanumeric() || b"/-_.".contains(&c));
                let within = Path::new(repository).join(&case.rom);
                ensure!(plain && repository.split('/').count() == 2, "the repository {repository:?} is not owner/name");
                ensure!(stays_inside(&within), "an outside ROM's path must stay within its repository");
                case.rom = roms.join(within);
                Some((repository.clone(), blob.context("an outside ROM needs its git blob id")?.to_lowercase()))
            }
            None => {
                case.rom = folder.join(&case.rom);
                None
            }
        };
        for path in [&mut case.symbols, &mut case.movie, &mut case.load_state, &mut case.script].into_iter().flatten() {
            *path = folder.join(&path);
        }
        Ok(Entry { name, case, folder: folder.into(), blob, board, basis, known_failure })
    }
}

fn read(path: &Path, suite: &str, roms: &Path) -> Result<Vec<Entry>> {
    parse(&files::text(path, SIZE_LIMIT)?, suite, path.parent().unwrap_or(path), roms)
}

/// The cases in the text of a manifest called `suite` that lies in `folder`.
pub fn parse(text: &str, suite: &str, folder: &Path, roms: &Path) -> Result<Vec<Entry>> {
    let kinds = toml_parser::Source::new(text).lex().map(|token| token.kind());
    let mut items = kinds.filter(|kind| matches!(kind, Equals | Dot | Comma | LeftSquareBracket | LeftCurlyBracket));
    ensure!(items.nth(ITEM_LIMIT).is_none(), "it has more than the limit of {ITEM_LIMIT} keys and values");
    let mut manifest: Manifest = toml::from_str(text)?;
    ensure!(
        manifest.defaults.to_string().len().saturating_mul(manifest.case.len()) <= DEFAULTS_LIMIT,
        "its defaults, copied into every case, are larger than the limit of {} MiB",
        DEFAULTS_LIMIT >> 20
    );
    let tables = std::mem::take(&mut manifest.case).into_iter().zip(1..);
    tables
        .map(|(table, number)| manifest.entry(table, suite, folder, roms).with_context(|| format!("in case {number}")))
        .collect()
}

/// The cases of the given manifests, and of every `*.suite.toml` under the given folders. Outside ROMs lie under `roms`.
pub fn find(paths: &[PathBuf], roms: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for root in paths {
        let hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0
                && (entry.file_name() == "target" || entry.file_name().as_encoded_bytes().starts_with(b"."))
        };
        for found in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| !hidden(entry)) {
            let found = found?;
            let relative =
                if found.depth() == 0 { found.file_name().as_ref() } else { found.path().strip_prefix(root)? };
            // Of several paths, two may hold manifests of one name.
            let relative = if paths.len() > 1 { found.path() } else { relative };
            let name = relative.to_string_lossy().replace('\\', "/");
            let stem = |suffix| name.to_ascii_lowercase().strip_suffix(suffix).map(|stem| &name[..stem.len()]);
            if found.path().is_file() && (found.depth() == 0 || stem(SUFFIX).is_some()) {
                let suite = stem(SUFFIX).or(stem(".toml")).unwrap_or(&name);
                entries.extend(
                    read(found.path(), suite, roms)
                        .with_context(|| format!("cannot read {}", found.path().display()))?,
                );
            }
        }
    }
    ensure!(!entries.is_empty(), "there is no case in any *{SUFFIX} file there");
    let mut names = HashSet::new();
    if let Some(twice) = entries.iter().find(|entry| !names.insert(&entry.name)) {
        anyhow::bail!("two cases are named {}", twice.name);
    }
    Ok(entries)
}
