; The SPC700. With `with_psw`, the high byte is NVPBHIZC.

.macro spc s1, s2, s3, s4, s5, s6, s7, s8
    do on_spc700, {s1}, {s2}, {s3}, {s4}, {s5}, {s6}, {s7}, {s8}
.endmacro

; The cycles that a statement takes. Timer 0 steps once for each cycle of a loop that runs 128 times, 6 being its own.
.macro cycles statement
    .local tick, again
    do on_spc700, {store $FA, 1}, {store $F1, $81}
tick:
    do {.byte A_DP, $FD}, {branch IF_ZERO, tick}, {.byte X_IMM, 128}
again:
    do {statement}, .byte DEC_X, {branch IF_NOT_ZERO, again}
    .byte A_DP, $FD, SETC, SBC_IMM, 6, AND_IMM, 15, Y_IMM, 0
.endmacro

.macro run_timer number, divider, count
    do on_spc700, {store $FA + number, divider}, {store $F1, $80 | 1 << number}, samples count
.endmacro

test SPC700, Documented, SPC_DOC, "ADC sets N, V and H", $C880
    spc {.byte A_IMM, $7F, ADC_IMM, 1}, with_psw
test SPC700, Documented, SPC_DOC, "SBC clears H on a half borrow", $010F
    spc {.byte A_IMM, $10, SETC, SBC_IMM, 1}, with_psw
test SPC700, Documented, SPC_DOC, "CLRV clears H too", $8080
    spc {.byte A_IMM, $7F, ADC_IMM, 1, CLRV}, with_psw
test SPC700, Documented, SPC_DOC, "DAA uses the half carry", $0047
    spc {.byte A_IMM, $19, ADC_IMM, $28, DAA}
test SPC700, Documented, SPC_DOC, "DAS uses the half carry", $0019
    spc {.byte A_IMM, $47, SETC, SBC_IMM, $28, DAS}
test SPC700, Documented, SPC_DOC, "XCN swaps nibbles", $80A1
    spc {.byte A_IMM, $1A, XCN}, with_psw
test SPC700, Documented, SPC_DOC, "ROR takes the carry", $8181
    spc {.byte A_IMM, 3, SETC, ROR_A}, with_psw
test SPC700, Documented, SPC_DOC, "MUL is unsigned", 200 * 250
    spc {.byte A_IMM, 200, Y_IMM, 250, MUL}
test SPC700, Documented, SPC_DOC, "MUL sets Z from Y alone", $0206
    spc {.byte A_IMM, 2, Y_IMM, 3, MUL}, with_psw
test SPC700, Documented, SPC_DOC, "DIV leaves the quotient in A and the remainder in Y", (1000 .mod 7) << 8 | 1000 / 7
    spc {.byte A_IMM, <1000, Y_IMM, >1000, X_IMM, 7, DIV}
test SPC700, Documented, SPC_DOC, "DIV sets V for a nine-bit quotient", $0040
    spc {.byte A_IMM, <900, Y_IMM, >900, X_IMM, 3, DIV, PUSH_PSW, POP_A, AND_IMM, $40}
test SPC700, Documented, SPC_DOC, "ADDW ignores the carry, and takes H from bit 11", $0800
    spc {store $10, 1}, {store $11, 0}, {.byte A_IMM, $FF, Y_IMM, $0F, SETC, ADDW, $10}, with_psw
test SPC700, Documented, SPC_DOC, "SUBW borrows between bytes", $0FFF
    spc {store $10, 1}, {store $11, 0}, {.byte Y_IMM, $10, SUBW, $10}
test SPC700, Documented, SPC_DOC, "INCW carries between bytes", $1300
    spc {store $10, $FF}, {store $11, $12}, {.byte INCW, $10, YA_DP, $10}
test SPC700, Documented, ERRATA, "TSET1 sets Z from a comparison", $0233
    spc {store $10, $33}, {.byte A_IMM, $33}, {absolute TSET1, $10}, with_psw
test SPC700, Documented, SPC_DOC, "TCLR1 clears the bits of A", $0030
    spc {store $10, $3C}, {.byte A_IMM, $0F}, {absolute TCLR1, $10}, {.byte A_DP, $10}
test SPC700, Documented, SPC_DOC, "A bit address has the bit number in its top three bits", $0020
    spc {store $10, 0}, {absolute NOT1, 5 << 13 | $10}, {.byte A_DP, $10}
test SPC700, Documented, SPC_DOC, "The P flag moves the direct page", $005A
    spc .byte SETP, {store $10, $5A}, {absolute A_ABS, $0110}
test SPC700, Documented, SPC_DOC, "dp+X wraps in the page", $006B
    spc {store $10, $6B}, {.byte X_IMM, $20, A_DP_X, $F0}
test SPC700, Documented, SPC_DOC, "[dp]+Y carries between pages", $207C
    spc {.byte A_IMM, $7C}, {absolute ABS_A, $7010}, {store $10, $F0}, {store $11, $6F}
    .byte Y_IMM, $20, A_POINTER_Y, $10
test SPC700, Documented, SPC_DOC, "MOV (X)+,A steps X", $0911
    spc {.byte X_IMM, $10, A_IMM, 9, X_STEP_A, A_X, Y_DP, $10}
test SPC700, Documented, SPC_DOC, "The boot ROM is at $FFC0", $EFCD
    spc get_word $FFC0
test SPC700, Documented, SPC_DOC, "Writes reach the RAM under the boot ROM", $0042
    spc {.byte A_IMM, $42}, {absolute ABS_A, $FFC0}, {store $F1, 0}, {absolute A_ABS, $FFC0}
test SPC700, Documented, SPC_DOC, "Write-only registers read 0", $0000
    spc {store $FA, $55}, {.byte A_DP, $F1, Y_DP, $FA}
test SPC700, Documented, SPC_DOC, "$F8 and $F9 hold bytes", $3412
    spc {store $F8, $12}, {store $F9, $34}, {.byte YA_DP, $F8}
test SPC700, Documented, SPC_DOC, "Bit 5 of $F1 clears input ports 2 and 3", $0000
    spc {store $F1, $A0}, {.byte YA_DP, $F6}
test SPC700, Documented, SPC_DOC, "A port's input is apart from its output", $0000
    spc {store $F5, $77}, {.byte A_DP, $F5}
; A sample is 32 cycles. Each wait ends half way between two steps.
test SPC700, Documented, SPC_DOC, "Timer 0 divides 8 kHz", 5            ; 88 x 32 / (4 x 128)
    do {run_timer 0, 4, 88}, {.byte A_DP, $FD}
test SPC700, Documented, SPC_DOC, "Timer 1 divides 8 kHz", 3            ; 112 x 32 / (8 x 128)
    do {run_timer 1, 8, 112}, {.byte A_DP, $FE}
test SPC700, Documented, SPC_DOC, "Timer 2 divides 64 kHz", 7           ; 120 x 32 / (32 x 16)
    do {run_timer 2, 32, 120}, {.byte A_DP, $FF}
test SPC700, Documented, SPC_DOC, "A divider of 0 is 256", 1            ; 200 x 32 / (256 x 16)
    do {run_timer 2, 0, 200}, {.byte A_DP, $FF}
test SPC700, Documented, SPC_DOC, "A timer's output has four bits", 18 - 16
    do {run_timer 2, 16, 148}, {.byte A_DP, $FF}
test SPC700, Documented, SPC_DOC, "Reading a timer clears it", $0005
    do {run_timer 0, 4, 88}, {.byte A_DP, $FD, Y_DP, $FD}
test SPC700, Documented, SPC_DOC, "A store's dummy read clears a timer", 0
    do {run_timer 0, 4, 88}, {.byte DP_A, $FD, A_DP, $FD}
test SPC700, Documented, SPC_DOC, "A disabled timer stands still", 0
    do {run_timer 0, 4, 88}, {store $F1, $80}, {.byte A_DP, $FD}, samples 100, {.byte A_DP, $FD}
test SPC700, Documented, SPC_DOC, "Enabling a timer clears its output", 0
    do {run_timer 0, 4, 88}, {store $F1, $80}, {store $F1, $81}, {.byte A_DP, $FD}
test SPC700, Documented, SPC_DOC, "Enabling a running timer changes nothing", 5
    do {run_timer 0, 4, 88}, {store $F1, $81}, {.byte A_DP, $FD}
test SPC700, Documented, SPC_DOC, "NOP takes 2 cycles", 2
    cycles .byte IDLE
test SPC700, Documented, SPC_DOC, "XCN takes 5 cycles", 5
    cycles .byte XCN
test SPC700, Documented, SPC_DOC, "MUL takes 9 cycles", 9
    cycles .byte MUL
test SPC700, Documented, SPC_DOC, "DIV takes 12 cycles", 12
    cycles .byte DIV
test SPC700, Documented, SPC_DOC, "INCW takes 6 cycles", 6
    cycles {.byte INCW, $10}
test SPC700, Documented, SPC_DOC, "A push and a pop take 8 cycles", 8
    cycles {.byte PUSH_A, POP_A}
test SPC700, Documented, SPC_DOC, "An indexed store takes 6 cycles", 6
    cycles {absolute ABS_Y_A, $7000}
test SPC700, Documented, FULLSNES, "$2140-$2143 repeat up to $217F", $0000
    do lda $2140, eor $217C
