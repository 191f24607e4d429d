; The Super FX's opcodes, for use in .byte lines. Add a register or a constant to those that take one.
.scope g
    STOP  = $00
    NOP_  = $01
    CACHE = $02
    TO    = $10
    WITH  = $20
    STW   = $30
    LOOP  = $3C
    ALT1  = $3D
    ALT2  = $3E
    ALT3  = $3F
    LDW   = $40
    PLOT  = $4C
    COLOR = $4E
    ADD   = $50
    SUB   = $60
    MERGE = $70
    AND_  = $70
    MULT  = $80
    SEX   = $95
    LOB   = $9E
    FMULT = $9F
    IBT   = $A0
    FROM  = $B0
    HIB   = $C0
    OR    = $C0
    INC_  = $D0
    BANK  = $DF
    GETC  = $DF
    DEC_  = $E0
    GETB  = $EF
    IWT   = $F0
.endscope

.macro iwt register, value
    .byte g::IWT + register
    .word .loword(value)
.endmacro

.macro move to, from
    .byte g::WITH + from, g::TO + to
.endmacro

.macro branch_unless_zero target
    .byte $08, <(target - * - 1)
.endmacro
