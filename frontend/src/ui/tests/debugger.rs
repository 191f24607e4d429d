//! The debugger's panels.

use super::*;

impl Test {
    fn enter(&mut self, field: &str, text: &str) {
        self.type_in(field, text);
        self.ui.key_press(Key::Enter);
        self.settle();
    }

    fn value(&self, expression: &str) -> i64 {
        self.player().with_debugger(|open| open.debugger.evaluate(expression, open.focus).unwrap()).unwrap()
    }

    fn until_stopped(&mut self) {
        self.until(|test| test.player().paused);
    }
}

#[test]
fn the_debugger_breaks_steps_edits_and_saves_a_trace() {
    let mut test = Test::playing();
    test.click(&["Tools", "Debugger"]);
    test.type_in("Address, as $8000 or a symbol", "{$FFEA}");
    test.enter("Condition, as a == 3 && [$10] > 0", "{8} > 2");
    test.until_stopped();
    let nmi = test.value("{$FFEA}");
    assert!(test.shows("Breakpoint on the 65816") && test.shows("(NMI)") && test.value("pc") == nmi);

    test.click(&["Remove", "Trace", "Log the 65816", "Step: Into"]);
    test.until_stopped();
    // The handler begins with REP and PHA.
    assert_eq!(test.value("pc"), nmi + 2);
    test.key("F1");
    test.until_stopped();
    test.click(&["Back: Over"]);
    test.until_stopped();
    assert_eq!(test.value("pc"), nmi + 2);
    test.click(&["Save the log"]);
    assert!(test.file("home/traces/Supercycle 001.txt").contains("PHA"));

    test.click(&["Tiles", "Maps", "Sprites", "Palette", "Writes", "Symbols", "SPC700", "65816", "Memory"]);
    test.enter("Go to memory", "$7F0000");
    test.enter("New bytes, as 01 FF", "12 34");
    test.click(&["Close the debugger"]);
    test.until(|test| test.player().ask(|session| session.console.peek(0x7F_0001)) == Some(0x34));
}
