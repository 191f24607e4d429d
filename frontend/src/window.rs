//! The window and its event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Fullscreen, Icon, Window, WindowId};

use crate::folders::Folders;
use crate::input::{self, Action};
use crate::notices::Notices;
use crate::player::Player;
use crate::sound;
use crate::ui::{self, Menus};
use crate::video::{UiFrame, presenter};

/// A mouse may report a thousand times a second.
const SHORTEST_UI_FRAME: Duration = Duration::from_millis(8);
/// The console's mouse has 50 counts to the inch, far fewer than a computer's.
const MOUSE_SCALE: f64 = 0.25;
const GRAPHICS_RETRY: Duration = Duration::from_secs(1);

enum Message {
    BuildUiAt(Instant),
    PresenterEnded,
    #[cfg(unix)]
    Terminate,
}

struct Shown {
    window: Arc<Window>,
    instance: wgpu::Instance,
    input: egui_winit::State,
    presenter: Option<presenter::Running>,
    presenter_started: Instant,
    fullscreen: bool,
    /// The mouse is the console's, and so is hidden and kept in the window.
    grabbed: bool,
    title: String,
}

struct App {
    player: Player,
    menus: Menus,
    context: egui::Context,
    messages: EventLoopProxy<Message>,
    shown: Option<Shown>,
    build_ui_at: Option<Instant>,
    last_ui: Instant,
    failure: Option<anyhow::Error>,
}

/// `begin` gives the player its first orders.
pub fn run(folders: Folders, begin: impl FnOnce(&mut Player)) -> anyhow::Result<()> {
    let event_loop = EventLoop::with_user_event().build().context("there is no display to open a window on")?;
    let context = egui::Context::default();
    ui::prepare(&context);
    let messages = event_loop.create_proxy();
    context.set_request_repaint_callback(move |request| {
        if let Some(time) = Instant::now().checked_add(request.delay) {
            let _ = messages.send_event(Message::BuildUiAt(time));
        }
    });
    #[cfg(unix)]
    forward_signals(event_loop.create_proxy())?;

    let notices = Notices::new(context.clone());
    let (mut player, lines) = Player::new(folders, notices.clone());
    sound::device::keep_open(lines, player.emulator.wants_sound.clone(), notices.clone());
    input::gamepads::listen(player.emulator.controls.clone(), notices);
    begin(&mut player);

    let (now, messages) = (Instant::now(), event_loop.create_proxy());
    let mut app = App {
        player,
        menus: Menus::default(),
        context,
        messages,
        shown: None,
        build_ui_at: Some(now),
        last_ui: now,
        failure: None,
    };
    let ended = event_loop.run_app(&mut app);
    app.failure.take().map_or(ended.map_err(Into::into), Err)
}

#[cfg(unix)]
fn forward_signals(messages: EventLoopProxy<Message>) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
    std::thread::spawn(move || signals.forever().for_each(|_| _ = messages.send_event(Message::Terminate)));
    Ok(())
}

/// However the loop ends, a lost display and a panic included, the game is saved.
impl Drop for App {
    fn drop(&mut self) {
        self.player.terminate();
        self.player.store_settings();
    }
}

fn icon() -> Option<Icon> {
    let file = std::io::Cursor::new(include_bytes!("../../packaging/supercycle.png"));
    let mut reader = png::Decoder::new(file).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let image = reader.next_frame(&mut pixels).ok()?;
    Icon::from_rgba(pixels, image.width, image.height).ok()
}

impl App {
    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        // Three times the picture, under the menu bar.
        let attributes = Window::default_attributes()
            .with_title("Supercycle")
            .with_window_icon(icon())
            .with_theme(Some(winit::window::Theme::Dark))
            .with_inner_size(LogicalSize::new(878.0, 672.0 + ui::MENU_BAR_HEIGHT))
            .with_min_inner_size(LogicalSize::new(586.0, 448.0 + ui::MENU_BAR_HEIGHT));
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "supercycle", "supercycle");
        let window = Arc::new(event_loop.create_window(attributes)?);
        let display = Box::new(event_loop.owned_display_handle());
        let mut descriptor = wgpu::InstanceDescriptor::new_with_display_handle(display);
        descriptor.flags = wgpu::InstanceFlags::empty();
        let input = egui_winit::State::new(self.context.clone(), egui::ViewportId::ROOT, &window, None, None, None);
        self.shown = Some(Shown {
            window,
            instance: wgpu::Instance::new(descriptor.with_env()),
            input,
            presenter: None,
            presenter_started: Instant::now(),
            fullscreen: false,
            grabbed: false,
            title: String::new(),
        });
        self.start_presenter().context("no graphics driver can be used (Vulkan, OpenGL, Metal or DirectX 12)")
    }

    fn start_presenter(&mut self) -> anyhow::Result<()> {
        let Some(shown) = &mut self.shown else { return Ok(()) };
        let messages = self.messages.clone();
        let ended = move || _ = messages.send_event(Message::PresenterEnded);
        shown.presenter_started = Instant::now();
        shown.presenter =
            Some(presenter::start(&shown.window, &shown.instance, self.player.emulator.stage.clone(), ended)?);
        Ok(())
    }

    fn build_ui_by(&mut self, time: Instant) {
        self.build_ui_at = Some(self.build_ui_at.map_or(time, |planned| planned.min(time)));
    }

    fn build_ui(&mut self) {
        (self.build_ui_at, self.last_ui) = (None, Instant::now());
        let Some(shown) = &mut self.shown else { return };
        let mut input = shown.input.take_egui_input(&shown.window);
        self.menus.before_pass(&mut self.player, &mut input);
        let mut view = None;
        let mut output = self.context.run_ui(input, |ui| view = self.menus.show(&mut self.player, ui));
        let frame_height = self.player.ask(|session| session.picture.height).unwrap_or(224);
        let mut controls = self.player.emulator.controls.lock();
        let hover = self.context.pointer_hover_pos().map(|point| point * output.pixels_per_point);
        controls.pointing.aim = view.zip(hover).map(|(view, point)| view.pixel_at(point, frame_height));
        let playing = self.player.is_playing && !self.player.in_background;
        shown.grab(playing && controls.pointing.has_mouse());
        if shown.grabbed {
            output.platform_output.cursor_icon = egui::CursorIcon::None;
        } else if playing && controls.pointing.has_gun() {
            output.platform_output.cursor_icon = egui::CursorIcon::Crosshair;
        }
        drop(controls);
        shown.input.handle_platform_output(&shown.window, output.platform_output);
        if let Some(time) =
            output.viewport_output.values().find_map(|viewport| self.last_ui.checked_add(viewport.repaint_delay))
        {
            self.build_ui_at = Some(time);
        }

        let size = shown.window.inner_size();
        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let frame = UiFrame {
            shapes,
            pixels_per_point: output.pixels_per_point,
            size: [size.width.max(1), size.height.max(1)],
            view,
        };
        self.player.emulator.stage.show_ui(frame, output.textures_delta);
        shown.follow(&mut self.player);
    }
}

impl Shown {
    fn grab(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.grabbed, wanted) != wanted {
            // Each system has only one of the two ways, and with neither the mouse still works inside the window.
            let modes =
                if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined][..] } else { &[CursorGrabMode::None] };
            modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok());
        }
    }

    /// Brings the window into line with the player.
    fn follow(&mut self, player: &mut Player) {
        let stage = &player.emulator.stage;
        let title = player.game.as_ref().filter(|game| !game.location.is_built_in());
        let title = title.map_or("Supercycle".into(), |game| {
            format!("{} - Supercycle", game.location.name().replace(char::is_control, " "))
        });
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
        if std::mem::replace(&mut self.fullscreen, player.fullscreen) != player.fullscreen {
            self.window.set_fullscreen(player.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if std::mem::take(&mut player.wants_new_graphics) {
            stage.close();
        }
        let monitor = self.window.current_monitor().filter(|_| {
            self.presenter.as_ref().is_some_and(|running| running.waits_for_display)
                && player.settings.window.sync_to_display
        });
        let rate = monitor
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .filter(|&rate| rate > 0)
            .map(|rate| f64::from(rate) / 1000.0);
        if stage.display().reported != rate {
            stage.set_display(rate);
        }
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shown.is_none()
            && let Err(error) = self.open_window(event_loop)
        {
            self.failure = Some(error);
            event_loop.exit();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        match message {
            Message::BuildUiAt(time) => self.build_ui_by(time),
            Message::PresenterEnded => self.shown.iter_mut().for_each(|shown| shown.presenter = None),
            #[cfg(unix)]
            Message::Terminate => self.player.terminate(),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = &mut self.shown else { return };
        match &event {
            WindowEvent::KeyboardInput { event: key, is_synthetic, .. } => {
                let pressed = key.state.is_pressed();
                let mut controls = self.player.emulator.controls.lock();
                if let PhysicalKey::Code(code) = key.physical_key
                    && !(pressed && (*is_synthetic || key.repeat))
                {
                    controls.key(&input::key_name(code), pressed);
                }
                let has_news = !controls.events.is_empty();
                drop(controls);
                let is_for_menus = self.menus.has_keyboard() && !(key.repeat && key.physical_key == KeyCode::Escape);
                if is_for_menus || !pressed {
                    let _ = shown.input.on_window_event(&shown.window, &event);
                }
                if is_for_menus || has_news {
                    self.build_ui_by(Instant::now());
                }
                return;
            }
            WindowEvent::MouseInput { state, button, .. } => {
                // A click on the menu bar is not the game's, but one that is being bound must be heard.
                let over_menus = self.player.is_playing && !shown.grabbed && self.context.egui_wants_pointer_input();
                self.player
                    .emulator
                    .controls
                    .lock()
                    .key(&format!("Mouse{button:?}"), state.is_pressed() && !over_menus);
                if shown.grabbed && state.is_pressed() {
                    return;
                }
            }
            WindowEvent::Focused(focused) => {
                self.player.in_background = !focused;
                self.player.emulator.controls.lock().release_keys();
            }
            WindowEvent::CloseRequested => self.player.perform(Action::Quit),
            WindowEvent::DroppedFile(path) => self.player.open_dropped(path.clone()),
            _ => {}
        }
        let _ = shown.input.on_window_event(&shown.window, &event);
        self.build_ui_by(Instant::now());
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event
            && self.shown.as_ref().is_some_and(|shown| shown.grabbed)
        {
            self.player.emulator.controls.lock().pointing.moved(right * MOUSE_SCALE, down * MOUSE_SCALE);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let next_ui = |app: &Self| app.build_ui_at.map(|time| time.max(app.last_ui + SHORTEST_UI_FRAME));
        let next_retry = |app: &Self| {
            app.shown
                .as_ref()
                .filter(|shown| shown.presenter.is_none())
                .map(|shown| shown.presenter_started + GRAPHICS_RETRY)
        };
        if !self.player.has_quit && next_ui(self).is_some_and(|time| time <= Instant::now()) {
            self.build_ui();
        }
        if self.player.has_quit {
            return event_loop.exit();
        }
        if next_retry(self).is_some_and(|time| time <= Instant::now()) {
            let restarted = self.start_presenter().context("The graphics device is lost");
            if self.player.services.notices.report(restarted) {
                self.player.services.notices.say("Graphics restarted");
            }
        }
        let wake = next_ui(self).into_iter().chain(next_retry(self)).min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.player.terminate();
        self.player.store_settings();
        // The driver crashes if the connection to the display closes while the presenter still uses it.
        self.player.emulator.stage.close();
        let patience = Instant::now() + Duration::from_secs(3);
        let presenter = self.shown.as_ref().and_then(|shown| shown.presenter.as_ref());
        while presenter.is_some_and(|running| !running.thread.is_finished()) {
            if Instant::now() > patience {
                self.player.services.writer.wait();
                std::process::exit(0);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        self.shown = None;
    }
}
