//! A `.slang` file: its includes, its pragmas, and its split into a vertex and a fragment shader.

use std::collections::HashSet;
use std::path::Path;

use librashader_common::ImageFormat;
use librashader_preprocess::{ShaderParameter, ShaderSource};

use crate::files::{Files, Place, unquoted};
use crate::settings::leading_number;
use crate::{Parameter, PresetError, limits, spend};

/// Lets the compiler's messages name files, and tells shaders which optional uniforms they get.
const PRELUDE: &str = "#extension GL_GOOGLE_cpp_style_line_directive : require
#define _HAS_ORIGINALASPECT_UNIFORMS
#define _HAS_FRAMETIME_UNIFORMS";

/// What all the passes of a preset share.
#[derive(Default)]
pub(crate) struct Sources {
    /// In the order declared. A name's first declaration counts.
    pub parameters: Vec<Parameter>,
    names: HashSet<String>,
    bytes: usize,
}

struct Pass<'a, 'b> {
    sources: &'a mut Sources,
    files: &'a mut Files<'b>,
    shader: ShaderSource,
    /// Whether lines go to the vertex shader, and whether to the fragment shader.
    stages: [bool; 2],
}

impl Sources {
    pub fn read(&mut self, files: &mut Files<'_>, path: &Path) -> Result<ShaderSource, PresetError> {
        let bytes = files.read(path, limits::TEXT_FILE)?;
        let text = supercycle_formats::text(&bytes);
        let mut lines = (1..).zip(text.lines()).skip_while(|(_, text)| text.trim().is_empty());
        let (line, version) = lines.next().unwrap_or((1, ""));
        if !version.trim_start().starts_with("#version ") {
            return Err(Place { file: path, line }.error("a shader starts with #version"));
        }
        let shader = ShaderSource {
            vertex: String::new(),
            fragment: String::new(),
            name: None,
            parameters: Default::default(),
            format: ImageFormat::Unknown,
        };
        let mut pass = Pass { sources: self, files, shader, stages: [true; 2] };
        pass.push(version)?;
        pass.push(PRELUDE)?;
        pass.mark(path, line + 1)?;
        pass.expand(path, &mut lines, 0)?;
        Ok(pass.shader)
    }
}

/// Reads `NAME "Description" initial least most [step]`. One without numbers is a heading.
fn parameter(text: &str) -> Option<Parameter> {
    let (name, rest) = text.split_once('"')?;
    let (description, numbers) = rest.split_once('"')?;
    let name = name.split_whitespace().next().filter(|name| name.len() <= limits::NAME)?;
    let description = description[..description.floor_char_boundary(limits::NAME)].trim();
    let mut numbers = numbers.split_whitespace().map_while(leading_number).fuse();
    let [initial, first, second, step] = std::array::from_fn(|_| numbers.next().unwrap_or(0.0));
    let range = first.min(second)..=first.max(second);
    Some(Parameter { name: name.into(), description: description.into(), initial, range, step: step.abs() })
}

impl Pass<'_, '_> {
    fn push(&mut self, line: &str) -> Result<(), PresetError> {
        spend(&mut self.sources.bytes, line.len() + 1, limits::SOURCE, "bytes of shader source")?;
        for (text, is_open) in [&mut self.shader.vertex, &mut self.shader.fragment].into_iter().zip(self.stages) {
            if is_open {
                text.extend([line, "\n"]);
            }
        }
        Ok(())
    }

    /// Tells the compiler where the next line comes from.
    fn mark(&mut self, file: &Path, line: usize) -> Result<(), PresetError> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-. ".contains(c), "_");
        self.push(&format!("#line {line} \"{name}\""))
    }

    /// As in RetroArch, `#include` is followed wherever it starts a line, even in a comment or under a false `#if`.
    fn expand(
        &mut self,
        file: &Path,
        lines: &mut dyn Iterator<Item = (usize, &str)>,
        depth: usize,
    ) -> Result<(), PresetError> {
        for (line, text) in lines {
            let place = Place { file, line };
            if text.contains('\0') {
                return Err(place.error("this is not text"));
            } else if let Some(name) = text.strip_prefix("#include ") {
                self.include(place, name, depth, true)?;
            } else if let Some(name) = text.strip_prefix("#pragma include_optional ") {
                self.include(place, name, depth, false)?;
            } else if let Some(pragma) = text.strip_prefix("#pragma ") {
                self.pragma(place, pragma)?;
            } else {
                self.push(text)?;
                // The compiler may have skipped a mark on its way to an `#endif`.
                if !text.starts_with("#endif") {
                    continue;
                }
            }
            self.mark(file, line + 1)?;
        }
        Ok(())
    }

    fn include(&mut self, place: Place<'_>, name: &str, depth: usize, is_needed: bool) -> Result<(), PresetError> {
        place.may_nest(depth, "#include")?;
        let path = place.path(unquoted(name))?;
        match self.files.read_if_there(&path, limits::TEXT_FILE)? {
            Some(bytes) => {
                self.mark(&path, 1)?;
                self.expand(&path, &mut (1..).zip(supercycle_formats::text(&bytes).lines()), depth + 1)
            }
            None if is_needed => Err(place.error(format!("there is no file {:?}", unquoted(name)))),
            None => Ok(()),
        }
    }

    fn pragma(&mut self, place: Place<'_>, pragma: &str) -> Result<(), PresetError> {
        let (keyword, rest) = pragma.split_once([' ', '\t']).unwrap_or((pragma, ""));
        match (keyword, unquoted(rest)) {
            ("stage", "vertex") => self.stages = [true, false],
            ("stage", "fragment") => self.stages = [false, true],
            ("stage", _) => return Err(place.error("a stage is vertex or fragment")),
            ("name", name) => self.shader.name = Some(name.into()),
            ("format", format) => {
                let Ok(known) = format.parse();
                if known == ImageFormat::Unknown {
                    return Err(place.error(format!("{format:?} is not a known format")));
                }
                self.shader.format = known;
            }
            ("parameter", _) => {
                let form = "a parameter is written: NAME \"Description\" initial least most step";
                self.declare(parameter(rest).ok_or_else(|| place.error(form))?)?;
            }
            _ => self.push(&format!("#pragma {pragma}"))?,
        }
        Ok(())
    }

    fn declare(&mut self, parameter: Parameter) -> Result<(), PresetError> {
        let declared = ShaderParameter {
            id: parameter.name.as_str().into(),
            description: String::new(),
            initial: parameter.initial,
            minimum: *parameter.range.start(),
            maximum: *parameter.range.end(),
            step: parameter.step,
        };
        self.shader.parameters.insert(declared.id.clone(), declared);
        if self.sources.names.insert(parameter.name.clone()) {
            spend(&mut self.sources.parameters.len(), 1, limits::PARAMETERS, "parameters")?;
            self.sources.parameters.push(parameter);
        }
        Ok(())
    }
}
