; How a test is declared, and the shorthand that its body is written in.

.enum
    CPU
    Timing
    DMA
    Interrupts
    PPU
    SPC700
    DSP
    Input
    Mapping
    GROUPS
.endenum

.enum
    Documented
    Corroborated
    Contested
    Novel
.endenum

.define FULLSNES "fullsnes"
.define TIMING "anomie, timing"
.define REGISTERS "anomie, registers"
.define WRAPPING "anomie, open bus and wrapping"
.define SPC_DOC "anomie, SPC700"
.define DSP_DOC "anomie, S-DSP"
.define ERRATA "SNESdev wiki, errata"
.define BOTH "MesenCE and ares"
.define MESEN "MesenCE"
.define ARES "ares"

declared .set 0
in_sound .set 0

; A body runs to the next declaration, which closes it.
.macro close_test
    .if in_sound
        .byte RET
        in_sound .set 0
    .elseif declared > 0
        jmp finish
    .endif
.endmacro

; The test passes if its body leaves `least` in the 16-bit accumulator, or up to `most` if that is given.
.macro test group, tier, source, name, least, most
    .ifblank most
        test group, tier, source, name, least, least
        .exitmacro
    .endif
    close_test
    .segment "CATALOGUE"
    .byte .string(group), 9, .string(tier), 9, source, 9, name, 9
    .byte .sprintf("%04X", least), 9, .sprintf("%04X", most), 10
    .segment "TABLE"
    .word .ident(.sprintf("test_%d", declared + 1)), least, most
    .byte group, tier
    .code
    .a8
    .i16
    declared .set declared + 1
.ident(.sprintf("test_%d", declared)):
.endmacro

; Several statements on a line. One that has a comma goes in braces.
.macro do first, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12
    .ifnblank first
        first
        do {s2}, {s3}, {s4}, {s5}, {s6}, {s7}, {s8}, {s9}, {s10}, {s11}, {s12}
    .endif
.endmacro

; Writes bytes to one address, through A.
.macro put address, value, v2, v3, v4
    .ifnblank value
        lda #value
        sta address
        put address, v2, v3, v4
    .endif
.endmacro

; Writes a word, through X.
.macro put16 address, value
    ldx #.loword(value)
    stx address
.endmacro

.macro wide
    rep #$20
.endmacro

.macro get16 address
    wide
    lda address
.endmacro

; Two reads, which become the low and the high byte of the result.
.macro get_pair low, high
    do lda low, xba, lda high, xba
.endmacro

.macro emulate
    do sec, xce, .a8, .i8
.endmacro

; Puts N, V, Z and C in the result's high byte.
.macro with_flags
    do php, sep #$20, xba, pla, and #$C3, xba
.endmacro

; Returns early in the next line of this number, with A clear and X changed.
.macro at_line line
    ldx #line
    jsr wait_for_line
.endmacro

.macro channel number, control, port, address, count
    put16 $4300 + number * 16, control | port << 8
    put16 $4302 + number * 16, address
    put $4304 + number * 16, ^(address)
    .ifnblank count
        put16 $4305 + number * 16, count
    .endif
.endmacro
