use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use supercycle::Rom;
use supercycle_formats::patch::{PatchError, apply};

use crate::{GAME, revision, with_header};

const TITLE: usize = 0x7FC0;

fn ips(records: &[(usize, &[u8])]) -> Vec<u8> {
    let mut patch = b"PATCH".to_vec();
    for (offset, bytes) in records {
        patch.extend(&offset.to_be_bytes()[size_of::<usize>() - 3..]);
        patch.extend((bytes.len() as u16).to_be_bytes());
        patch.extend(*bytes);
    }
    [&patch[..], b"EOF"].concat()
}

fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value > 0x7F {
        bytes.push(value as u8 & 0x7F);
        value = (value >> 7) - 1;
    }
    [bytes, vec![value as u8 | 0x80]].concat()
}

fn sealed(signature: &[u8], source: &[u8], target: &[u8], body: &[u8]) -> Vec<u8> {
    let mut patch = [signature, &number(source.len()), &number(target.len()), body].concat();
    patch.extend(crc32fast::hash(source).to_le_bytes());
    patch.extend(crc32fast::hash(target).to_le_bytes());
    patch.extend(crc32fast::hash(&patch).to_le_bytes());
    patch
}

/// Turns `source` into [`revision`] of it.
fn ups(source: &[u8]) -> Vec<u8> {
    let offset = source.len() - GAME.len() + 0x7F00;
    let mut target = source.to_vec();
    target[offset] = 1;
    sealed(b"UPS1", source, &target, &[number(offset), vec![1, 0]].concat())
}

#[test]
fn ips_finds_out_whether_its_offsets_count_a_header() {
    // Swapping two letters of the title keeps the sum, but only in the right place.
    for shift in [0, 512] {
        for image in [GAME.to_vec(), with_header(GAME)] {
            let patched = apply(&ips(&[(TITLE + shift, b"US")]), &image, None).unwrap();
            assert_eq!((patched.ips_header, patched.guessed), (Some(shift == 512), false));
            assert_eq!(Rom::parse(&patched.bytes).unwrap().header().title, "USPERCYCLE");
        }
    }
}

#[test]
fn ips_without_a_valid_checksum_follows_the_file_and_says_so() {
    let patch = ips(&[(0x7D00, b"hack")]);
    let patched = apply(&patch, GAME, None).unwrap();
    assert!(patched.guessed && &patched.bytes[0x7D00..0x7D04] == b"hack");
    assert_eq!(&apply(&patch, GAME, Some(true)).unwrap().bytes[0x7B00..0x7B04], b"hack");
}

#[test]
fn ips_runs_growth_and_truncation() {
    let run = apply(b"PATCH\x02\x00\x00\0\0\x02\x00\x07EOF", GAME, Some(false)).unwrap().bytes;
    // 512 bytes past 128 KiB, rounded up to a 32 KiB bank.
    assert_eq!((run.len(), run[0x2_01FF], run[0x2_0200]), (0x2_8000, 7, 0));
    assert_eq!(apply(b"PATCHEOF\x01\x00\x00", GAME, Some(false)).unwrap().bytes.len(), 0x1_0000);
    assert_eq!(apply(b"PATCH\0\0\0\0\x05ab", GAME, None), Err(PatchError::Damaged("it ends early")));
}

#[test]
fn bps_has_four_actions() {
    let action = |kind: usize, length: usize| number((length - 1) << 2 | kind);
    let body = [
        &number(2)[..],
        b"me", // metadata
        &action(0, 3),
        &action(1, 2),
        b"xy",
        &action(3, 4),
        &number(3 << 1),
        &action(2, 2),
        &number(6 << 1),
        &action(2, 1),
        &number(8 << 1 | 1),
    ];
    let patch = sealed(b"BPS1", b"abcdefgh", b"abcxyxyxygha", &body.concat());
    assert_eq!(apply(&patch, b"abcdefgh", None).unwrap().bytes, b"abcxyxyxygha");
}

#[test]
fn a_copier_header_on_either_side_makes_no_difference() {
    for patch in [ups(GAME), ups(&with_header(GAME))] {
        for image in [GAME.to_vec(), with_header(GAME)] {
            assert!(Rom::parse(&apply(&patch, &image, None).unwrap().bytes).unwrap().bytes() == revision());
        }
    }
}

#[test]
fn a_patch_for_another_revision_gives_both_checksums() {
    let mut other = GAME.to_vec();
    other[0] ^= 1;
    let message = apply(&ups(GAME), &other, None).unwrap_err().to_string();
    assert!(
        [GAME, &other].iter().all(|image| message.contains(&format!("{:08X}", crc32fast::hash(image)))),
        "{message}"
    );
    assert_eq!(apply(&ups(GAME), &revision(), None), Err(PatchError::AlreadyPatched));
    let mut damaged = ups(GAME);
    damaged[8] ^= 1;
    assert_eq!(apply(&damaged, GAME, None), Err(PatchError::Damaged("its own checksum is wrong")));
    assert_eq!(apply(b"<html>", GAME, None), Err(PatchError::NotAPatch));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn noise_under_valid_checksums_is_refused(body: Vec<u8>, signature in prop::sample::select(&[b"BPS1", b"UPS1"])) {
        let patch = sealed(signature, b"the source", b"quite another target", &body);
        prop_assert!(apply(&patch, b"the source", None).is_err());
    }
}

/// 5,000 runs of 65,535 bytes are 312 MiB.
#[test]
fn an_ips_patch_that_writes_one_place_for_ever_is_refused() {
    let endless = [&b"PATCH"[..], &b"\0\0\0\0\0\xFF\xFF\x01".repeat(5000), b"EOF"].concat();
    let error = supercycle_formats::patch::apply(&endless, &[0; 0x8000], None).unwrap_err();
    assert!(error.to_string().contains("256 MiB in all"), "{error}");
}
