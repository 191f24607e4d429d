//! A whole preset: passes, lookup images and parameters.

use std::io::{self, Cursor};
use std::ops::RangeInclusive;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader};
use librashader_common::{FilterMode, ImageFormat, WrapMode};
use librashader_pack::{PassResource, ShaderPresetPack, ShaderSourceLanguage, TextureResource};
use librashader_presets::{ParameterMeta, PassMeta, Scale2D, ScaleFactor, ScaleType, Scaling, TextureMeta};

use crate::files::{Files, unreadable};
use crate::settings::{Settings, Value};
use crate::source::Sources;
use crate::{PresetError, limits, spend};

/// A number that the user may set.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// What the shaders call it.
    pub name: String,
    /// What the user is shown.
    pub description: String,
    /// The preset's value, or else the shader's.
    pub initial: f32,
    /// A range of one value makes it a heading.
    pub range: RangeInclusive<f32>,
    /// 0 if there is none.
    pub step: f32,
}

/// A preset with all its files read.
#[derive(Debug)]
pub struct Preset {
    /// For librashader to compile.
    pub pack: ShaderPresetPack,
    /// In the order that the shaders declare them.
    pub parameters: Vec<Parameter>,
    /// What its passes take.
    pub sizes: PassSizes,
}

/// How large each pass's output is, and the bytes of one of its pixels.
#[derive(Clone, Debug)]
pub struct PassSizes(Vec<(Scale2D, u64)>);

impl PassSizes {
    /// Checks that the passes stay within the limits, from a picture of size `original` to one of size `viewport`.
    pub fn check(&self, original: [u32; 2], viewport: [u32; 2]) -> Result<(), PresetError> {
        let (mut size, mut bytes) = (original, 0);
        for (pass, (scale, pixel_bytes)) in self.0.iter().enumerate() {
            size = [(0, &scale.x), (1, &scale.y)].map(|(axis, scaling)| {
                let unit = match scaling.scale_type {
                    ScaleType::Input => size[axis],
                    ScaleType::Absolute => 1,
                    ScaleType::Viewport => viewport[axis],
                    ScaleType::Original => original[axis],
                };
                ((unit as f32 * scaling.factor).round() as u32).max(1)
            });
            let [width, height] = size;
            if width.max(height) > limits::SIDE {
                return Err(PresetError::PassTooLarge { pass, width, height });
            }
            bytes += u64::from(width * height) * pixel_bytes;
        }
        if bytes > limits::PASS_BYTES {
            return Err(PresetError::TooMany { what: "MiB of passes at this size", limit: limits::PASS_BYTES >> 20 });
        }
        Ok(())
    }
}

fn pixel_bytes(pass: &PassResource) -> u64 {
    use ImageFormat::*;
    match pass.meta.get_format_override().unwrap_or(pass.data.format) {
        R32G32B32A32Uint | R32G32B32A32Sint | R32G32B32A32Sfloat => 16,
        R16G16B16A16Uint | R16G16B16A16Sint | R16G16B16A16Sfloat | R32G32Uint | R32G32Sint | R32G32Sfloat => 8,
        _ => 4,
    }
}

fn filter(is_linear: bool) -> FilterMode {
    if is_linear { FilterMode::Linear } else { FilterMode::Nearest }
}

fn wrap_mode(value: Option<&Value>) -> WrapMode {
    value.and_then(|value| value.text.parse().ok()).unwrap_or_default()
}

/// One axis of a pass's scale, if the preset gives its type.
fn scaling(settings: &Settings, pass: usize, axis: char) -> Result<Option<Scaling>, PresetError> {
    let either = |key: &str| settings.get(&format!("{key}{pass}")).or(settings.get(&format!("{key}_{axis}{pass}")));
    let Some(kind) = either("scale_type") else { return Ok(None) };
    let unknown = |_| kind.place().error("a scale type is source, viewport, absolute or original");
    let scale_type: ScaleType = kind.text.parse().map_err(unknown)?;
    let Some(value) = either("scale") else { return Ok(Some(Scaling { scale_type, factor: ScaleFactor::default() })) };
    let number = value.number()?;
    let (factor, most) = match scale_type {
        ScaleType::Absolute => (ScaleFactor::Absolute(number as i32), limits::SIDE as f32),
        _ => (ScaleFactor::Float(number), limits::SCALE),
    };
    if !(0.0..=most).contains(&number) {
        return Err(value.place().error(format!("this scale must be from 0 to {most}")));
    }
    Ok(Some(Scaling { scale_type, factor }))
}

fn pass_meta(settings: &Settings, pass: usize) -> Result<PassMeta, PresetError> {
    let get = |key: &str| settings.get(&format!("{key}{pass}"));
    let flag = |key: &str| get(key).map_or(Ok(false), Value::flag);
    let (x, y) = (scaling(settings, pass, 'x')?, scaling(settings, pass, 'y')?);
    let unscaled = || Scaling { scale_type: ScaleType::Input, factor: ScaleFactor::default() };
    Ok(PassMeta {
        id: pass as i32,
        alias: get("alias").filter(|alias| !alias.text.is_empty()).map(|alias| alias.text.as_str().into()),
        filter: filter(flag("filter_linear")?),
        wrap_mode: wrap_mode(get("wrap_mode").or(get("texture_wrap_mode")).or(get("repeat_mode"))),
        frame_count_mod: get("frame_count_mod").map_or(Ok(0.0), Value::number)? as u32,
        srgb_framebuffer: flag("srgb_framebuffer")?,
        float_framebuffer: flag("float_framebuffer")?,
        mipmap_input: flag("mipmap_input")?,
        scaling: Scale2D {
            valid: x.is_some() || y.is_some(),
            x: x.unwrap_or_else(unscaled),
            y: y.unwrap_or_else(unscaled),
        },
    })
}

/// Reads an image's header, and checks its size against the limits.
fn decoder(path: &Path, bytes: Vec<u8>, pixels: &mut usize) -> Result<impl ImageDecoder + use<>, PresetError> {
    // TGA has no signature.
    let format = image::guess_format(&bytes).unwrap_or(image::ImageFormat::Tga);
    let decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(|error| unreadable(path, error))?;
    let ((width, height), most) = (decoder.dimensions(), limits::SIDE);
    if width.min(height) == 0 || width.max(height) > most {
        return Err(unreadable(path, format!("it is {width} by {height} pixels, and the limit is {most} each way")));
    }
    spend(pixels, (width * height) as usize, limits::IMAGE_PIXELS, "pixels in its lookup images")?;
    Ok(decoder)
}

fn lookup_images(settings: &Settings, files: &mut Files<'_>) -> Result<Vec<TextureResource>, PresetError> {
    let (mut images, mut pixels) = (Vec::new(), 0);
    for name in &settings.images {
        let Some(path) = settings.get(name).map(Value::path).transpose()? else { continue };
        let meta = TextureMeta {
            name: name.into(),
            wrap_mode: wrap_mode(settings.get(&format!("{name}_wrap_mode"))),
            filter_mode: filter(settings.flag(&format!("{name}_linear"))?.unwrap_or(true)),
            mipmap: settings.flag(&format!("{name}_mipmap"))?.unwrap_or(false),
        };
        images.push((decoder(&path, files.read(&path, limits::IMAGE_FILE)?, &mut pixels)?, path, meta));
    }
    // None is decoded until all are known to fit.
    let decoded = images.into_iter().map(|(decoder, path, meta)| {
        let image = DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&path, error))?;
        Ok(TextureResource { data: image.into_rgba8().into(), meta })
    });
    decoded.collect()
}

impl Preset {
    /// Reads a preset from the disk.
    pub fn open(path: &Path) -> Result<Self, PresetError> {
        Self::load(path, &mut supercycle_formats::limits::read_file)
    }

    /// Reads a preset from wherever `read` finds files. It is given a path and the most bytes that it may return.
    pub fn load(path: &Path, read: &mut dyn FnMut(&Path, usize) -> io::Result<Vec<u8>>) -> Result<Self, PresetError> {
        let (mut files, mut settings, mut sources) = (Files::new(read), Settings::default(), Sources::default());
        settings.read(&mut files, path, 0)?;
        let stated = settings.require("shaders")?;
        let count = stated.number()? as usize;
        if !(1..=limits::PASSES).contains(&count) {
            return Err(stated.place().error(format!("a preset has 1 to {} passes", limits::PASSES)));
        }
        let mut passes = Vec::new();
        for pass in 0..count {
            let (meta, path) = (pass_meta(&settings, pass)?, settings.require(&format!("shader{pass}"))?.path()?);
            passes.push(PassResource { data: sources.read(&mut files, &path)?, meta });
        }
        let mut parameters = sources.parameters;
        for parameter in &mut parameters {
            // RetroArch passes over a value that it cannot read, and published presets have some.
            let own = settings.get(&parameter.name).and_then(|value| value.number().ok());
            parameter.initial = own.unwrap_or(parameter.initial);
        }
        let sizes = PassSizes(passes.iter().map(|pass| (pass.meta.scaling.clone(), pixel_bytes(pass))).collect());
        let value = |parameter: &Parameter| ParameterMeta { name: (&parameter.name).into(), value: parameter.initial };
        let pack = ShaderPresetPack {
            language: ShaderSourceLanguage::Glsl,
            pass_count: count as i32,
            passes,
            textures: lookup_images(&settings, &mut files)?,
            parameters: parameters.iter().map(value).collect(),
        };
        Ok(Self { pack, parameters, sizes })
    }
}
