//! `run`, `info`, `suite` and `fetch`, as an author of homebrew calls them.

#[path = "../../core/tests/common/program.rs"]
mod program;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use program::Program;
use supercycle_harness::suite::{manifest, unfounded_scores};
use tempfile::{TempDir, tempdir};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const STP: u8 = 0xDB;

/// The exit code, and all that was printed.
fn call(folder: &TempDir, words: &str) -> (i32, String) {
    let arguments = words.split(' ');
    let output =
        Command::new(env!("CARGO_BIN_EXE_supercycle-test")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Counts vblanks at $10 with a red screen, and at the fifth prints `text`, exits with `code` at $9000, and stops.
fn counter(text: &str, code: u8) -> Vec<u8> {
    let mut program = Program::new();
    let top = program
        .store(0x10, &[0])
        .store(0x2121, &[0])
        .store(0x2122, &[0x1F])
        .store(0x2122, &[0])
        .store(0x2100, &[15])
        .at;
    program
        .wait_for_vblank(false)
        .wait_for_vblank(true)
        .bytes(&[0xE6, 0x10, 0xA5, 0x10, 0xC9, 5, 0xF0, 3])
        .absolute(0x4C, top);
    text.bytes().for_each(|byte| _ = program.store(0x21FC, &[byte]));
    program.absolute(0x4C, 0x9000).org(0x9000).store(0x21FD, &[code]).store(0x10, &[0x77]).bytes(&[STP]).image.clone()
}

const LABELS: &[u8] = b"al 000010 .count\nal 809000 .finish\n";

#[test]
fn each_exit_code_has_its_meaning() {
    let folder = folder_with(&[("a.sfc", &counter("hi", 0)), ("b.sfc", &counter("", 3)), ("a.sym", LABELS)]);
    let calls = [
        ("a.sfc --frames 2", 0),
        ("a.sfc --frames 9 --until count=02 --expect 7E0010!=03", 0),
        ("a.sfc --frames 9 --until pc=finish --expect count=05 --expect pc=9000", 0),
        ("a.sfc --frames 9 --until stp --expect $00:0010=77", 0),
        ("a.sfc --frames 9 --port --until text=hi --expect exit", 0),
        ("a.sfc --frames 9 --until stp --expect count=$0078", 1),
        ("b.sfc --frames 9 --port", 1),
        ("a.sfc --frames 9 --port --until text=bye", 1),
        ("a.sfc --frames 9 --expect nobody=01", 2),
        ("a.sfc --frames 9 --expect count=1", 2),
        ("a.sfc --frames 9 --expect text=hi", 2),
        ("a.sym --frames 9", 2),
        ("a.sfc --frames 3 --until stp", 3),
        ("a.sfc --frames 3 --port", 3),
        // The STP is at $900A, so the CPU never runs what follows it.
        ("a.sfc --frames 9 --until pc=900B", 3),
        ("a.sfc --frames 1 --expect 5000!=00", 1),
        ("a.sfc --frames 1 --screenshot g.png --save-state s", 0),
        ("a.sfc --frames 1 --expect picture=g.png --screenshot g.png", 2),
        ("a.sfc --frames 1 --load-state s --screenshot s", 2),
        ("a.sfc --frames 1 --load-state s --save-state s", 0),
    ];
    for (words, code) in calls {
        let (found, printed) = call(&folder, &format!("run {words} --symbols a.sym"));
        assert_eq!(found, code, "{words}: {printed}");
    }
}

#[test]
fn a_failure_shows_both_values_the_frame_the_registers_and_the_last_instructions() {
    let folder = folder_with(&[("a.sfc", &counter("", 0)), ("a.sym", LABELS)]);
    let (_, printed) = call(&folder, "run a.sfc --frames 30 --expect count=05 --symbols a.sym");
    let parts = [
        "expected count=05",
        "actual 77 at $000010",
        "in frame 29",
        "A=0077",
        "STA $21FD       $009002 (finish+2)",
        "STP",
    ];
    assert!(parts.iter().all(|part| printed.contains(part)), "{printed}");
}

#[test]
fn frames_count_from_a_loaded_state_and_memory_can_be_dumped() {
    let folder = folder_with(&[("a.sfc", &counter("", 0)), ("b.sfc", &counter("", 1))]);
    // The count rises just after each frame but the first has ended.
    assert_eq!(call(&folder, "run a.sfc --frames 2 --expect 10=01 --save-state s").0, 0);
    assert_eq!(call(&folder, "run a.sfc --frames 2 --load-state s --dump 7E0010/1=count --dump cgram=colours").0, 0);
    assert_eq!(
        (read(&folder, "count"), fs::read(folder.path().join("colours")).unwrap()[..2].to_vec()),
        ("\x03".into(), vec![0x1F, 0])
    );
    assert!(call(&folder, "run b.sfc --frames 1 --load-state s").1.contains("another ROM"));
}

#[test]
fn strict_names_each_fault_with_its_symbol() {
    let mut program = Program::new();
    program.load(0x10).store(0x2100, &[15]).store(0x2118, &[0]).store(0x2104, &[0]).store(0x4206, &[1]).load(0x4214);
    program.store(0x4200, &[1]).wait_for_vblank(true).nops(40).load(0x4218);
    // Puts the echo buffer on this very code, and loops.
    program.upload(&[0x8F, 0x6D, 0xF2, 0x8F, 0x02, 0xF3, 0x8F, 0x6C, 0xF2, 0x8F, 0x00, 0xF3, 0x2F, 0xFE]).forever();
    let folder = folder_with(&[
        ("a.sfc", &program.image),
        ("clean.sfc", &counter("", 0)),
        ("a.sym", b"al 000010 .count\nal 008000 .reset"),
    ]);
    let (code, printed) = call(&folder, "run a.sfc --frames 4 --strict --symbols a.sym --power-on-ram zeros");
    let faults = [
        "never written, at $7E0010 (count), by $008003 (reset+3)",
        "VRAM write",
        "OAM write",
        "read too early",
        "automatic read",
        "code at $0200",
    ];
    assert!(code == 1 && faults.iter().all(|fault| printed.contains(fault)), "{printed}");
    assert_eq!(call(&folder, "run clean.sfc --frames 6 --strict"), (0, String::new()));
}

#[test]
fn seeds_find_a_dependence_on_power_on_ram() {
    let image = Program::new().load(0x10).bytes(&[0x29, 0x07, 0x85, 0x11, STP]).image.clone();
    let folder = folder_with(&[("a.sfc", &image)]);
    let (code, printed) = call(&folder, "run a.sfc --frames 1 --seeds 200 --expect 11!=00");
    let seed = printed.strip_prefix("with --seed ").unwrap().split(':').next().unwrap();
    assert_eq!((code, call(&folder, &format!("run a.sfc --frames 1 --seed {seed} --expect 11=00")).0), (1, 0));
}

#[test]
fn info_gives_the_board_and_its_tier() {
    let info: serde_json::Value =
        serde_json::from_str(&call(&folder_with(&[("a", &counter("", 0))]), "info a --json").1).unwrap();
    assert_eq!([&info["title"], &info["board"], &info["tier"]], ["SUPERCYCLE TEST", "LoROM", "Core"]);
}

const MANIFEST: &str = "\u{FEFF}[defaults]\r\nrom = 'a.sfc'\r\nframes = 9\r\n
[[case]]\nname = 'good'\nuntil = 'stp'\nboard = 'lorom'
[[case]]\nname = '<i>bad'\nport = true\nexpect = ['picture=red.png']
[[case]]\nname = 'idle'
[[case]]\nname = 'absent'\nrom = 'b.sfc'\nuntil = 'stp'
[[case]]\nname = 'known'\nexpect = '10=00'\nknown_failure = 'it counts'
[[case]]\nname = 'mended'\nexpect = '10=77'\nknown_failure = 'it counts'
[[case]]\nname = 'misnamed'\nuntil = 'stp'\nboard = 'HiROM'
[[case]]\nname = 'recorded'\nexpect = 'frames=run.frames'";

fn statuses(folder: &TempDir, name: &str) -> String {
    let report: serde_json::Value = serde_json::from_str(&read(folder, name)).unwrap();
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["status"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_suite_gives_each_verdict_blesses_and_compares_with_a_baseline() {
    let hostile = "</pre><script>]]>\x1B[2J";
    let folder = folder_with(&[("a.sfc", &counter(hostile, 0)), ("t.suite.toml", MANIFEST.as_bytes())]);
    let (code, printed) = call(&folder, "suite --json old.json --junit out/j.xml --html out/r.html");
    assert_eq!(statuses(&folder, "old.json"), "passed failed error skipped known_failure failed error failed");
    assert!(code == 1 && printed.ends_with("1 passed, 5 failed, 1 skipped, 1 known to fail\n"), "{printed}");
    for report in [read(&folder, "out/j.xml"), read(&folder, "out/r.html")] {
        assert!(report.contains("&lt;script&gt;") && !report.contains("<script") && !report.contains("<i>"));
    }
    assert!(!call(&folder, "run a.sfc --frames 9 --port").1.contains('\x1B'));

    call(&folder, "suite --bless");
    let (_, printed) = call(&folder, "suite --baseline old.json --no-skips --json new.json");
    assert!(
        printed.contains("t/<i>bad: failed -> passed") && printed.contains("t/absent: skipped -> failed"),
        "{printed}"
    );
    assert_eq!(call(&folder, "suite --filter good --filter recorded --shard 2/2"), (0, "1 passed, 0 failed\n".into()));

    // Now the screen is green, from the first frame on.
    let mut green = counter(hostile, 0);
    let colour = green.iter().position(|&byte| byte == 0x1F).unwrap();
    green[colour] = 0xE0;
    fs::write(folder.path().join("a.sfc"), green).unwrap();
    let (_, printed) = call(&folder, "suite --html r.html");
    assert!(
        printed.contains("57344 other pixels, the first at 0,0") && printed.contains("first difference in frame 0"),
        "{printed}"
    );
    assert_eq!(read(&folder, "r.html").matches("<img").count(), 3);
}

#[test]
fn a_manifest_cannot_write_outside_its_folders() {
    let outside = "[sources.s]\nrepository='a/b'\nauthor=''\nlicence=''\nprovenance=''\n[[case]]\nsource='s'\nrom='../../../x'\nblob='0123456789012345678901234567890123456789'";
    let golden = "[[case]]\nrom='a.sfc'\nframes=1\nexpect='picture=../x.png'";
    let folder = folder_with(&[
        ("a.sfc", &counter("", 0)),
        ("a.toml", outside.as_bytes()),
        ("b.toml", golden.as_bytes()),
        ("c.toml", b"[[case]]\nrom='a.sfc'\nexpects=1"),
    ]);
    assert!(call(&folder, "fetch a.toml --clone .").1.contains("must stay within"));
    assert!(call(&folder, "suite b.toml --bless").1.contains("within the manifest's folder"));
    assert!(call(&folder, "suite c.toml").1.contains("unknown field `expects`"));
}

#[test]
fn keys_that_would_be_ignored_are_refused_and_a_failing_run_is_not_blessed() {
    let folder = folder_with(&[("a.sfc", &counter("", 0))]);
    let verdict = |keys: &str| {
        fs::write(folder.path().join("t.toml"), format!("[[case]]\nrom='a.sfc'\nframes=9\n{keys}")).unwrap();
        call(&folder, "suite t.toml --bless").0
    };
    let ignored =
        ["movie='m'\nregion='pal'", "load_state='s'\nseed=1", "until='stp'\nseeds=0", "until='stp'\nblob='1'"];
    assert_eq!(ignored.map(verdict), [2; 4]);
    assert!(verdict("expect=['picture=g.png', '10=00']") == 1 && !folder.path().join("g.png").exists());
}

#[test]
fn blessing_spares_a_known_failure_and_checks_every_seed() {
    let folder = folder_with(&[("a.sfc", &counter("", 0)), ("known.frames", b"0 0\n")]);
    let bless = |keys: &str, more: &str| {
        fs::write(folder.path().join("t.toml"), format!("[[case]]\nrom='a.sfc'\nframes=9\n{keys}")).unwrap();
        call(&folder, &format!("suite t.toml --bless{more}"))
    };
    assert_eq!(bless("expect='frames=known.frames'\nknown_failure='wrong'", "").0, 0);
    assert_eq!(read(&folder, "known.frames"), "0 0\n");

    // The program leaves $20 as power-on made it, and only the first seed makes it so.
    call(&folder, "run a.sfc --frames 1 --dump 20/4=noise");
    let noise: String =
        fs::read(folder.path().join("noise")).unwrap().iter().map(|byte| format!("{byte:02X}")).collect();
    let (code, printed) = bless(&format!("seeds=2\nexpect=['picture = SHOT.PNG', '1F + 1 = {noise}']"), "");
    assert!(code == 1 && printed.contains("with --seed 1") && folder.path().join("SHOT.PNG").exists(), "{printed}");

    assert!(bless("until='stp'", " --junit t.toml").1.contains("would overwrite"));
    assert!(read(&folder, "t.toml").starts_with("[[case]]"));
}

#[test]
fn fetch_takes_a_rom_from_its_repository_by_its_hash() {
    let rom = counter("", 0);
    let manifest = |blob: &str| {
        format!(
            "[sources.s]\nrepository='a/b'\nauthor=''\nlicence=''\nprovenance=''\n[[case]]\nsource='s'\nrom='r/x.sfc'\nblob='{blob}'\nframes=9\nuntil='stp'"
        )
    };
    let folder = folder_with(&[
        ("t.suite.toml", manifest(&manifest::blob_id(&rom)).as_bytes()),
        ("other.toml", manifest(&"0".repeat(40)).as_bytes()),
    ]);
    let repository = folder.path().join("host/a/b");
    fs::create_dir_all(&repository).unwrap();
    fs::write(repository.join("x.sfc"), &rom).unwrap();
    for words in ["init -q", "add x.sfc", "-c user.name=test -c user.email=test@example.com commit -qm rom"] {
        assert!(Command::new("git").current_dir(&repository).args(words.split(' ')).status().unwrap().success());
    }
    assert_eq!(call(&folder, "suite").1.lines().last(), Some("0 passed, 0 failed, 1 skipped"));
    assert_eq!(call(&folder, "fetch --host host"), (0, "1 fetched, 0 not found\n".into()));
    assert_eq!(call(&folder, "fetch --clone host/a/b --roms elsewhere"), (0, "1 fetched, 0 not found\n".into()));
    assert_eq!(call(&folder, "suite --no-skips").0, 0);
    assert_eq!(call(&folder, "fetch other.toml --clone host/a/b").0, 1);
    assert!(call(&folder, "suite other.toml").1.contains("git blob id"));
}

#[test]
fn no_scored_case_rests_on_a_best_effort_board() {
    let entries = manifest::find(&[PathBuf::from(ROOT).join("tests/suites")], Path::new("")).unwrap();
    assert_eq!(entries.iter().filter(|entry| entry.basis.is_some()).count(), 330);
    assert_eq!(unfounded_scores(&entries), [""; 0]);
}

#[test]
fn the_honesty_gate_can_fail() {
    let cases = "[defaults]\nrom='x'\nbasis='corroborated'\n[[case]]\nname='dsp'\nboard='S-DD1'\n[[case]]\nname='unnamed'\n[[case]]\nname='plain'\nboard='LoROM'";
    let folder = folder_with(&[("t.suite.toml", cases.as_bytes())]);
    assert_eq!(
        unfounded_scores(&manifest::find(&[folder.path().into()], Path::new("")).unwrap()),
        ["t/dsp", "t/unnamed"]
    );
}

#[test]
fn a_manifest_is_found_whatever_the_case_of_its_suffix() {
    let folder =
        folder_with(&[("a.sfc", &counter("", 0)), ("A.Suite.TOML", b"[[case]]\nrom='a.sfc'\nframes=9\nport=true")]);
    assert_eq!(call(&folder, "suite --filter A/a.sfc"), (0, "1 passed, 0 failed\n".into()));
}
