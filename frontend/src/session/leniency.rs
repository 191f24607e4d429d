//! The switches for old ROM hacks.

use super::Session;
use crate::rewind::History;

impl Session {
    /// Says once for each fault that there is a switch for it.
    pub(super) fn offer_leniency(&mut self) {
        let (wanted, seen) = (self.console.wanted_leniency(), &mut self.faults_seen);
        for (wanted, seen, fault, switch) in [
            (wanted.echo, &mut seen.echo, "echo is overwriting its sound data. If it sounds wrong", "Lenient echo"),
            (wanted.vram, &mut seen.vram, "writes to VRAM come too late. If it looks wrong", "Lenient VRAM"),
        ] {
            if wanted && !std::mem::replace(seen, true) {
                self.services.notices.hint(&format!("This game's {fault}, try Game > Cartridge > {switch}"));
            }
        }
    }

    /// A movie brings its own switches, which end with it.
    pub(super) fn return_to_own_leniency(&mut self) {
        if std::mem::replace(&mut self.setup.power_on.leniency, self.game.leniency) != self.game.leniency {
            let state = self.console.snapshot();
            (self.console, self.history) = (self.setup.console(&[]), History::default());
            self.console.restore(&state).expect("a snapshot of this game");
        }
    }
}

#[cfg(test)]
mod tests {
    use supercycle::Leniency;
    use supercycle_formats::movie::{Movie, Start};

    use crate::game::BUILT_IN;
    use crate::session::tests::{NONE, open, run};
    use crate::testing::Home;

    #[test]
    fn lost_vram_writes_bring_an_offer_and_a_movie_has_its_own_switches() {
        // Turns the screen on, then writes a counter to $2118 for ever.
        let (home, mut image) = (Home::new(), BUILT_IN.to_vec());
        image[..11].copy_from_slice(&[0xA9, 0x0F, 0x8D, 0x00, 0x21, 0x1A, 0x8D, 0x18, 0x21, 0x80, 0xFA]);
        image[0x7FFC..0x7FFE].copy_from_slice(&[0x00, 0x80]);
        let mut session = open(&home, "hack.sfc", &image);
        run(&mut session, NONE, 2);
        assert!(home.heard("Lenient VRAM") && !home.heard("Lenient echo"));

        let mut movie = Movie::new(&session.setup, Start::PowerOn(Vec::new()));
        (movie.power_on.leniency.echo, movie.inputs) = (true, vec![Default::default(); 2]);
        session.play_movie(&home.file("hack.scmovie", &movie.encode())).unwrap();
        run(&mut session, NONE, 2);
        assert!(session.console.leniency().echo);
        run(&mut session, NONE, 1);
        assert_eq!((session.console.leniency(), session.console.frame_count()), (Leniency::default(), 3));
    }
}
