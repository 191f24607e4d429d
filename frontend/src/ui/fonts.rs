//! Finds a system font for characters that the built-in one lacks, such as those of Japanese titles.

use std::sync::{Arc, OnceLock};

use egui::epaint::text::{FallbackRequest, FontInsert};
use skrifa::MetadataProvider;

/// Tried first, as Chinese, Japanese and Korean fonts share characters and draw them differently.
const PREFERRED: [&str; 5] = ["Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Noto Sans"];

pub fn install(context: &egui::Context) {
    context.add_font_provider(Arc::new(|request: &FallbackRequest<'_>| font_with(request.cluster.chars().next()?)));
}

fn font_with(character: char) -> Option<FontInsert> {
    static SYSTEM: OnceLock<fontdb::Database> = OnceLock::new();
    let system = SYSTEM.get_or_init(|| {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        system
    });
    let mut faces: Vec<_> = system.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
    faces.sort_by_key(|face| {
        let rank = PREFERRED.iter().position(|name| face.families.iter().any(|(family, _)| family == name));
        (rank.unwrap_or(PREFERRED.len()), face.weight.0.abs_diff(400))
    });
    faces.into_iter().find_map(|face| {
        system.with_face_data(face.id, |bytes, index| {
            let font = skrifa::FontRef::from_index(bytes, index).ok()?;
            font.outline_glyphs().get(font.charmap().map(character)?)?;
            let data = egui::FontData { index, ..egui::FontData::from_owned(bytes.to_vec()) };
            Some(FontInsert::new(&face.post_script_name, data, Vec::new()))
        })?
    })
}
