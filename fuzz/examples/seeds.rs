//! Writes each target's seeds into its folder under the given one.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).unwrap_or_else(|| "corpus".into()));
    for target in supercycle_fuzz::TARGETS {
        let folder = corpus.join(target.name);
        std::fs::create_dir_all(&folder)?;
        for (number, seed) in (target.seeds)().iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    std::fs::create_dir_all(corpus.join("settings"))?;
    std::fs::write(corpus.join("settings/seed-0"), include_bytes!("../../frontend/tests/samples/v1-settings.toml"))
}
