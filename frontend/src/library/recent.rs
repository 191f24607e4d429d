//! The games played lately, newest first.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use supercycle_formats::limits;

use crate::disk;
use crate::game::Location;
use crate::session::Services;

const KEPT: usize = 12;

#[derive(Default, Deserialize, Serialize)]
pub struct Recent {
    pub games: Vec<Location>,
}

fn path(services: &Services) -> PathBuf {
    services.folders.data.join("recent.toml")
}

impl Recent {
    /// The list is only a convenience, so one that cannot be read starts again.
    pub fn read(services: &Services) -> Self {
        let bytes = disk::read(&path(services), limits::TEXT).unwrap_or_default();
        toml::from_str(&supercycle_formats::text(&bytes)).unwrap_or_default()
    }

    pub fn add(&mut self, location: &Location, services: &Services) {
        // TOML cannot hold a path that is not Unicode.
        if location.is_built_in() || toml::to_string(location).is_err() {
            return;
        }
        self.games.retain(|other| other != location);
        self.games.insert(0, location.clone());
        self.games.truncate(KEPT);
        let (path, text) = (path(services), toml::to_string(self));
        services.writer.queue(move |_| disk::write(&path, text?.as_bytes()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_sample_opens() {
        let recent: Recent = toml::from_str(include_str!("../../tests/samples/v1-recent.toml")).unwrap();
        assert_eq!(recent.games.iter().map(Location::name).collect::<Vec<_>>(), ["road + night", "ゲーム"]);
    }
}
