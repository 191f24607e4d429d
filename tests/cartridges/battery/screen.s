; The results: a score for each group, the first failures by number, and the result block as a strip of pixels.

MAP = $1000
STRIP_TILE = 64
STRIP_ROW = 22
STRIP_TILES = BLOCK_SIZE / 8
GREEN = 1 << 10
RED = 2 << 10
ink = $00
cursor = $02
digit = $04

.segment "DATA"
font: .incbin "font.bin"

.code
.a8
.i16
title: .asciiz "SUPERCYCLE ACCURACY BATTERY"
group_names: .byte "CPU", 0, "TIMING", 0, "DMA AND HDMA", 0, "INTERRUPTS", 0, "PPU", 0, "SPC700", 0, "S-DSP", 0
    .byte "INPUT", 0, "MAPPING", 0
of_text: .asciiz " OF "
passed_text: .asciiz " PASSED  "
failed_text: .asciiz " FAILED"
colours: .word 0, $7FFF, 0, 0, 0, $23E8, 0, 0, 0, $211F

.macro place column, row
    put16 $2116, MAP + row * 32 + column
.endmacro

show_results:
    do {channel 0, $09, $18, zero, 0}, {put $420B, 1}, {channel 0, $00, $22, colours, 20}, {put $420B, 1}
    do {channel 0, $01, $18, font, STRIP_TILE * 16}, {put $420B, 1}
    do {put $2107, >MAP}, stz $210B, {put $210D, 0, 0}, {put $210E, $FF, $FF}, {put $212C, 1}, wide

    ; The strip's tiles follow the font. Row Y of tile T is byte (T / 32 * 8 + Y) * 32 + T % 32 of the block.
    ldx #0
@tile:
    do txa, and #$FFE0, asl, asl, asl, sta cursor, txa, and #31, ora cursor, tay
    .repeat 8, row
        do {lda BLOCK + row * 32,y}, and #$FF, sta $2118
    .endrepeat
    do inx, cpx #STRIP_TILES, bne @tile
    do {place 0, STRIP_ROW}, lda #STRIP_TILE
:   do sta $2118, inc, cmp #STRIP_TILE + STRIP_TILES, bne :-

    do {place 2, 2}, ldy #title, jsr print, ldy #group_names, ldx #0
@group:
    do txa, asl, asl, asl, asl, adc #MAP + 4 * 32 + 2, sta $2116, adc #17, sta cursor, stz ink, jsr print
    do phy, lda cursor, sta $2116, {lda group_passed,x}, {cmp group_scored,x}, jsr choose_ink, jsr print_number
    do ldy #of_text, jsr print, {lda group_scored,x}, jsr print_number, ply, inx, inx, cpx #GROUPS * 2, bne @group

    do {place 2, 14}, lda FAILED, jsr choose_ink, lda PASSED, jsr print_number, ldy #passed_text, jsr print
    do lda FAILED, jsr print_number, ldy #failed_text, jsr print

    ; Eight numbers to a row, and five rows.
    do {place 0, 16}, ldx #0, ldy #1, lda #40, sta cursor
@failure:
    do {lda RESULTS,x}, and #$FF, cmp #FAIL, bne :+, stz $2118, tya, jsr print_number, dec cursor, beq @show
:   do inx, inx, inx, iny, cpy #TESTS + 1, bne @failure
@show:
    do sep #$20, at_line 230, {put $2100, $0F}
:   do wai, bra :-

.a16
; Green if Z is set, and otherwise red.
choose_ink:
    do pha, beq :+, lda #RED, bra :++
:   lda #GREEN
:   do sta ink, pla, rts

; Prints the text at Y, and leaves Y after it.
print:
    do {lda a:0,y}, iny, and #$FF, bne :+, rts
:   do sec, sbc #' ', ora ink, sta $2118, bra print

; Prints A in three columns.
print_number:
    do phy, stz digit, ldy #100, jsr print_digit, ldy #10, jsr print_digit, inc digit, ldy #1, jsr print_digit, ply, rts

; Prints A / Y, or a space for a leading zero, and leaves the remainder.
print_digit:
    do sty temporary, ldy #'0' - ' '
:   do cmp temporary, bcc :+, sbc temporary, iny, inc digit, bra :-
:   do pha, lda digit, beq :+, tya
:   do ora ink, sta $2118, pla, rts
.a8
