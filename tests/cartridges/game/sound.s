; The CPU's side of the sound: uploads the driver and asks it for effects.

.import __SPC_LOAD__, __SPC_RUN__, __SPC_SIZE__

SOUND_COLLECT = 1
SOUND_JUMP = 2
SOUND_CRASH = 3

.code
.proc upload_driver
    ldx #$BBAA
:   cpx APUIO0
    bne :-
    ldx #.loword(__SPC_RUN__)
    stx APUIO2
    sep #$20
    lda #$CC
    sta APUIO1
    jsr handshake
    ldx #0
next:
    lda f:__SPC_LOAD__,x
    sta APUIO1
    txa
    jsr handshake
    inx
    cpx #.loword(__SPC_SIZE__)
    bne next
    ldy #spc::start
    sty APUIO2
    stz APUIO1
    inc
    inc
    sta APUIO0
    rep #$20
    rts
.a8
handshake:
    sta APUIO0
:   cmp APUIO0
    bne :-
    rts
.a16
.endproc

; Plays effect A. The upper bits count, so that the port changes even when an effect repeats.
.proc play_effect
    sta scratch
    lda sound_command
    ora #3
    inc
    ora scratch
    sta sound_command
    sep #$20
    sta APUIO0
    rep #$20
    rts
.endproc
