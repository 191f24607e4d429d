; The battery-backed record: "SC", the best score, the number of rides, and a check word.

SAVE_MARK = $700000
SAVE_BEST = $700002
SAVE_RIDES = $700004
SAVE_CHECK = $700006
MARK = 'S' | 'C' << 8

.code
.proc load_save
    lda SAVE_MARK
    cmp #MARK
    bne blank
    eor SAVE_BEST
    eor SAVE_RIDES
    cmp SAVE_CHECK
    bne blank
    lda SAVE_BEST
    sta best
    lda SAVE_RIDES
    sta rides
blank:
    rts
.endproc

.proc store_save
    lda score
    cmp best
    bcc :+
    sta best
:   lda best
    sta SAVE_BEST
    lda rides
    sta SAVE_RIDES
    lda #MARK
    sta SAVE_MARK
    eor best
    eor rides
    sta SAVE_CHECK
    rts
.endproc
