; The console's side.
.p816
.smart
.import __RESIDENT_LOAD__, __RESIDENT_RUN__, __RESIDENT_SIZE__

pictures = $00
quarter  = $02

SFR  = $3030
SCMR = $303A
GO   = $20
; 16 colours and 128 lines, with the ROM, and with or without the RAM.
CHIP_HAS_BOTH = $19
CHIP_HAS_ROM  = $11

.macro put address, value
    lda #value
    sta address
.endmacro

.segment "CODE"
reset:
    sei
    clc
    xce
    rep #$30
    ldx #$1FFF
    txs
    stz pictures
    stz quarter
    ldx #.loword(__RESIDENT_LOAD__)
    ldy #.loword(__RESIDENT_RUN__)
    lda #__RESIDENT_SIZE__ - 1
    mvn #0, #0
    sep #$20
    put $2100, $80
    ldx #$2101
:   stz 0,x
    stz 0,x
    inx
    cpx #$2134
    bne :-
    put $2105, 1
    put $2107, $40
    put $212C, 1
    put $2115, $80
    stz $2121
    ldx #0
:   lda palette,x
    sta $2122
    inx
    cpx #32
    bne :-

    ; The chip lays its tiles out in columns of 16. The map shows the picture twice.
    rep #$20
    put $2116, $4000
    ldx #0
@row:
    txa
    and #15
:   sta $2118
    clc
    adc #16
    cmp #512
    bcc :-
    inx
    cpx #32
    bne @row
    sep #$20

    stz $3034
    put $3038, SCREEN / $400
    put $3039, 1
    put SCMR, CHIP_HAS_BOTH
    put $2100, $0F
    jmp resident

palette:
    .word $0000, $2843, $3464, $4085, $4CC6, $5148, $5DCA, $6A4C
    .word $76CE, $029F, $031F, $039F, $23FF, $43FF, $63FF, $7FFF

.segment "RESIDENT"
nmi_vector:
    jmp nmi
    nop
irq_vector:
    bit SFR + 1
    rti

resident:
    put $4200, $81
    cli
@picture:
    ldx pictures
    stx $3000
    ; With B up, the chip's IRQ is masked.
    lda $4219
    and #$80
    eor #$80
    sta $3037
    ldx #.loword(draw)
    stx $301E
    asl
    bcs @poll
@sleep:
    wai
    lda SFR
    and #GO
    bne @sleep
@poll:
    lda SFR
    and #GO
    bne @poll
    ldx pictures
    inx
    stx pictures
    bra @picture

nmi:
    pha
    phx
    put SCMR, CHIP_HAS_ROM
    lda quarter
    clc
    adc #$10
    and #$30
    sta quarter
    adc #>SCREEN
    stz $4302
    sta $4303
    put $4304, $70
    lda quarter
    lsr
    stz $2116
    sta $2117
    ldx #$1801
    stx $4300
    ldx #$1000
    stx $4305
    put $420B, 1
    put SCMR, CHIP_HAS_BOTH
    plx
    pla
    rti

.include "draw.s"

.segment "HEADER"
    .byte "00SCFX", 0, 0, 0, 0, 0, 0, 0, 5, 0, 0
    .byte "SUPERCYCLE SUPER FX  ", $20, $14, 6, 0, 1, $33, 0
    .word $FFFF, $0000
    .word 0, 0, 0, 0, 0, nmi_vector, 0, irq_vector
    .word 0, 0, 0, 0, 0, 0, .loword(reset), 0

.segment "TEXTURE"
    .incbin "texture.bin"
