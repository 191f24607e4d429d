; The SPC700's monitor, which calls the address in ports 2 and 3 when port 0 changes, and the main CPU's side of it.

ECHO = $8000
ticket = $E0

.segment "SOUND"
directory: .word block, block
block: .res 9

monitor:
    ; A power-on echo delay takes up to 240 ms to run out, which it does during the other groups.
    do {dsp $6C, $E0}, {dsp $7D, 0}, {.byte A_DP, $F4}
@wait:
    do {.byte CMP_DP, $F4}, {branch IF_ZERO, @wait}
    .byte A_DP, $F4, DP_A, ticket, YA_DP, $F6
    do {absolute ABS_A, @call + 1}, {absolute ABS_Y, @call + 2}, {store $F1, $80}
    .byte A_IMM, 0, X_IMM, 0, Y_IMM, 0, PUSH_A, POP_PSW
@call:
    absolute CALL, 0
    .byte CLRP, DP_YA, $F6, A_DP, ticket, DP_A, $F4
    absolute JUMP, @wait

wait_samples:
    .res 13, IDLE
    do {branch DBNZ_Y, wait_samples}, .byte RET

; Makes the one BRR block from the header in A and the data byte in X.
fill_block:
    do {absolute ABS_A, block}, {.byte A_X, Y_IMM, 8}
:   do {absolute ABS_Y_A, block}, {branch DBNZ_Y, :-}, .byte RET

; Stops every voice and sets every register. The output stays muted throughout the battery.
prepare_dsp:
    do {.byte A_IMM, $03, X_IMM, 0}, {absolute CALL, fill_block}, {.byte Y_IMM, $7F}
:   do {absolute A_ABS_Y, dsp_defaults}, {.byte DP_Y, $F2, DP_A, $F3, DEC_Y}, {branch IF_PLUS, :-}
    do {dsp $6C, $60}, samples 4, .byte RET

; Each voice: half volume left and minus half right, one BRR sample to an output sample, direct gain $7F.
dsp_defaults:
    .repeat 8, voice
        .byte $40, $C0, $00, $10, 0, 0, 0, $7F, 0, 0, 0, 0
        .byte (voice = 6) * $E0, (voice = 5) * >directory + (voice = 6) * >ECHO, 0, 0
    .endrepeat

.code
; Waits for port 0 to equal A. A silent SPC700 sets the carry after a quarter of a second.
await_port:
    do phx, ldx #0
:   do cmp $2140, clc, beq :+, dex, bne :-, sec
:   do plx, rts

upload_sound:
    do lda #$AA, jsr await_port, bcs @end
    do {put $2142, <__SOUND_RUN__}, {put $2143, >__SOUND_RUN__}, sta $2141, {put $2140, $CC}, jsr await_port, ldx #0
:   do {lda f:__SOUND_LOAD__,x}, sta $2141, txa, sta $2140, jsr await_port, bcs @end, inx, cpx #__SOUND_SIZE__, bne :-
    do {put $2142, <monitor}, {put $2143, >monitor}, stz $2141, txa, inc, inc, sta $2140, sta sound_ticket
    jmp await_port
@end:
    rts

; Ends the test with what the SPC700 routine at X returns, or with $DEAD.
call_sound:
    do stx $2142, inc sound_ticket, lda sound_ticket, sta $2140, jsr await_port, wide, lda #$DEAD, bcs :+, lda $2142
:   jmp finish
.a8
