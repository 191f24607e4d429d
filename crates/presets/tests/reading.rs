//! Presets from files in memory.

use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};

use librashader_common::{FilterMode, ImageFormat, WrapMode};
use supercycle_presets::{Parameter, Preset, limits};

const ONE_PASS: &str = "shaders = 1\nshader0 = a.slang\n";
const VERSION: &str = "#version 450\n";

/// Reads the first of `files`.
fn load(files: &[(&str, &[u8])]) -> Result<Preset, String> {
    let read = &mut |path: &Path, limit| {
        let mut plain = PathBuf::new();
        path.components()
            .for_each(|part| if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) });
        let file = files.iter().find(|file| Path::new(file.0) == plain).ok_or(io::ErrorKind::NotFound)?;
        supercycle_formats::limits::read_at_most(file.1, limit)
    };
    Preset::load(Path::new(files[0].0), read).map_err(|error| error.to_string())
}

fn one_pass(settings: &str, shader: &str, others: &[(&str, &[u8])]) -> Result<Preset, String> {
    let (preset, shader) = (format!("{settings}\n{ONE_PASS}"), format!("{VERSION}{shader}"));
    load(&[&[("a.slangp", preset.as_bytes()), ("a.slang", shader.as_bytes())], others].concat())
}

fn image(width: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, 1, image::Rgb([1, 2, 3])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn a_preset_overrides_those_it_refers_to_and_each_names_files_from_its_own_folder() {
    let top = "\u{FEFF}#reference \"../base/b.slangp\"\r\nGain = \"0.75\" # mine\r\nfilter_linear0 = true;\r\n";
    let base = r#"/* shaders = 9
        shaders = 8 */
        shaders = "1"
        shader0 = shaders\a.slang // Windows
        scale_type_x0 = absolute
        scale_x0 = 300
        filter_linear0 = false
        wrap_mode0 = repeat
        Gain = 0.25
        Bias = 2.0f
        textures = "Mask;Unused"
        Mask = mask.tga
        Mask_linear = false"#;
    let shader = b"\n#version 450\n// Andr\xE9\n#pragma name First\n#pragma format R16G16_SFLOAT
#pragma parameter Title \"-- Title --\"\n#pragma parameter Gain \"The gain\" 0.5 0.0 1.0 0.05
#pragma include_optional \"absent.inc\"\n#include \"../both.inc\" // shared
#pragma stage vertex\nonly_vertex\n#pragma stage fragment\nonly_fragment";
    let preset = load(&[
        ("mine/a.slangp", top.as_bytes()),
        ("base/b.slangp", base.as_bytes()),
        ("base/shaders/a.slang", shader),
        ("base/both.inc", b"#pragma parameter Bias \"\" 0 4 -4\nin_both"),
        ("base/mask.tga", &image(1, image::ImageFormat::Tga)),
    ])
    .unwrap();
    let parameter = |name: &str, description: &str, initial, range, step| Parameter {
        name: name.into(),
        description: description.into(),
        initial,
        range,
        step,
    };
    let expected = [
        parameter("Title", "-- Title --", 0.0, 0.0..=0.0, 0.0),
        parameter("Gain", "The gain", 0.75, 0.0..=1.0, 0.05),
        parameter("Bias", "", 2.0, -4.0..=4.0, 0.0),
    ];
    assert_eq!(preset.parameters, expected);
    let ([pass], [mask]) = (&preset.pack.passes[..], &preset.pack.textures[..]) else { panic!("one of each") };
    assert_eq!((pass.meta.filter, pass.meta.wrap_mode), (FilterMode::Linear, WrapMode::Repeat));
    assert_eq!((f32::from(pass.meta.scaling.x.factor), f32::from(pass.meta.scaling.y.factor)), (300.0, 1.0));
    assert_eq!((pass.data.name.as_deref(), pass.data.format), (Some("First"), ImageFormat::R16G16Sfloat));
    let has = |text: &str| ["in_both", "only_vertex", "only_fragment"].map(|word| text.contains(word));
    assert_eq!((has(&pass.data.vertex), has(&pass.data.fragment)), ([true, true, false], [true, false, true]));
    assert!(pass.data.fragment.ends_with("#line 13 \"a.slang\"\nonly_fragment\n"));
    assert_eq!((mask.meta.filter_mode, mask.data.as_ref()), (FilterMode::Nearest, &[1, 2, 3, 255][..]));
}

#[test]
fn each_fault_is_named() {
    let lookup = "textures = A\nA = lookup";
    let names: String = (0..=limits::IMAGES).map(|number| format!("n{number};")).collect();
    let parameters: String =
        (0..=limits::PARAMETERS).map(|n| format!("#pragma parameter p{n} \"p\" 0 0 1\n")).collect();
    for (settings, shader, reason) in [
        ("#reference a.slangp", "", "a.slangp, line 1: #reference goes round in a cycle"),
        ("", "#include \"a.slang\"", "a.slang, line 2: #include goes round in a cycle"),
        ("", "#include \"b.inc\"", "line 2: there is no file \"b.inc\""),
        ("", "#include \"\"", "a path has 1 to"),
        ("", r#"#include "\\host\share\a""#, "on the network"),
        ("shaders = 2000000000", "", "1 to 64 passes"),
        ("shaders = -1", "", "1 to 64 passes"),
        ("shaders = 2", "", "no `shader1`"),
        ("shader0 = b.slang", "", "b.slang cannot be read"),
        ("shader0 = a.slangp", "", "starts with #version"),
        ("scale_type0 = source\nscale0 = 1e9", "", "line 2: this scale must be from 0 to 64"),
        ("scale_type0 = absolute\nscale_y0 = 8193", "", "from 0 to 8192"),
        ("scale_type0 = source\nscale0 = NaN", "", "not a number"),
        ("scale_type0 = big", "", "source, viewport"),
        ("filter_linear0 = maybe", "", "neither true nor false"),
        (&format!("textures = {names}"), "", "64 lookup images"),
        (&"a = 1\n".repeat(limits::SETTINGS), "", "50000 settings"),
        (&format!("textures = {}", "a;".repeat(limits::SETTINGS)), "", "50000 settings"),
        (lookup, "", "8193 by 1 pixels"),
        ("textures = A\nA = a.slang", "", "a.slang cannot be read"),
        ("", "\0", "line 2: this is not text"),
        ("", "#pragma stage geometry", "vertex or fragment"),
        ("", "#pragma format RGB", "not a known format"),
        ("", "#pragma parameter lonely", "a parameter is written"),
        ("", &parameters, "4096 parameters"),
        ("", &" ".repeat(limits::TEXT_FILE), "limit of 4 MiB"),
    ] {
        let error = one_pass(settings, shader, &[("lookup", &image(8193, image::ImageFormat::Png))]).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn includes_that_multiply_without_a_cycle_run_out() {
    // Each of 30 files includes the next twice, which makes 2^30 copies of the last.
    let texts: Vec<_> = (0..30).map(|n| (n.to_string(), format!("#include \"{}\"\n", n + 1).repeat(2))).collect();
    for (last, reason) in [(0, "files to read"), (1 << 20, "bytes of shader source")] {
        let last = vec![b' '; last];
        let mut files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
        files.push(("30", &last));
        let error = one_pass("", "#include \"0\"", &files).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn passes_are_limited_together_and_at_the_size_in_use() {
    let pass = |n| format!("shader{n} = a.slang\nscale_type{n} = viewport\nfloat_framebuffer{n} = true\n");
    let settings = format!("shaders = 33\n{}", (0..33).map(pass).collect::<String>());
    let sizes = one_pass(&settings, "", &[]).unwrap().sizes;
    // At 8 bytes a pixel, 32 passes of 4,096 by 2,048 are exactly 2 GiB.
    assert!(sizes.check([256, 224], [3840, 2048]).is_ok());
    assert!(sizes.check([256, 224], [4096, 2048]).unwrap_err().to_string().contains("2048 MiB"));
    assert!(sizes.check([256, 224], [8193, 1]).unwrap_err().to_string().contains("pass 0 would be 8193 by 1"));
}

#[test]
fn only_files_are_read_from_the_disk() {
    assert!(Preset::open(Path::new("src")).unwrap_err().to_string().contains("not a file"));
    assert_eq!(Preset::open(Path::new("../../frontend/tests/presets/dim-negative.slangp")).unwrap().pack.pass_count, 2);
}

/// Three images of 8,192 pixels square are over the limit. These have no pixels, so decoding one is another error.
#[test]
fn too_many_pixels_are_refused_before_any_is_decoded() {
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x20, 0, 0x20, 24, 0];
    let error = one_pass("textures = A;B;C\nA = i\nB = i\nC = i", "", &[("i", &tga)]).unwrap_err();
    assert!(error.contains("pixels in its lookup images"), "{error}");
}
