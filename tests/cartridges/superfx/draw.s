; The chip's side: one picture, for the angle in R0.
.include "gsu.inc"

SCREEN = $2000
POINTS = $0100
POINT_COUNT = 192
; Words of RAM, as LMS and SMS number them.
ANGLE = 0

; Reads the sine and cosine of R0's low byte. Needs ROM bank 0.
.macro sine_and_cosine sine, cosine
    .byte g::LOB, g::ADD + 0
    iwt 14, sines
    .byte g::TO + 14, g::ADD + 14
    .byte g::GETB, g::INC_ + 14, g::TO + sine, g::ALT1, g::GETB
    .byte g::IBT + 0, 127, g::TO + 14, g::ADD + 14
    .byte g::GETB, g::INC_ + 14, g::TO + cosine, g::ALT1, g::GETB
.endmacro

.segment "GSU"
draw:
    .byte g::ALT2, g::IBT + 0, ANGLE
    .byte g::WITH + 1, g::SUB + 1, g::FROM + 1, g::ALT3, g::BANK
    .byte g::CACHE
    sine_and_cosine 3, 5
    ; The steps through the texture, in 8.8.
    iwt 6, 640
    .byte g::WITH + 3, g::FMULT, g::WITH + 5, g::FMULT
    .byte g::IBT + 0, 1, g::ALT3, g::BANK
    .byte g::IBT + 2, 0, g::IBT + 9, 0, g::IBT + 10, 0
texture_row:
    move 7, 9
    move 8, 10
    .byte g::IBT + 1, 0
    iwt 12, 256
    move 13, 15
    .byte g::TO + 14, g::MERGE
    .byte g::WITH + 7, g::ADD + 3, g::WITH + 8, g::ADD + 5
    .byte g::GETC, g::LOOP, g::PLOT
    .byte g::WITH + 9, g::ADD + 5, g::WITH + 10, g::SUB + 3
    .byte g::INC_ + 2
    iwt 0, 128
    .byte g::SUB + 2
    branch_unless_zero texture_row
    .byte g::NOP_

    ; Point n lies at angle 3n + the picture's, at a radius that grows with n.
    .byte g::SUB + 0, g::ALT3, g::BANK
    .byte g::ALT1, g::IBT + 9, ANGLE
    iwt 10, POINTS
    iwt 12, POINT_COUNT
    move 13, 15
    .byte g::FROM + 12, g::ALT3, g::MULT + 3, g::SUB + 9
    sine_and_cosine 3, 5
    move 6, 12
    .byte g::FROM + 5, g::FMULT
    iwt 7, 120
    .byte g::ADD + 7, g::STW + 10, g::INC_ + 10, g::INC_ + 10
    .byte g::FROM + 3, g::HIB, g::TO + 6, g::SEX, g::FROM + 12, g::ALT3, g::MULT + 15
    .byte g::ADD + 0, g::ADD + 0, g::ADD + 0, g::ALT1, g::FMULT
    .byte g::IBT + 7, 64, g::ADD + 7, g::STW + 10, g::INC_ + 10, g::LOOP, g::INC_ + 10
    iwt 15, spans
    .byte g::NOP_

sines:
    .incbin "sines.bin"

; Too far from the CACHE instruction to be in the cache.
spans:
    iwt 10, POINTS
    iwt 9, POINT_COUNT
span:
    .byte g::TO + 1, g::LDW + 10, g::INC_ + 10, g::INC_ + 10
    .byte g::TO + 2, g::LDW + 10, g::INC_ + 10, g::INC_ + 10
    .byte g::FROM + 9, g::ALT2, g::AND_ + 7, g::ALT2, g::OR + 9, g::COLOR
    .byte g::IBT + 12, 16
    move 13, 15
    .byte g::LOOP, g::PLOT
    .byte g::DEC_ + 9
    branch_unless_zero span
    .byte g::NOP_
    ; RPIX, to empty the pixel cache.
    .byte g::ALT1, g::PLOT, g::STOP, g::NOP_
