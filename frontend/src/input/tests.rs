use super::*;

const NONE: Buttons = Buttons::empty();

fn tap(controls: &mut Controls, pad: usize, control: &str) {
    controls.pad_control(pad, control, true);
    controls.pad_control(pad, control, false);
}

#[test]
fn a_tap_between_two_polls_is_seen_once() {
    let mut controls = Controls::default();
    controls.key("Enter", true);
    controls.key("Enter", false);
    assert_eq!(
        [controls.poll(false).controllers.pads[0], controls.poll(false).controllers.pads[0]],
        [Buttons::START, NONE]
    );
}

#[test]
fn opposite_directions_are_blocked_unless_allowed() {
    let mut controls = Controls::default();
    ["Left", "Right", "Up"].into_iter().for_each(|key| controls.key(key, true));
    assert_eq!(controls.poll(false).controllers.pads[0], Buttons::UP);
    assert_eq!(controls.poll(true).controllers.pads[0], Buttons::UP | Buttons::LEFT | Buttons::RIGHT);
}

#[test]
fn a_chord_hides_its_parts_and_fires_once() {
    let mut controls = Controls::default();
    ["Alt", "Enter", "Enter"].into_iter().for_each(|key| controls.key(key, true));
    assert_eq!(controls.poll(false).controllers.pads[0], NONE);
    assert_eq!(controls.events, [Event::Hotkey(Action::Fullscreen)]);
}

#[test]
fn turbo_is_down_half_of_the_time() {
    let mut controls = Controls::default();
    controls.set_bindings(&[(SECOND_KEYBOARD.into(), [(Action::TurboB, vec!["space".into()])].into())].into());
    controls.key("Space", true);
    let downs: String =
        (0..8).map(|_| if controls.poll(false).controllers.pads[1] == Buttons::B { 'B' } else { '.' }).collect();
    assert_eq!(downs, "B..BB..B");
}

#[test]
fn the_first_press_claims_a_port_and_bindings_follow_the_device() {
    let mut controls = Controls::default();
    controls.set_bindings(&[("stick".into(), [(Action::B, vec![]), (Action::Y, vec!["South".into()])].into())].into());
    controls.connect(0, "pad");
    controls.connect(1, "stick");
    tap(&mut controls, 1, "South");
    tap(&mut controls, 0, "South");
    assert_eq!(controls.poll(false).controllers.pads[..2], [Buttons::Y, Buttons::B]);
}

#[test]
fn a_pad_that_comes_back_has_its_port_again() {
    let mut controls = Controls::default();
    for (pad, name) in ["first", "second"].into_iter().enumerate() {
        controls.connect(pad, name);
        controls.pad_control(pad, "South", true);
    }
    controls.poll(false);
    controls.events.clear();
    controls.disconnect(0);
    controls.disconnect(1);
    controls.connect(7, "second");
    assert_eq!(
        controls.events[..3],
        [Event::Unplugged { port: 0 }, Event::Unplugged { port: 1 }, Event::Returned { port: 1 }]
    );
    tap(&mut controls, 7, "East");
    assert_eq!(controls.poll(false).controllers.pads[..2], [NONE, Buttons::A]);
}

#[test]
fn the_press_that_closes_a_menu_does_not_reach_the_game() {
    let mut controls = Controls::default();
    controls.set_mode(Mode::Menu);
    controls.key("Enter", true);
    controls.set_mode(Mode::Game);
    assert_eq!(controls.poll(false).controllers.pads[0], NONE);
}

#[test]
fn a_stick_has_some_play_between_press_and_release() {
    let mut controls = Controls::default();
    controls.connect(0, "pad");
    let lefts = [-0.4, -0.6, -0.4, -0.2].map(|value| {
        gamepads::move_axis(&mut controls, 0, gilrs::Axis::LeftStickX, 0, value);
        controls.poll(false).controllers.pads[0] == Buttons::LEFT
    });
    assert_eq!(lefts, [false, true, true, false]);
}

#[test]
fn the_mouse_moves_a_mouse_and_aims_a_gun_with_buttons_that_can_be_bound() {
    use supercycle::{Device, Pointer, PointerButtons};
    let mut controls = Controls::default();
    controls.pointing.plug([Device::Mouse, Device::Pad]);
    controls.pointing.moved(2.5, -1.0);
    controls.key("MouseLeft", true);
    let pointer = |controls: &mut Controls, index: usize| controls.poll(false).controllers.pointers[index];
    assert_eq!(pointer(&mut controls, 0), Pointer { x: 2, y: -1, buttons: PointerButtons::PRIMARY });
    controls.key("MouseLeft", false);
    // The half count left over is kept for the next frame.
    controls.pointing.moved(0.5, 0.0);
    assert_eq!(pointer(&mut controls, 0), Pointer { x: 1, ..Pointer::default() });

    controls.pointing.plug([Device::Pad, Device::SuperScope]);
    controls.pointing.aim = Some([100.7, 50.2]);
    controls.set_bindings(&[(KEYBOARD.into(), [(Action::GunPause, vec!["G".into()])].into())].into());
    controls.key("G", true);
    assert_eq!(pointer(&mut controls, 1), Pointer { x: 100, y: 50, buttons: PointerButtons::PAUSE });
}

#[test]
fn a_multitap_gives_five_pads_a_player_each() {
    let mut controls = Controls::default();
    controls.pointing.plug([supercycle::Device::Pad, supercycle::Device::Multitap]);
    for pad in 0..6 {
        controls.connect(pad, "pad");
        controls.pad_control(pad, "South", true);
    }
    assert_eq!(
        controls.poll(false).controllers.pads.map(|pad| pad == Buttons::B),
        [true, true, true, true, true, false, false, false]
    );
}
