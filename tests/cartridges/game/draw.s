; Builds the next frame's sprites and text.

VANISHING_LINE = 88
RIDER_LINE = 176
NEAREST_DEPTH = 192

; A sprite's tile number and attributes, as OAM holds them.
FRONT = $3000
MIRRORED = $4000
TILE_RIDER = FRONT | $000
TILE_LEANING = FRONT | $004
TILE_SHADOW = FRONT | $008
TILE_BLAST = FRONT | $00C
TILE_LOGO = FRONT | $100
TILE_PRESS_START = FRONT | $180
TILE_GAME_OVER = FRONT | $1A0
TILE_PAUSED = FRONT | $1C0

LARGE = 2
TEXT_WHITE = $3000
TEXT_PINK = $3400

.zeropage
sprite_count:   .res 2
sprite_x:       .res 2
sprite_y:       .res 2
sprite_size:    .res 2
row_at:         .res 2
row_depth:      .res 2
row_line:       .res 2
row_bend:       .res 2
counter:        .res 2

.code
.proc draw
    jsr hide_sprites
    lda rider_x                 ; the camera follows half of the way
    xba
    jsr extend_sign
    cmp #$8000
    ror
    sta camera_x
    jsr draw_messages
    jsr draw_rider
    jsr draw_rows
    jmp draw_text
.endproc

.proc extend_sign
    and #$00FF
    eor #$0080
    sec
    sbc #$0080
    rts
.endproc

.proc hide_sprites
    stz sprite_count
    lda #$E000
    ldx #508
:   sta oam,x
    .repeat 4
    dex
    .endrepeat
    bpl :-
    ldx #30
:   stz oam + 512,x
    dex
    dex
    bpl :-
    rts
.endproc

; Adds a sprite with tile A at (sprite_x, sprite_y), unless it is off the screen.
.proc add_sprite
    tay
    lda sprite_x
    clc
    adc #31
    cmp #256 + 31
    bcs done
    lda sprite_y
    cmp #224
    bcs done
    lda sprite_count
    asl
    asl
    tax
    lda sprite_x
    sta oam,x
    lda sprite_y
    sta oam + 1,x
    tya
    sta oam + 2,x
    lda sprite_count
    lsr
    lsr
    tax
    lda sprite_count
    and #3
    tay
    lda sprite_x + 1
    and #1
    ora sprite_size
:   dey
    bmi :+
    asl
    asl
    bra :-
:   ora oam + 512,x
    sta oam + 512,x
    inc sprite_count
done:
    rts
.endproc

; Adds Y sprites side by side from tile A on, starting at column X.
.proc add_strip
    stx sprite_x
    sty counter
next:
    pha
    jsr add_sprite
    lda sprite_size
    inc
    inc
    sta scratch                 ; the width in tiles
    asl
    asl
    asl
    adc sprite_x
    sta sprite_x
    pla
    clc
    adc scratch
    dec counter
    bne next
    rts
.endproc

.macro strip tile, column, line, count, size
    lda #line
    sta sprite_y
    lda #size
    sta sprite_size
    lda #tile
    ldx #column
    ldy #count
    jsr add_strip
.endmacro

.proc draw_messages
    ldx mode
    jmp (messages,x)
messages:
    .addr title, done, pause, game_over
pause:
    strip TILE_PAUSED, 80, 120, 6, 0
    rts
game_over:
    strip TILE_GAME_OVER, 80, 108, 6, 0
    bra prompt
title:
    strip TILE_LOGO, 16, 34, 4, LARGE
    strip TILE_LOGO + $40, 144, 34, 3, LARGE
prompt:
    lda frame
    and #$30
    beq done
    strip TILE_PRESS_START, 80, 136, 6, 0
done:
    rts
.endproc

; Sets sprite_x to the screen column of the point A texels from the road's middle, on row_line.
.proc project
    sec
    sbc camera_x
    php
    bpl :+
    eor #$FFFF
    inc
:   sta scratch
    lda row_line
    sec
    sbc #VANISHING_LINE
    xba
    ora scratch
    sta WRMPYA
    .repeat 4                   ; the multiplier takes 8 cycles
    nop
    .endrepeat
    lda RDMPY
    .repeat 6
    lsr
    .endrepeat
    plp
    bpl :+
    eor #$FFFF
    inc
:   clc
    adc #128
    clc
    adc row_bend
    sta sprite_x
    rts
.endproc

.proc draw_rider
    lda mode
    cmp #GAME_OVER
    beq done
    lda rider_x                 ; half of the way again, at two pixels a texel
    xba
    jsr extend_sign
    clc
    adc #128 - 16
    sta sprite_x
    lda #LARGE
    sta sprite_size
    lda height + 1
    and #$00FF
    eor #$FFFF
    sec
    adc #RIDER_LINE
    sta sprite_y
    lda shield
    cmp #SHIELD_FRAMES - 16
    bcc :+
    lda #TILE_BLAST
    jsr add_sprite
:   lda shield
    and #4
    bne shadow
    ldx #TILE_RIDER
    lda held
    bit #PAD_RIGHT
    beq :+
    ldx #TILE_LEANING
:   bit #PAD_LEFT
    beq :+
    ldx #TILE_LEANING | MIRRORED
:   txa
    jsr add_sprite
shadow:
    lda #RIDER_LINE + 3
    sta sprite_y
    lda #TILE_SHADOW
    jmp add_sprite
done:
    rts
.endproc

.proc draw_rows
    stz row_at
    lda phase + 1
    and #$00FF
    eor #$FFFF
    sec
    adc #NEAREST_DEPTH
next_row:
    sta row_depth
    tax
    lda line_at_depth,x
    and #$00FF
    sta row_line
    stz row_bend
    cmp #224
    bcs :+
    lda curve
    xba
    lsr
    adc row_line
    tax
    lda bend - FLOOR_TOP,x
    jsr extend_sign
    sta row_bend
:   lda #.loword(-2 * LANE_WIDTH)
next_lane:
    pha
    ldx row_at
    ldy rows,x
    beq :+
    jsr draw_object
:   inc row_at
    inc row_at
    pla
    clc
    adc #LANE_WIDTH
    cmp #3 * LANE_WIDTH
    bne next_lane
    lda #.loword(-64)
    ldy #PYLON
    jsr draw_object
    lda #64
    ldy #PYLON
    jsr draw_object
    lda row_depth
    clc
    adc #ROW_SPACING
    ldx row_at
    cpx #ROWS * LANES * 2
    bne next_row
    rts
.endproc

; Draws an object of kind Y, standing A texels from the road's middle, in the size that suits row_line.
.proc draw_object
    jsr project
    ldx row_line
    lda size_at_line,x
    and #$00FF
    asl
    tax
    lda #8
    stz sprite_size
    cpx #3 * 2
    bcs :+
    lda #LARGE
    sta sprite_size
    lda #16
:   sta scratch
    lda sprite_x
    sec
    sbc scratch
    sta sprite_x
    lda row_line
    sec
    sbc scratch
    sbc scratch
    sta sprite_y
    tya
    xba
    lsr
    lsr
    ora tile_for_size,x
    ora #FRONT
    jmp add_sprite
.endproc

; Writes the four digits of A and a zero at text position X.
.proc print_score
    ldy #4
next:
    pha
    xba
    .repeat 4
    lsr
    .endrepeat
    and #15
    ora #TEXT_WHITE | '0'
    sta text,x
    inx
    inx
    pla
    .repeat 4
    asl
    .endrepeat
    dey
    bpl next
    rts
.endproc

.proc draw_text
    ldx #0
    txy
label:
    lda labels,y
    and #$00FF
    ora #TEXT_PINK
    sta text + 64,x
    stz text + 128,x
    inx
    inx
    iny
    cpy #32
    bne label
    lda score
    ldx #128 + 2 * 2
    jsr print_score
    lda best
    ldx #128 + 25 * 2
    jsr print_score
    ldx #0
    ldy lives
    beq done
    lda #TEXT_PINK | '*'
:   sta text + 64 + 14 * 2,x
    inx
    inx
    dey
    bne :-
done:
    rts
.endproc

.rodata
labels:         .byte "  SCORE                   BEST  "
tile_for_size:  .word $00, $04, $08, $0C, $0E, $2C, $2E
line_at_depth:  .incbin "line_at_depth.bin"
size_at_line:   .incbin "size_at_line.bin"
bend:           .incbin "bend.bin"
