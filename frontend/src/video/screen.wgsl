// Draws a picture over the whole viewport.

struct Layout {
    source_origin: vec2f,
    source_size: vec2f,
    frame_size: vec2f,
    target_size: vec2f,
    // Lines shown, which is half the rows of an interlaced frame.
    lines: f32,
    shader: f32,
    // The picture is in `colours`, and not RGB565 words in `frame`.
    has_colours: f32,
    unused: f32,
}

const SCANLINES: f32 = 1.0;
const CRT: f32 = 2.0;

@group(0) @binding(0) var<uniform> view: Layout;
@group(0) @binding(1) var frame: texture_2d<u32>;
@group(0) @binding(2) var colours: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let place = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0), place);
}

fn pixel(at: vec2f) -> vec3f {
    if any(at < vec2f(0.0)) || any(at >= view.frame_size) {
        return vec3f(0.0);
    }
    if view.has_colours != 0.0 {
        return textureLoad(colours, vec2i(at), 0).rgb;
    }
    let word = textureLoad(frame, vec2i(at), 0).r;
    return vec3f(f32(word >> 11u), f32((word >> 5u) & 63u), f32(word & 31u)) / vec3f(31.0, 63.0, 31.0);
}

// The mean of the frame under a box, so that pixels stay sharp and equally wide at any scale.
fn area(place: vec2f, extent: vec2f) -> vec3f {
    let low = view.source_origin + place * view.source_size - extent / 2.0;
    let high = low + extent;
    var sum = vec3f(0.0);
    for (var y = floor(low.y); y < high.y; y += 1.0) {
        for (var x = floor(low.x); x < high.x; x += 1.0) {
            let covered = min(high, vec2f(x, y) + 1.0) - max(low, vec2f(x, y));
            sum += pixel(vec2f(x, y)) * covered.x * covered.y;
        }
    }
    return sum / (extent.x * extent.y);
}

// Darkens the gaps between lines. A cosine averaged over the pixel's height gives no moire at odd scales.
fn beam(y: f32, depth: vec3f) -> vec3f {
    let half_turns = min(3.14159265 * view.lines / view.target_size.y, 3.14159265);
    return 1.0 - depth * (0.5 + 0.5 * cos(6.2831853 * y * view.lines) * sin(half_turns) / half_turns);
}

fn crt(flat: vec2f, column: f32, footprint: vec2f) -> vec3f {
    let centred = flat * 2.0 - 1.0;
    let bent = centred * (1.0 + centred.yx * centred.yx * vec2f(0.025, 0.035));
    let place = bent * 0.5 + 0.5;
    let spot = vec2f(max(footprint.x, view.source_size.x / 256.0 * 0.9), footprint.y);
    let light = pow(area(place, spot), vec3f(2.2));
    // Bright lines spread into the gaps, and an aperture grille favours one colour in each column.
    let lines = beam(place.y, 0.85 - 0.45 * light);
    let grille = select(vec3f(0.72), vec3f(1.2), vec3u(u32(column) % 3u) == vec3u(0u, 1u, 2u));
    let vignette = 1.0 - 0.15 * dot(bent * bent, bent * bent);
    let edge = saturate((1.0 - abs(bent)) * view.target_size / 4.0);
    return pow(saturate(light * lines * grille * vignette * 1.5), vec3f(1.0 / 2.2)) * edge.x * edge.y;
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let footprint = view.source_size / view.target_size;
    if view.shader == CRT {
        return vec4f(crt(corner.place, corner.position.x, footprint), 1.0);
    }
    var colour = area(corner.place, footprint);
    if view.shader == SCANLINES {
        colour *= beam(corner.place.y - 0.25 / view.lines, vec3f(0.5)) * 1.15;
    }
    return vec4f(colour, 1.0);
}
