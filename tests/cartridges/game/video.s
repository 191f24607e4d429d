; Sets up the PPU and sends it each frame. HDMA switches from Mode 1 to Mode 7 at the horizon.

FLOOR_TOP = 96
MATRIX_TABLE_SIZE = 520

.macro store8 register, value
    lda #value
    sta register
.endmacro

.macro store_twice register, source
    lda source
    sta register
    lda source + 1
    sta register
.endmacro

.macro aim_channel channel, pattern, register, source
    ldx #pattern | (<register) << 8
    stx DMAP + channel * 16
    ldx #.loword(source)
    stx A1T + channel * 16
    store8 A1B + channel * 16, ^source
.endmacro

.macro dma pattern, register, source, size
    aim_channel 0, pattern, register, source
    ldx #size
    stx DAS
    store8 MDMAEN, 1
.endmacro

.code
.proc set_up_video
    sep #$20
    store8 INIDISP, $80
    ldx #OBSEL
clear:
    stz 0,x
    stz 0,x
    inx
    cpx #SETINI + 1
    bne clear
    store8 VMAIN, $80
    ldx #0
    stx VMADD
    dma 1, VMDATA, lower_vram, $8000
    dma 1, VMDATA, upper_vram, $8000
    stz CGADD
    dma 0, CGDATA, colours, 512
    store8 OBSEL, $63           ; 16x16 and 32x32, at $6000
    store8 BG1SC, $54
    store8 BG2SC, $58
    store8 BG3SC, $5C
    store8 BG12NBA, $44
    store8 BG34NBA, $05
    lda #$FF
    sta BG2VOFS
    sta BG2VOFS
    store8 TM, $17
    store8 CGADSUB, $01         ; the fog is added to BG1
    aim_channel 1, 0, BGMODE, mode_table
    aim_channel 2, 3, M7A, matrix_ab
    aim_channel 3, 3, M7C, matrix_cd
    aim_channel 4, 3, BG1HOFS, scroll_table
    aim_channel 5, 3, CGADD, dusk
    aim_channel 6, 2, COLDATA, fog
    store8 scroll_table, FLOOR_TOP
    store8 scroll_table + 5, 1
    rep #$20
    dec scroll_table + 3
    rts
.endproc

; Runs in vertical blank.
.proc show_frame
    stz OAMADD
    lda #$5C00
    sta VMADD
    lda curve
    asl
    tax
    lda matrix_for_curve,x
    sta A1T + 2 * 16
    lda heading
    .repeat 5
    lsr
    .endrepeat
    sta scroll_table + 1
    lsr
    sta sun_scroll
    lda camera_x
    clc
    adc #512
    sta centre_x
    sec
    sbc #128
    sta scroll_table + 6
    lda camera_y
    sec
    sbc #257
    sta scroll_table + 8
    sep #$20
    store_twice BG2HOFS, sun_scroll
    store_twice M7X, centre_x
    store_twice M7Y, camera_y
    dma 0, OAMDATA, oam, 544
    dma 1, VMDATA, text, TEXT_ROWS * 64
    store8 HDMAEN, $7E
    store8 INIDISP, $0F
    rep #$20
    rts
.endproc

.zeropage
sun_scroll: .res 2
centre_x:   .res 2

.rodata
mode_table: .byte FLOOR_TOP, $09, 1, $07, 0
matrix_for_curve:
    .repeat 33, index
    .addr matrix_ab + index * MATRIX_TABLE_SIZE
    .endrepeat
matrix_ab:  .incbin "matrix_ab.bin"
matrix_cd:  .incbin "matrix_cd.bin"
dusk:       .incbin "dusk.bin"
fog:        .incbin "fog.bin"
colours:    .incbin "colours.cgram"

.segment "FLOOR"
lower_vram: .incbin "lower.vram"
.segment "VIDEO"
upper_vram: .incbin "upper.vram"
