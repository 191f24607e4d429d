//! What a header cannot say about particular games.

use supercycle_plain::Fill;

use crate::Header;

impl Header {
    /// The power-on work RAM that a game needs, if it reads memory that it never wrote and goes wrong on noise.
    pub fn power_on_ram(&self) -> Option<Fill> {
        match (&*self.title, &*self.serial) {
            ("POWERDRIVE" | "DEATH BRADE" | "RPG SAILORMOON" | "DIRT RACER", _) => Some(Fill::Ones),
            // The serial is Nichibutsu Arcade Classics.
            ("The Hurricanes", _) | (_, "AACJ") => Some(Fill::Zeros),
            _ => None,
        }
    }

    /// The byte that new save RAM holds. Ken Griffey Jr. Presents MLB and Super Keiba 2 crash on zeros, but Super
    /// Formation Soccer 95 takes its music volume from it unchecked.
    pub fn blank_save_byte(&self) -> u8 {
        if self.title == "S.F.S.95 della SerieA" { 0 } else { 0xFF }
    }
}
