; Supercycle: ride down an endless road, collect cells, and steer round or jump the barriers.
; Routines are entered and left with 16-bit registers.

.p816
.smart
.include "registers.inc"

TITLE = 0
RIDING = 2
PAUSED = 4
GAME_OVER = 6

LANES = 5
ROWS = 6
ROW_SPACING = 128
TEXT_ROWS = 3

.zeropage
; Tests read the first five variables at these addresses.
mode:           .res 2      ; $00
score:          .res 2      ; $02, decimal digits
best:           .res 2      ; $04, decimal digits
rider_x:        .res 2      ; $06, texels from the middle of the road, signed 8.8
frame:          .res 2      ; $08
rides:          .res 2
lives:          .res 2
held:           .res 2
pressed:        .res 2
random:         .res 2
speed:          .res 2      ; texels a frame, 8.8
phase:          .res 2      ; texels travelled since the rows last moved up, 8.8
row_passed:     .res 2
camera_x:       .res 2
camera_y:       .res 2
curve:          .res 2      ; 0 to 32; 16 is straight
curve_goal:     .res 2
heading:        .res 2
height:         .res 2      ; 8.8
climb:          .res 2
shield:         .res 2      ; frames left in which barriers do no harm
sound_command:  .res 2
frame_ready:    .res 2
scratch:        .res 2

.bss
rows:           .res ROWS * LANES * 2
oam:            .res 544
text:           .res TEXT_ROWS * 64
scroll_table:   .res 11

.a16
.i16
.include "driver.s"
.include "sound.s"
.include "video.s"
.include "save.s"
.include "ride.s"
.include "draw.s"

.code
.proc reset
    sei
    clc
    xce
    rep #$38
    ldx #$1FFF
    txs
    lda #0
    tcd
    phk
    plb
    sep #$20
    stz NMITIMEN
    stz HDMAEN
    rep #$20
    ldx #$0FFE
:   stz 0,x
    dex
    dex
    bpl :-
    jsr set_up_video
    jsr upload_driver
    jsr load_save
    jsr clear_road
    sep #$20
    lda #$81
    sta NMITIMEN
    rep #$20
forever:
    ldx mode
    jsr (modes,x)
    jsr draw
    inc frame_ready
:   wai
    lda frame_ready
    bne :-
    jsr read_pad
    inc frame
    bra forever
modes:
    .addr attract, ride, paused, attract
.endproc

.proc read_pad
:   lda HVBJOY
    lsr
    bcs :-
    lda held
    eor #$FFFF
    and JOY1
    sta pressed
    lda JOY1
    sta held
    rts
.endproc

.proc nmi
    rep #$30
    pha
    phx
    lda frame_ready
    beq :+
    jsr show_frame
    stz frame_ready
:   sep #$20
    lda RDNMI
    rep #$20
    plx
    pla
ignore:
    rti
.endproc

.segment "HEADER"
    .byte "SUPERCYCLE           "
    .byte $20, $02, $07, $01    ; LoROM, battery, 128 KiB, 2 KiB of save RAM
    .byte $01, $00, $00         ; NTSC
    .word $FFFF, $0000          ; build.py fills in the checksum
    .addr 0, 0, nmi::ignore, nmi::ignore, nmi::ignore, nmi, 0, nmi::ignore
    .addr 0, 0, nmi::ignore, 0, nmi::ignore, nmi::ignore, reset, nmi::ignore
