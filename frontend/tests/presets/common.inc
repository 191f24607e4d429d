layout(std140, set = 0, binding = 0) uniform UBO { mat4 MVP; } global;

#pragma stage vertex
layout(location = 0) in vec4 Position;
layout(location = 1) in vec2 TexCoord;
layout(location = 0) out vec2 place;
void main() {
    gl_Position = global.MVP * Position;
    place = TexCoord;
}

#pragma stage fragment
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 2) uniform sampler2D Source;
