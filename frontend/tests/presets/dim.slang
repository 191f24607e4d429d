#version 450
#pragma parameter Level "Brightness" 1.0 0.0 1.0 0.25
layout(push_constant) uniform Push { float Level; } parameters;
#include "common.inc"
void main() {
    colour = vec4(texture(Source, place).rgb * parameters.Level, 1.0);
}
