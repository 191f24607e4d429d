//! The settings of netplay and remote control.

use serde::{Deserialize, Serialize};

use super::Within;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Netplay {
    pub delay: Within<0, 10>,
    /// Where a hosted match waits for guests.
    pub listen: String,
    pub last_host: String,
}

impl Default for Netplay {
    fn default() -> Self {
        Self { delay: Within(2), listen: format!("0.0.0.0:{}", supercycle_netplay::PORT), last_host: String::new() }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Remote {
    pub enabled: bool,
    pub port: u16,
}

impl Default for Remote {
    fn default() -> Self {
        Self { enabled: false, port: supercycle_formats::remote::PORT }
    }
}
