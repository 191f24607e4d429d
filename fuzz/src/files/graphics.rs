//! Texture packs and shader presets, with the files that they name.

use std::io;
use std::path::{Component, Path};

use supercycle_formats::limits;
use supercycle_hd::Pack;
use supercycle_presets::Preset;

use super::text::seeds_of;

const IMAGE: &[u8] = include_bytes!("../../../tests/cartridges/game/pack/white.png");
const PRESET: &str = "#reference \"b.slangp\"\nshaders = 2\nshader0 = a.slang\nshader1 = \"d/../a.slang\" # x
scale_type_x0 = absolute\nscale_x0 = 300\nscale_type1 = viewport\nscale1 = 2.5\nalias0 = First\nwrap_mode0 = repeat
filter_linear0 = true\nfloat_framebuffer1 = true\nframe_count_mod0 = 2\nGain = 0.25\ntextures = \"Mask\"\nMask = m.png";
const SHADER: &str = "#version 450\n#pragma name First\n#pragma format R16G16_SFLOAT\n#include \"b.inc\"
#pragma include_optional \"c.inc\"\n#pragma parameter Gain \"The gain\" 0.5 0.0 1.0 0.05\n/* a */\n#pragma stage vertex
void main() {}\n#pragma stage fragment\nvoid main() {}";

/// Splits an input at its first zero byte.
fn two_files(bytes: &[u8]) -> [&[u8]; 2] {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    [(); 2].map(|()| parts.next().unwrap_or_default())
}

/// A manifest, and then the image that all its sheets have. The PNG library skips checksums while it is fuzzed.
pub fn pack(bytes: &[u8]) -> bool {
    let [manifest, image] = two_files(bytes);
    let read = &mut |name: &str| {
        let stays_inside =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        assert!(stays_inside && !name.contains(':'), "{name:?} may lie outside the pack");
        Ok(image.to_vec())
    };
    Pack::load(manifest, read).is_ok()
}

pub fn pack_seeds() -> Vec<Vec<u8>> {
    let manifest = "version = 1\nname = 'a'\nscale = 1\n[[sheet]]\nimage = 'b/c.png'
tiles = [{ tile = 'b9b23e3a46fd0672', palette = '082f3207b4e8a7f4', at = [0, 0] }, { tile = '9bf5207a8ff9f088', at = [1, 0] }]\0";
    vec![[manifest.as_bytes(), IMAGE].concat()]
}

/// `a.slangp` and `a.slang` are the first of each pair, and any other file of their kind the second.
fn load(presets: [&[u8]; 2], shaders: [&[u8]; 2]) -> bool {
    let read = &mut |path: &Path, limit| {
        let is_other = usize::from(path.file_stem().is_none_or(|stem| stem != "a"));
        let file = match path.extension().and_then(|extension| extension.to_str()) {
            Some("slangp") => presets[is_other],
            Some("slang" | "inc") => shaders[is_other],
            Some("png") => IMAGE,
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        limits::read_at_most(file, limit)
    };
    Preset::load("a.slangp".as_ref(), read).is_ok_and(|preset| preset.sizes.check([256, 224], [1920, 1080]).is_ok())
}

pub fn preset(bytes: &[u8]) -> bool {
    load(two_files(bytes), [SHADER.as_bytes(), b""])
}

pub fn preset_seeds() -> Vec<Vec<u8>> {
    seeds_of(&[&format!("{PRESET}\0Gain = 1")])
}

pub fn shader(bytes: &[u8]) -> bool {
    load([b"shaders = 1\nshader0 = a.slang", b""], two_files(bytes))
}

pub fn shader_seeds() -> Vec<Vec<u8>> {
    seeds_of(&[&format!("{SHADER}\0#pragma parameter Bias \"\" 0 4 -4\n#define A 1")])
}
