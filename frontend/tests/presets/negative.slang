#version 450
#include "common.inc"
void main() {
    colour = vec4(1.0 - texture(Source, place).rgb, 1.0);
}
