//! Shows what a script has drawn. It lies over the finished picture, so no shader or HD mode disturbs it.

use egui::{Color32, ColorImage, Context, Rect, TextureHandle, TextureOptions, pos2, vec2};
use supercycle_script::Overlay;

use crate::player::Player;
use crate::video::View;

pub fn show(player: &Player, context: &Context, view: View, texture: &mut Option<TextureHandle>) {
    let colour = |&[red, green, blue, alpha]: &[u8; 4]| Color32::from_rgba_premultiplied(red, green, blue, alpha);
    let drawn =
        player.ask(|session| (session.drawing.pixels().iter().map(colour).collect::<Vec<_>>(), session.picture.height));
    let Some((pixels, height)) = drawn.filter(|(pixels, _)| !pixels.is_empty()) else { return *texture = None };
    let image = ColorImage::new([Overlay::WIDTH, Overlay::HEIGHT], pixels);
    let texture = match texture {
        Some(texture) => {
            texture.set(image, TextureOptions::NEAREST);
            texture
        }
        None => texture.insert(context.load_texture("script", image, TextureOptions::NEAREST)),
    };
    let target = view.target() / context.pixels_per_point();
    let shown = view.source(Overlay::WIDTH, if height > Overlay::HEIGHT { height / 2 } else { height });
    let line = target.height() / shown.height();
    let whole = Rect::from_min_size(
        target.min - vec2(0.0, shown.top() * line),
        vec2(target.width(), Overlay::HEIGHT as f32 * line),
    );
    let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(target);
    painter.image(texture.id(), whole, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}
