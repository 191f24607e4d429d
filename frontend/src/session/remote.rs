//! Writes to memory by another program.

use supercycle_formats::remote::Place;

use super::Session;

impl Session {
    /// Succeeds only if all of `bytes` can be read back. The user hears of a refusal, as the program may not.
    pub fn write_memory(&mut self, place: Place, bytes: &[u8]) -> Result<(), &'static str> {
        let refusal = match self.tape {
            Some(_) => Some("a movie is being recorded or played"),
            None => self.may_alter().err().map(|_| "a netplay match is being played"),
        };
        if let Some(why) = refusal {
            self.services.notices.hint(&format!("Another program may not write to memory while {why}"));
            return Err(why);
        }
        if place.write(&mut self.console, bytes)? {
            self.history.cut();
            self.watch_battery();
        }
        Ok(())
    }
}
