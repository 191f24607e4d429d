; A unit test that runs on the console: it checks a routine, prints its verdict and exits.
.p816
.smart
.export reset, add_score, score, done

TEXT_PORT = $21FC
EXIT_PORT = $21FD

.zeropage
score: .res 2

.code
reset:
        sei
        clc
        xce
        rep #$30
        ldx #$1FFF
        txs
        lda #$0995
        sta score
        lda #$0010
        jsr add_score
        lda score
        cmp #$1005
        sep #$20
        bne failed
        ldx #0
print:  lda message,x
        beq done
        sta TEXT_PORT
        inx
        bra print
failed: lda #1
done:   sta EXIT_PORT
        stp

; Adds A to the score, in decimal.
.a16
add_score:
        sed
        clc
        adc score
        sta score
        cld
        rts

message: .byte "scores add up", 10, 0

.segment "HEADER"
        .byte "SUMS                 ", $20, 0, 5, 0, 1
.segment "RESET"
        .word reset
