//! `info`: what a ROM is.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use sha2::Digest;

use super::Verdict;
use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// A ROM, plain or in a zip, 7z or gzip file
    rom: PathBuf,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let rom = files::rom_alone(&self.rom)?;
        let (header, bytes) = (rom.header(), rom.bytes());
        let facts = [
            ("title", json!(header.title)),
            ("serial", json!(header.serial)),
            ("version", json!(header.version)),
            ("region", json!(format!("{:?}", header.region).to_uppercase())),
            ("mapping", json!(header.mapping.to_string())),
            ("board", json!(header.board().name)),
            ("tier", json!(rom.tier().to_string())),
            ("rom_bytes", json!(bytes.len())),
            ("save_bytes", json!(header.save_size)),
            ("checksum", json!(format!("{:04X}", header.checksum))),
            ("checksum_ok", json!(header.checksum_ok)),
            ("crc32", json!(format!("{:08x}", crc32fast::hash(bytes)))),
            ("sha1", json!(format!("{:x}", sha1::Sha1::digest(bytes)))),
            ("sha256", json!(format!("{:x}", sha2::Sha256::digest(bytes)))),
            ("xxh3", json!(format!("{:032x}", rom.hash()))),
            ("warnings", rom.warnings().iter().map(ToString::to_string).collect()),
        ];
        if self.json {
            writeln!(out, "{:#}", facts.into_iter().collect::<Value>())?;
        } else {
            for (name, value) in facts.iter().filter(|(_, value)| *value != json!([]) && *value != json!("")) {
                writeln!(out, "{name:<13}{}", value.as_str().map_or(value.to_string(), String::from))?;
            }
        }
        Ok(Verdict::Passed)
    }
}
