//! Starting and following a netplay match.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::mpsc;

use anyhow::Context;
use supercycle_netplay::{Code, MOST_DELAY, MOST_PLAYERS, PORT, Phase, Status};

use super::{Player, Screen};
use crate::input::Action;
use crate::session::Session;
use crate::settings::Within;

/// The command line's part.
#[derive(clap::Args)]
#[command(next_help_heading = "Netplay and remote control")]
pub struct NetworkArguments {
    /// Host a match, and print its code
    #[arg(long, conflicts_with_all = ["join", "movie"])]
    host: bool,
    /// How many play in the hosted match
    #[arg(long, value_name = "2-4", default_value_t = 2, requires = "host")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=i64::from(MOST_PLAYERS)))]
    players: u8,
    /// Where to wait for guests, such as 7000, 192.168.1.5 or [::]:7000
    #[arg(long, value_name = "ADDRESS", requires = "host", value_parser = listening_address)]
    listen: Option<SocketAddr>,
    /// Join the match at this name or address, which may end in :PORT
    #[arg(long, value_name = "HOST", conflicts_with = "movie")]
    join: Option<String>,
    /// The host's code. Without it, the window asks
    #[arg(long, requires = "join")]
    code: Option<Code>,
    /// Join as a spectator
    #[arg(long, requires = "code")]
    watch: bool,
    /// Hold your own input back by this many frames in a match
    #[arg(long, value_name = "0-10", value_parser = clap::value_parser!(u32).range(0..=i64::from(MOST_DELAY)))]
    delay: Option<u32>,
    /// Take RetroArch's network commands from programs on this computer
    #[arg(long)]
    remote: bool,
}

/// A match that starts once the game is open and the host's name has been looked up.
enum Plan {
    Host { address: SocketAddr, players: u8 },
    Join { found: mpsc::Receiver<anyhow::Result<SocketAddr>>, code: Code, watch: bool },
    Ask,
}

/// What has been typed into the dialog.
pub struct Form {
    pub players: u8,
    pub listen: String,
    pub host: String,
    pub code: String,
    /// The dialog opens at the code.
    pub is_guests: bool,
}

#[derive(Default)]
pub struct Netplay {
    pub form: Option<Form>,
    /// Why the last match ended, or did not start.
    pub trouble: Option<String>,
    /// From the command line, until the user sets another.
    pub delay: Option<Within<0, 10>>,
    plan: Option<Plan>,
    /// Only where the command line asked, as a desktop may keep the output in a log.
    prints_code: bool,
    has_begun: bool,
}

/// An address with or without its port.
fn numeric_address(text: &str) -> Option<SocketAddr> {
    let bare = || text.trim_matches(['[', ']']).parse().ok().map(|address: IpAddr| (address, PORT).into());
    text.parse().ok().or_else(bare)
}

fn listening_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim();
    let port = text.parse().ok().map(|port: u16| ([0, 0, 0, 0], port).into());
    port.or(numeric_address(text)).ok_or(format!("{text:?} is neither a port nor an address such as 0.0.0.0:{PORT}"))
}

/// A host listens on IPv4 unless it is told otherwise, so that is preferred.
fn look_up(text: &str) -> anyhow::Result<SocketAddr> {
    if let Some(address) = numeric_address(text) {
        return Ok(address);
    }
    let found = if text.contains(':') { text.to_socket_addrs() } else { (text, PORT).to_socket_addrs() };
    let context = || format!("The host {text:?} was not found");
    found.with_context(context)?.min_by_key(SocketAddr::is_ipv6).with_context(context)
}

impl Player {
    pub fn use_network_arguments(&mut self, arguments: NetworkArguments) {
        self.remote.is_forced = arguments.remote;
        self.netplay.delay = arguments.delay.map(Within);
        let form = self.netplay_form();
        form.players = arguments.players;
        form.listen = arguments.listen.map_or(form.listen.clone(), |address| address.to_string());
        form.code = arguments.code.as_ref().map(Code::to_string).unwrap_or_default();
        if let Some(host) = arguments.join {
            (form.host, form.is_guests) = (host, true);
            match arguments.code {
                Some(_) => self.join_match(arguments.watch),
                None => self.netplay.plan = Some(Plan::Ask),
            }
        } else if arguments.host {
            self.netplay.prints_code = true;
            self.host_match();
        }
    }

    pub fn netplay_form(&mut self) -> &mut Form {
        let (listen, host) = (&self.settings.netplay.listen, &self.settings.netplay.last_host);
        let form =
            || Form { players: 2, listen: listen.clone(), host: host.clone(), code: String::new(), is_guests: false };
        self.netplay.form.get_or_insert_with(form)
    }

    pub fn host_match(&mut self) {
        let form = self.netplay_form();
        let (address, players) = (listening_address(&form.listen), form.players);
        self.plan(address.map(|address| Plan::Host { address, players }));
    }

    pub fn join_match(&mut self, watch: bool) {
        let form = self.netplay_form();
        let (host, code) = (form.host.trim().to_owned(), form.code.parse::<Code>());
        let plan = match code {
            _ if host.is_empty() => Err("Type the host's name or address".into()),
            Err(error) => Err(format!("That is not a code: {error}")),
            Ok(code) => {
                let ((sender, found), notices) = (mpsc::channel(), self.services.notices.clone());
                std::thread::spawn(move || {
                    let _ = sender.send(look_up(&host));
                    notices.wake_ui();
                });
                Ok(Plan::Join { found, code, watch })
            }
        };
        self.plan(plan);
    }

    fn plan(&mut self, plan: Result<Plan, String>) {
        self.netplay.trouble = plan.as_ref().err().cloned();
        self.netplay.plan = Some(plan.unwrap_or(Plan::Ask));
        self.services.notices.wake_ui();
    }

    pub fn leave_match(&mut self) {
        self.netplay.plan = None;
        self.tell(Session::leave_match);
    }

    pub fn is_looking_up_host(&self) -> bool {
        matches!(self.netplay.plan, Some(Plan::Join { .. }))
    }

    pub fn match_status(&self) -> Option<Status> {
        self.ask(|session| session.netplay.as_ref().map(|netplay| netplay.game.status())).flatten()
    }

    pub fn match_delay(&self) -> Within<0, 10> {
        self.netplay.delay.unwrap_or(self.settings.netplay.delay)
    }

    /// Whether a match decides that the game runs, or that it stands still, whatever is on the screen.
    pub(super) fn match_wants_running(&self) -> Option<bool> {
        let is_in_match = self.ask(|session| session.netplay.is_some()) == Some(true);
        (is_in_match || self.netplay.plan.is_some()).then_some(is_in_match)
    }

    /// Says why, if a match does not allow an action. The session refuses what only it can do.
    pub(super) fn match_refuses(&self, action: Action) -> bool {
        let allows = |session: &Session| match action {
            Action::Pause | Action::FrameAdvance | Action::ToggleFastForward | Action::SlowMotion => {
                session.may_alter()
            }
            Action::Reset | Action::PowerCycle if session.is_guest() => {
                anyhow::bail!("Only the host can reset the game")
            }
            _ => Ok(()),
        };
        self.ask(allows).is_some_and(|result| !self.services.notices.report(result))
    }

    /// Starts a planned match, and shows or hides the dialog as the match goes.
    pub(super) fn follow_match(&mut self) {
        if !self.is_opening
            && let Some(plan) = self.netplay.plan.take()
        {
            self.carry_out(plan);
        }
        let delay = self.match_delay().0 as u8;
        let mut session = self.emulator.session.lock();
        let ending = session.as_mut().and_then(|session| session.match_ending.take());
        let game = session.as_mut().and_then(|session| session.netplay.as_mut()).map(|netplay| &mut netplay.game);
        let is_playing = game.is_some_and(|game| {
            game.set_delay(delay);
            game.status().phase == Phase::Playing
        });
        if ending.is_some() {
            // Before the session is let go, so that a guest's own game does not run a frame.
            self.emulator.order(|orders| orders.running = false);
        }
        drop(session);
        if let Some(ending) = ending {
            self.show_trouble(ending);
        } else if is_playing && !std::mem::replace(&mut self.netplay.has_begun, true) {
            self.screens.retain(|screen| !matches!(screen, Screen::Netplay));
        }
    }

    fn carry_out(&mut self, plan: Plan) {
        let mut session = self.emulator.session.lock();
        let Some(open) = session.as_mut() else { return };
        let started = match &plan {
            Plan::Ask => Ok(()),
            &Plan::Host { address, players } => open.host(address, players).map(|code| {
                if !std::mem::take(&mut self.netplay.prints_code) {
                    return;
                }
                let port = open.netplay.as_ref().map_or(0, |netplay| netplay.game.address().port());
                // Nobody may be reading, which `println!` would take for a bug.
                let line = format!("Hosting on UDP port {port} with the code {code}\n");
                let _ = std::io::Write::write_all(&mut std::io::stdout(), line.as_bytes());
            }),
            Plan::Join { found, code, watch } => match found.try_recv() {
                Ok(address) => address.and_then(|address| open.join(address, code, *watch)),
                Err(_) => return self.netplay.plan = Some(plan),
            },
        };
        drop(session);
        self.return_to_game();
        (self.netplay.has_begun, self.fast_forward, self.slow_motion) = (false, false, false);
        match started {
            Ok(()) => self.show(Screen::Netplay),
            Err(error) => self.show_trouble(format!("{error:#}")),
        }
    }

    fn show_trouble(&mut self, text: String) {
        eprintln!("supercycle: {text}");
        self.netplay.trouble = Some(text);
        self.show(Screen::Netplay);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_or_an_address_may_stand_alone() {
        for (text, address) in [
            (" 7000 ", "0.0.0.0:7000"),
            ("127.0.0.1", "127.0.0.1:7845"),
            ("::", "[::]:7845"),
            ("[::1]", "[::1]:7845"),
            ("[::]:9", "[::]:9"),
        ] {
            assert_eq!(listening_address(text).unwrap().to_string(), address);
        }
        assert!(listening_address("70000").unwrap_err().contains("neither a port nor an address"));
    }
}
