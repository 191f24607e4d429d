use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use supercycle_formats::Picture;
use supercycle_hd::Scene;

use crate::settings::{self, Aspect, Tuned};
use crate::testing::Home;
use crate::video::hd_tests::{measure, riding};
use crate::video::tests::{Easel, noise, view};
use crate::video::{Stage, View};

const DIM_NEGATIVE: &str = "tests/presets/dim-negative.slangp";

struct Test {
    stage: Arc<Stage>,
    easel: Easel,
    picture: Picture,
    view: View,
}

impl Test {
    /// Noise at exactly twice its size.
    fn new() -> Self {
        let stage = Arc::<Stage>::default();
        let view = view(settings::Picture { aspect: Aspect::Square, integer_scale: true, ..Default::default() });
        Self { easel: Easel::new(stage.clone()), stage, picture: noise(256, 224), view }
    }

    fn draw(&mut self) -> Vec<[u8; 4]> {
        self.easel.draw(&self.picture, &self.view)
    }

    /// Returns the preset's error, if any.
    fn choose(&mut self, path: Option<&Path>) -> Option<String> {
        self.stage.ask_for_preset(path.map(PathBuf::from));
        let limit = Instant::now() + Duration::from_secs(300);
        self.draw();
        while self.stage.presets.lock().compiling.is_some() {
            assert!(Instant::now() < limit, "timed out");
            std::thread::sleep(Duration::from_millis(10));
            self.easel.painter.prepare(Some(&self.view));
        }
        self.stage.presets.lock().problem.clone()
    }

    #[track_caller]
    fn expect_negative(&mut self, level: f32) {
        let (drawn, rgb, corner) = (self.draw(), self.picture.to_rgb(), self.view.target().min);
        for (index, &value) in rgb.iter().enumerate() {
            let (x, y) = (corner.x as usize + index / 3 % 256 * 2, corner.y as usize + index / 3 / 256 * 2);
            let shown = f32::from(drawn[y * 640 + x][index % 3]);
            // The product is rounded to 8 bits.
            assert!((shown - f32::from(255 - value) * level).abs() <= 1.0, "{shown} at {x}, {y}");
        }
    }
}

#[test]
fn a_preset_runs_its_passes_with_the_users_parameters_until_it_is_removed() {
    let mut test = Test::new();
    let plain = test.draw();
    assert_eq!(test.choose(Some(DIM_NEGATIVE.as_ref())), None);
    test.expect_negative(0.5);
    let tuned = |preset: &str, value| Tuned { preset: preset.into(), name: "Level".into(), value };
    test.stage.tune_presets(&[tuned("another.slangp", 0.0), tuned(DIM_NEGATIVE, 0.75)]);
    test.expect_negative(0.75);
    test.stage.tune_presets(&[tuned(DIM_NEGATIVE, 1e300)]);
    test.expect_negative(1.0);

    // A new device compiles it again.
    test.easel = Easel::new(test.stage.clone());
    assert_eq!(test.stage.presets.lock().asked, Some(Some(DIM_NEGATIVE.into())));
    assert_eq!(test.choose(None), None);
    assert!(test.draw() == plain);
}

#[test]
fn a_broken_preset_gives_its_error_and_the_last_good_one_stays() {
    let (mut test, home) = (Test::new(), Home::new());
    assert_eq!(test.choose(Some(DIM_NEGATIVE.as_ref())), None);
    home.file("common.inc", include_bytes!("../../../tests/presets/common.inc"));
    let copy = "void main() { colour = texture(Source, place); }";
    let huge = "scale_type0 = source\nscale0 = 64";
    for (shader, settings, reason) in [
        ("void main() { colour = nonsense; }", "", "a.slang:3: 'nonsense' : undeclared identifier"),
        ("#include \"a.slang\"", "", "cycle"),
        (copy, huge, "16384 by 14336"),
        // These two pass the GLSL compiler, and only wgpu objects.
        (&format!("#pragma format R32_UINT\n{copy}"), "", "format"),
        ("layout(location = 1) out vec4 more; void main() { more = colour = vec4(gl_PointCoord, 0, 1); }", "", ""),
    ] {
        home.file("a.slang", format!("#version 450\n#include \"common.inc\"\n{shader}\n").as_bytes());
        let preset = home.file("a.slangp", format!("shaders = 1\nshader0 = a.slang\n{settings}").as_bytes());
        let problem = test.choose(Some(&preset)).expect(shader);
        assert!(problem.contains("a.slangp") && problem.contains(reason), "{problem}");
        assert_eq!(test.stage.presets.lock().in_use.as_ref().unwrap().path, Path::new(DIM_NEGATIVE));
        test.expect_negative(0.5);
    }
}

#[test]
fn a_preset_that_outgrows_the_limits_steps_aside_until_it_fits_again() {
    let (mut test, home) = (Test::new(), Home::new());
    let base = std::path::absolute(DIM_NEGATIVE).unwrap();
    // 256 pixels become 5,120, and 512 are past the limit of 8,192.
    let wide = "shaders = 1\nshader0 = SHADER\nscale_type0 = source\nscale_x0 = 20\nscale_y0 = 1";
    let wide = wide.replace("SHADER", &base.with_file_name("negative.slang").to_string_lossy());
    assert_eq!(test.choose(Some(&home.file("wide.slangp", wide.as_bytes()))), None);
    let hires = noise(512, 224);
    assert!(test.easel.draw(&hires, &test.view) == Easel::new(Arc::default()).draw(&hires, &test.view));
    assert!(test.stage.presets.lock().problem.as_ref().unwrap().contains("10240 by 224"));
    test.expect_negative(1.0);
    assert_eq!(test.stage.presets.lock().problem, None);
}

/// `SUPERCYCLE_PRESETS` lists the presets, as `PATH` does. Each one's picture goes into `SUPERCYCLE_PICTURES`, if set.
#[test]
#[ignore = "a measurement, which needs an idle machine and presets"]
fn measure_presets() {
    let (mut test, mut scene) = (Test::new(), Scene::default());
    scene.picture.copy_from(riding().frame());
    (test.picture, test.view) = (scene.picture.clone(), view(Default::default()));
    for path in std::env::split_paths(&std::env::var_os("SUPERCYCLE_PRESETS").expect("SUPERCYCLE_PRESETS")) {
        let (start, name) = (Instant::now(), path.file_stem().unwrap().display());
        if let Some(problem) = test.choose(Some(&path)) {
            println!("{problem}");
            continue;
        }
        let (compiled, passes) = (start.elapsed(), supercycle_presets::Preset::open(&path).unwrap().pack.pass_count);
        let name = format!("{name}, {passes} passes");
        match std::env::var_os("SUPERCYCLE_PICTURES") {
            Some(folder) => {
                let mut encoder =
                    png::Encoder::new(std::fs::File::create(Path::new(&folder).join(name + ".png")).unwrap(), 640, 500);
                encoder.set_color(png::ColorType::Rgba);
                let pictures: Vec<_> = (0..4).map(|_| test.draw()).collect();
                encoder.write_header().unwrap().write_image_data(pictures[3].as_flattened()).unwrap();
            }
            None => measure(&mut test.easel, &scene, &format!("{name}: {compiled:.1?} to compile")),
        }
    }
}
