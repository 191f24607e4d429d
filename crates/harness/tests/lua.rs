//! Lua scripts in `run` and `suite`.

use std::process::Command;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cartridges/game.sfc");

/// The exit code, and all that was printed.
fn call(folder: &tempfile::TempDir, arguments: &[&str]) -> (i32, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_supercycle-test")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run(script: &str, more: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.lua"), script).unwrap();
    call(&folder, &[&["run", GAME, "--frames", "40", "--script", "t.lua"], more].concat())
}

#[test]
fn a_scripts_end_decides_the_exit_code() {
    for (script, more, code, words) in [
        (
            "snes.wait(30) snes.hold('start', 3) print('go\\27') snes.exit()",
            &["--expect", "7E0000=02"][..],
            0,
            "go\u{FFFD}\n",
        ),
        ("snes.on_write(0x2100, function() snes.exit(4) end)", &["--port", "--expect", "stp"], 1, "exited with code 4"),
        ("snes.wait(2)\nassert(false, 'no')", &[], 1, "t.lua:2: no"),
        ("snes.exit()", &["--until", "stp"], 1, "the run ended first"),
        ("snes.wait(41) assert(false)", &[], 3, "still waiting"),
        ("snes.wait(40)", &[], 0, ""),
        ("x = = 1", &[], 2, "t.lua:1:"),
        ("io.write('')", &[], 1, "global 'io'"),
        ("io.write('')", &["--trust-script"], 0, ""),
    ] {
        let (found, output) = run(script, more);
        assert!(found == code && output.contains(words), "{script}: {found} {output}");
    }
}

#[test]
fn callbacks_leave_the_hashes_as_they_are() {
    assert_eq!(run("snes.on_write(0x2100, function() end, 0x100)", &["--hash"]), run("", &["--hash"]));
}

#[test]
fn a_manifest_names_a_script_but_cannot_trust_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("in")).unwrap();
    std::fs::write(folder.path().join("in/t.lua"), "assert(not io)").unwrap();
    for (key, code) in [("", 0), ("trust_script = true", 2)] {
        let manifest = format!("[[case]]\nrom = {GAME:?}\nframes = 1\nscript = 't.lua'\n{key}");
        std::fs::write(folder.path().join("in/a.suite.toml"), manifest).unwrap();
        assert_eq!(call(&folder, &["suite"]).0, code);
    }
}
