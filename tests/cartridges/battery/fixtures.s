; Routines and tables that several tests share.

first_dot = $F0

; Makes $2134-$2136 read $78, $1D, $06: $1234 x $56 = $061D78.
set_product:
    do {put $211B, $34, $12}, {put $211C, $56, $56}, rts

; Runs the HDMA channels in A for one whole frame.
hdma_frame:
    do pha, at_line 250, pla, sta $420C, at_line 225, stz $420C, rts

; Ends the test with the number of bytes that went to $2180.
count_written:
    do {put $2180, $EE}, ldx #0
:   do {cmp $0200,x}, beq :+, inx, cpx #$0200, bne :-
:   do wide, txa, jmp finish
.a8

; Ends the test with the latched dot.
latched_dot:
    do lda $213F, lda $213C, xba, lda $213C, and #1, xba, jmp finish

; Returns in A (16 bits) the number of the frame's last line, less 50 on a PAL console.
last_line:
    at_line 258
:   do txy, jsr read_line, tax, cpx #258, bcs :-
    do lda $213F, bit #$10, wide, beq :+, tya, sec, sbc #50, tay
:   do tya, sep #$20, rts

; Puts Y sprites on line 50 with X as their low coordinate, and the rest below the picture. Fills the high table with A.
place_sprites:
    do pha, stx $00, ldx #128
@sprite:
    do lda $00, sta $2104, lda #$F0, dey, bmi :+, lda #50
:   do sta $2104, stz $2104, stz $2104, dex, bne @sprite, pla, ldx #32
:   do sta $2104, dex, bne :-
    do stz $2102, stz $2103, {put $212C, $10}
; Turns the picture on in vblank, and returns in its line 100.
show_picture:
    do at_line 250, {put $2100, 0}, at_line 100, rts

; Makes VRAM words 0 to 7 $0201, $0403 and so on.
fill_vram:
    do {channel 0, $01, $18, ramp, 16}, {put $420B, 1}, stz $2116, stz $2117, rts

; Makes OAM bytes 0 to 15 1, 2, 3 and so on.
fill_oam:
    do {channel 0, $00, $04, ramp, 16}, {put $420B, 1}, stz $2102, rts

two_entries: .byte 3, $11, 2, $22, 0
repeating: .byte $83, $11, $22, $33, 0
line_128: .byte $80, $11, 1, $22, 0
every_line:
    .repeat 2
        .byte $FF
        .res 127, 1
    .endrepeat
    .byte 0
indirect: .byte $82, <(ramp + 4), >(ramp + 4), 0, $AB, $CD
wide_entry: .byte 1, $11, $22, $33, $44, 0
empty_table: .byte 0, $11, 1, $22, 0
