//! Files that would make the runner wait, swell or write elsewhere.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::{TempDir, tempdir};

fn folder_with_game() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("g.sfc"), include_bytes!("../../../tests/cartridges/game.sfc")).unwrap();
    folder
}

#[track_caller]
fn is_refused(folder: &TempDir, words: &str, reason: &str) {
    let mut runner = Command::new(env!("CARGO_BIN_EXE_supercycle-test"));
    let output = runner.current_dir(folder).args(words.split(' ')).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && printed.contains(reason), "{words}: {printed}");
}

fn suite_is_refused(folder: &TempDir, manifest: &str, reason: &str) {
    fs::write(folder.path().join("t.suite.toml"), manifest).unwrap();
    is_refused(folder, "suite t.suite.toml --bless", reason);
}

#[test]
fn a_pipe_or_a_huge_file_is_refused_unread() {
    let folder = folder_with_game();
    assert!(Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    fs::File::create(folder.path().join("huge")).unwrap().set_len(257 << 20).unwrap();
    for (file, reason) in [("pipe", "a pipe or a device"), ("huge", "larger than the limit")] {
        is_refused(&folder, &format!("info {file}"), reason);
        is_refused(&folder, &format!("run {file} --frames 1"), reason);
        for option in ["movie ", "load-state ", "symbols ", "script ", "expect picture=", "expect frames="] {
            is_refused(&folder, &format!("run g.sfc --frames 1 --{option}{file}"), reason);
        }
    }
}

#[test]
fn a_small_manifest_cannot_fill_the_memory() {
    let folder = folder_with_game();
    let copied = format!("[defaults]\nrom='g.sfc'\ninput='{}'\n{}", " ".repeat(70_000), "[[case]]\n".repeat(1000));
    suite_is_refused(&folder, &copied, "larger than the limit of 64 MiB");
    suite_is_refused(&folder, &format!("case = [{}]", "{},".repeat(250_000)), "500000 keys and values");
    let pictures = format!("[[case]]\nrom='g.sfc'\nframes=1\nexpect=[{}]", "'picture=g.png',".repeat(17));
    suite_is_refused(&folder, &pictures, "limit of 16 golden files");
}

#[test]
fn blessing_follows_no_link_out_of_the_folder() {
    let (folder, outside) = (folder_with_game(), tempdir().unwrap());
    fs::write(outside.path().join("notes"), "mine").unwrap();
    for (link, target) in [("old.frames", "notes"), ("new.frames", "absent"), ("golden", "")] {
        symlink(outside.path().join(target), folder.path().join(link)).unwrap();
    }
    for golden in ["old.frames", "new.frames", "golden/deep/new.frames"] {
        let manifest = format!("[[case]]\nrom='g.sfc'\nframes=1\nexpect='frames={golden}'");
        suite_is_refused(&folder, &manifest, "within the manifest's folder");
    }
    assert_eq!(fs::read_to_string(outside.path().join("notes")).unwrap(), "mine");
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 1);
}
