; The SPC700 opcodes that the tests use. A move is named destination first; IMM is a constant, DP the direct page.

A_IMM = $E8
X_IMM = $CD
Y_IMM = $8D
DP_IMM = $8F                    ; the constant comes first
A_DP = $E4
A_DP_X = $F4
A_ABS = $E5
A_ABS_Y = $F6
A_POINTER_Y = $F7
A_X = $7D
A_Y = $DD
Y_DP = $EB
Y_ABS = $EC
DP_A = $C4
DP_Y = $CB
ABS_A = $C5
ABS_Y = $CC
ABS_Y_A = $D6
X_STEP_A = $AF                  ; MOV (X)+,A
YA_DP = $BA
DP_YA = $DA
ADC_IMM = $88
SBC_IMM = $A8
AND_IMM = $28
OR_DP = $04
CMP_DP = $64
ADDW = $7A
SUBW = $9A
INCW = $3A
MUL = $CF
DIV = $9E
DAA = $DF
DAS = $BE
XCN = $9F
ROR_A = $7C
DEC_X = $1D
DEC_Y = $DC
TSET1 = $0E
TCLR1 = $4E
NOT1 = $EA
SETC = $80
CLRV = $E0
SETP = $40
CLRP = $20
PUSH_A = $2D
PUSH_PSW = $0D
POP_A = $AE
POP_Y = $EE
POP_PSW = $8E
IDLE = $00                      ; NOP
IF_ZERO = $F0
IF_NOT_ZERO = $D0
IF_PLUS = $10
DBNZ_Y = $FE
JUMP = $5F
CALL = $3F
RET = $6F

.macro absolute opcode, address
    .byte opcode
    .word address
.endmacro

.macro branch opcode, target
    .byte opcode
    .byte <(target - * - 1)
.endmacro

.macro store address, byte
    .byte DP_IMM, byte, address
.endmacro

.macro dsp register, byte
    do {store $F2, register}, {store $F3, byte}
.endmacro

.macro get_dsp register
    do {store $F2, register}, {.byte A_DP, $F3, Y_IMM, 0}
.endmacro

.macro get_word address
    do {absolute A_ABS, address}, {absolute Y_ABS, address + 1}
.endmacro

; Waits for this many samples of 32 cycles, and 13 cycles more. Clears Y.
.macro samples count
    do {.byte Y_IMM, count}, {absolute CALL, wait_samples}
.endmacro

; Puts the flags in the result's high byte.
.macro with_psw
    .byte PUSH_PSW, POP_Y
.endmacro

; The rest of the test's body is SPC700 code. It starts with A, X, Y and the flags clear, and its result is YA.
.macro on_spc700
    .local body
    do ldx #body, jmp call_sound
    .segment "SOUND"
body:
    in_sound .set 1
.endmacro
