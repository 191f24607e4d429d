//! The process that compiles a preset first, against shaders that would bring a compiler down.
#![cfg(feature = "shaders")]

use std::process::Command;

/// What the check says, or `None` if the shader passes.
fn complaint(shader: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let source = format!("#version 450\n{}\n{shader}\n", include_str!("presets/common.inc"));
    std::fs::write(folder.path().join("a.slang"), source).unwrap();
    std::fs::write(folder.path().join("a.slangp"), "shaders = 1\nshader0 = a.slang").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_supercycle"));
    let output = command.args(["--check-preset", "a.slangp"]).current_dir(folder.path()).output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn a_sound_shader_passes() {
    assert_eq!(complaint("void main() { colour = texture(Source, place); }"), None);
}

#[test]
fn what_is_broken_or_would_swell_is_refused() {
    let doubling: String =
        (1..=40).map(|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}\n", n - 1)).collect();
    let calls =
        format!("float f0(float x) {{ return sin(x); }}\n{doubling}void main() {{ colour = vec4(f40(place.x)); }}");
    let reading = |name| {
        format!(
            "layout(set = 0, binding = 3) uniform sampler2D {name};\nvoid main() {{ colour = texture({name}, place); }}"
        )
    };
    for (shader, reason) in [
        (calls, "function calls add up"),
        ("void main() { colour = nonsense; }".into(), "supercycle: shader compile error: ERROR: a.slang:"),
        ("void main() { float a[9000000]; a[int(place.x)] = 1.0; colour = vec4(a[int(place.y)]); }".into(), "1 MiB"),
        (reading("OriginalHistory2000000000"), "16 frames back"),
        (reading("PassFeedback2000000000"), "does not exist"),
    ] {
        let complaint = complaint(&shader).expect(reason);
        assert!(complaint.contains(reason), "{complaint}");
    }
}
