// Stacks a scene's layers and does its colour math, for each of scale by scale pixels in a dot.
// crates/hd/src/scene.rs describes the words.

struct Sizes {
    scale: u32,
    art_scale: u32,
    frame_width: u32,
    unused: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var frame: texture_2d<u32>;
@group(0) @binding(2) var dots: texture_2d<u32>;
@group(0) @binding(3) var pieces: texture_2d<u32>;
@group(0) @binding(4) var palettes: texture_2d<u32>;
@group(0) @binding(5) var maps: texture_2d<u32>;
@group(0) @binding(6) var atlas: texture_2d<u32>;

const PIXEL_SHIFT = 15u;
const FLIPS_SHIFT = 21u;
const ART = 1u << 23u;
const SAMPLED = 1u << 24u;
const MATH = 1u << 25u;
const MAIN = 1u << 26u;
const SUB = 1u << 27u;
const RANK_SHIFT = 28u;
const CLIP = 1u << 16u;
const NO_MATH = 1u << 17u;
const DESCRIBED = 1u << 18u;
const ATLAS_COLUMNS = 128u;
// What EXTBG's priority bit adds to its rank.
const EXTBG_HIGH = 4u << RANK_SHIFT;
// A channel counts 256ths of the console's 31 steps, so that a pack's colours keep their 8 bits.
const WHITE = 31u * 256u;

// One layer at one pixel. Its slot is 0 where it is transparent.
struct Pixel {
    slot: u32,
    colour: vec3u,
}

alias Layers = array<Pixel, 5>;

// What the map of Mode 7 has at one pixel.
struct Texel {
    value: u32,
    // 0, or one more than the atlas tile that replaces it.
    art: u32,
    // From the tile's corner, in 256ths of a texel.
    within: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn bgr555(word: u32) -> vec3u {
    return ((vec3u(word) >> vec3u(0u, 5u, 10u)) & vec3u(31u)) * 256u;
}

fn rgb565(channels: vec3u) -> vec4f {
    let most = vec3u(31u, 63u, 31u);
    return vec4f(vec3f((channels * 255u + most / 2u) / most) / 255.0, 1.0);
}

fn art_pixel(slot: u32, tile: u32, within: vec2u) -> Pixel {
    let corner = vec2u(tile % ATLAS_COLUMNS, tile / ATLAS_COLUMNS) * 8u * sizes.art_scale;
    let texel = textureLoad(atlas, corner + within, 0);
    return Pixel(select(0u, slot | ART, texel.a >= 128u), (texel.rgb * WHITE + 127u) / 255u);
}

fn tile_pixel(slot: u32, part: vec2u) -> Pixel {
    if (slot & ART) == 0u {
        return Pixel(slot, bgr555(slot));
    }
    let flips = ((vec2u(slot >> FLIPS_SHIFT) >> vec2u(0u, 1u)) & vec2u(1u)) != vec2u(0u);
    let pixel = (vec2u(slot >> PIXEL_SHIFT) >> vec2u(0u, 3u)) & vec2u(7u);
    let fine = (2u * part + 1u) * sizes.art_scale / (2u * sizes.scale);
    return art_pixel(slot, slot & 0x7FFFu, pixel * sizes.art_scale + select(fine, sizes.art_scale - 1u - fine, flips));
}

fn map_byte(map: u32, address: u32) -> u32 {
    return textureLoad(maps, vec2u(address & 255u, map * 128u + (address >> 8u)), 0).r;
}

// The console's own integers place the dot. Only the way from there to this pixel is in floats, and at 1x it is 0.
fn read_map(number: u32, piece: vec4u, x: u32, part: vec2u) -> Texel {
    let walk = bitcast<vec4i>(textureLoad(pieces, vec2u(1u, number), 0));
    let correction = bitcast<vec4f>(textureLoad(pieces, vec2u(2u, number), 0));
    let slope = bitcast<vec4f>(textureLoad(pieces, vec2u(3u, number), 0));
    let mode = piece.x >> 24u;
    // On a flipped screen, the console's sample lies at the far side of its dot.
    let flips = (vec2u(mode) & vec2u(1u, 2u)) != vec2u(0u);
    let offset = (vec2f(part) - select(vec2f(0.0), vec2f(f32(sizes.scale - 1u)), flips)) / f32(sizes.scale);
    let across = f32(x) + offset.x;
    let along = correction.xy + across * correction.zw + offset.x * vec2f(walk.zw);
    let way = along + offset.y * (slope.xy + across * slope.zw);
    let position = bitcast<vec2u>(walk.xy + i32(x) * walk.zw + vec2i(round(way)));

    var tile = 0u;
    if mode < 0x80u || (position.x | position.y) >> 18u == 0u {
        let entry = (position >> vec2u(11u)) & vec2u(127u);
        tile = map_byte(piece.w, entry.y * 256u + entry.x * 2u);
    } else if mode < 0xC0u {
        return Texel();
    }
    let within = position & vec2u(2047u);
    let value = map_byte(piece.w, tile * 128u + (within.y >> 8u) * 16u + (within.x >> 8u) * 2u + 1u);
    return Texel(value, textureLoad(palettes, vec2u(tile, piece.z), 0).r >> 16u, within);
}

fn map_pixel(slot: u32, texel: Texel, value: u32, palette: u32, is_direct: bool) -> Pixel {
    if texel.art != 0u {
        return art_pixel(slot, texel.art - 1u, (texel.within * sizes.art_scale) >> vec2u(8u));
    }
    let direct = vec3u((value & 7u) << 2u, (value >> 1u) & 28u, (value >> 3u) & 24u) * 256u;
    let colour = select(bgr555(textureLoad(palettes, vec2u(value, palette), 0).r), direct, is_direct);
    return Pixel(select(0u, slot, value != 0u), colour);
}

fn in_front(best: Pixel, other: Pixel, screen: u32) -> Pixel {
    if (other.slot & screen) != 0u && other.slot > best.slot {
        return other;
    }
    return best;
}

fn stack(backdrop: Pixel, layers: Layers, screen: u32) -> Pixel {
    let best = in_front(in_front(backdrop, layers[0], screen), layers[1], screen);
    return in_front(in_front(in_front(best, layers[2], screen), layers[3], screen), layers[4], screen);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2u(position.xy);
    let place = at / sizes.scale;
    let part = at % sizes.scale;
    let sprites = textureLoad(dots, vec2u(2u * place.x + 1u, place.y), 0);
    let control = sprites.w;
    if (control & DESCRIBED) == 0u {
        let word = textureLoad(frame, vec2u((2u * at.x + 1u) * sizes.frame_width / (512u * sizes.scale), place.y), 0).r;
        return rgb565(vec3u(word >> 11u, (word >> 5u) & 63u, word & 31u));
    }
    let backgrounds = textureLoad(dots, vec2u(2u * place.x, place.y), 0);
    let piece = textureLoad(pieces, vec2u(0u, control & 0xFFFFu), 0);
    let math_select = piece.x >> 8u;
    let math_control = piece.x >> 16u;

    var first = tile_pixel(backgrounds.x, part);
    var second = tile_pixel(backgrounds.y, part);
    if ((backgrounds.x | backgrounds.y) & SAMPLED) != 0u {
        var texel = read_map(control & 0xFFFFu, piece, place.x, part);
        first = map_pixel(backgrounds.x, texel, texel.value, piece.z, (math_select & 1u) != 0u);
        if (backgrounds.y & SAMPLED) != 0u {
            texel.art = select(0u, texel.art, backgrounds.x == 0u);
            let slot = backgrounds.y + (texel.value >> 7u) * EXTBG_HIGH;
            second = map_pixel(slot, texel, texel.value & 127u, piece.z, false);
        }
    }
    let third = tile_pixel(backgrounds.z, part);
    let fourth = tile_pixel(backgrounds.w, part);
    // The first sprite that is opaque here stands for all of them, whatever its priority.
    var sprite = tile_pixel(sprites.x, part);
    if sprite.slot == 0u {
        sprite = tile_pixel(sprites.y, part);
    }
    if sprite.slot == 0u {
        sprite = tile_pixel(sprites.z, part);
    }

    let backdrop = Pixel(select(0u, MATH, (math_control & 0x20u) != 0u), bgr555(piece.y));
    let layers = Layers(first, second, third, fourth, sprite);
    let top = stack(backdrop, layers, MAIN);
    let clipped = (control & CLIP) != 0u;
    var colour = select(top.colour, vec3u(0u), clipped);
    var is_art = (top.slot & ART) != 0u;
    if (top.slot & MATH) != 0u && (control & NO_MATH) == 0u {
        var other = Pixel(0u, bgr555(piece.y >> 16u));
        var halves = (math_control & 0x40u) != 0u && !clipped;
        if (math_select & 2u) != 0u {
            other = stack(other, layers, SUB);
            // Where the sub screen is empty the fixed colour stands in, and the result is not halved.
            halves = halves && other.slot != 0u;
        }
        is_art = is_art || (other.slot & ART) != 0u;
        colour = select(colour + other.colour, colour - min(colour, other.colour), (math_control & 0x80u) != 0u);
        colour = min(select(colour, colour / 2u, halves), vec3u(WHITE));
    }
    let brightness = piece.x & 15u;
    if is_art {
        return vec4f(vec3f(colour * brightness) / f32(WHITE * 15u), 1.0);
    }
    let steps = colour / 256u * brightness / 15u;
    return rgb565(vec3u(steps.r, (steps.g << 1u) | (steps.g >> 4u), steps.b));
}
