; The accuracy battery: runs every test, then shows the results. docs/battery.md describes the block and the catalogue.
.p816
.smart
.include "declare.inc"
.include "spc700.inc"
.import __TABLE_LOAD__, __SOUND_LOAD__, __SOUND_RUN__, __SOUND_SIZE__

SCRATCH_SIZE = $0400            ; from $0000, cleared before each test
BLOCK = $1000
BLOCK_SIZE = 1280
RUN = BLOCK + 4
TOTAL = BLOCK + 6
PASSED = BLOCK + 8
FAILED = BLOCK + 10
RESULTS = BLOCK + 16
STACK = $1EFF

.enum
    NOT_RUN
    PASS
    FAIL
    AGREES
    DIFFERS
.endenum

.struct Entry
    body .word
    least .word
    most .word
    group .byte
    tier .byte
.endstruct

; Each vector goes through one of these, and ends the test unless the test has changed it.
on_irq = $1F00
on_nmi = $1F02
on_brk = $1F04
on_cop = $1F06
on_emulated_irq = $1F08
on_emulated_nmi = $1F0A
on_emulated_cop = $1F0C
entry = $1F10
value = $1F12
temporary = $1F14
sound_ticket = $1F16
group_passed = $1F20
group_scored = $1F40

.segment "CATALOGUE"
    .byte "SCB1", 10

.segment "DATA"
bank_mark: .byte $B2

.code
ramp:
    .repeat 16, index
        .byte index + 1
    .endrepeat
zero: .byte 0

reset:
    do sei, clc, xce, rep #$38, ldx #STACK, txs, lda #0, tcd, ldx #$1FFE
:   do {stz 0,x}, dex, dex, bpl :-
    do lda #'S' | 'C' << 8, sta BLOCK, lda #'B' | '1' << 8, sta BLOCK + 2, lda #TESTS, sta TOTAL, sep #$20
    do {put16 entry, __TABLE_LOAD__}, jsr tidy, jsr upload_sound
next_test:
    do jsr tidy, ldx entry, {ldy a:Entry::body,x}, sty temporary
    do rep #$FB, lda #0, tax, tay, sep #$20, rep #$02, jmp (temporary)

; Takes the result from any processor state, and judges it.
finish:
    do sei, clc, xce, rep #$38, sta f:value, ldx #STACK, txs, lda #0, tcd, phk, plb
    do sep #$20, stz $4200, stz $420C, wide
    do ldx entry, ldy #FAIL, lda value, {cmp a:Entry::least,x}, bcc :+
    do {lda a:Entry::most,x}, cmp value, bcc :+, ldy #PASS
:   do {lda a:Entry::tier,x}, and #$FF, cmp #Contested, bcc @scored
    do iny, iny, bra @record
@scored:
    do {lda a:Entry::group,x}, and #$FF, asl, tax, {inc group_scored,x}, cpy #PASS, beq :+, inc FAILED, bra @record
:   do inc PASSED, {inc group_passed,x}
@record:
    do lda RUN, asl, adc RUN, tax, tya, {sta RESULTS,x}, lda value, {sta RESULTS + 1,x}
    do lda entry, adc #.sizeof(Entry), sta entry, inc RUN, lda RUN, cmp #TESTS, sep #$20, bcs :+
    jmp next_test
:   do jsr tidy, jmp show_results

; The state that every test starts from: forced blank, nothing enabled, scratch RAM clear and $2180 at $0200.
tidy:
    do {put $2100, $80}, sta $2115, stz $4200, stz $420C, stz $420D, {put $4201, $FF}
    .repeat 3, index
        stz $2101 + index
        stz $2181 + index
    .endrepeat
    do stz $2105, stz $2106, stz $2116, stz $2117, stz $2121, ldx #$2133 - $2123
:   do {stz $2123,x}, dex, bpl :-
    do {channel 0, $08, $80, zero, SCRATCH_SIZE}, {put $420B, 1}, {put16 $2181, $0200}
    do lda $4210, lda $4211, lda $213F, wide, lda #finish, ldx #on_emulated_cop - on_irq
:   do {sta on_irq,x}, dex, dex, bpl :-
    do sep #$20, rts

; Latches the counters, and returns the line in A (16 bits) with an 8-bit accumulator.
read_line:
    do lda $2137, lda $213F, lda $213D, xba, lda $213D, and #1, xba, rts

wait_for_line:
    stx temporary
:   do jsr read_line, tax, cpx temporary, beq :-
:   do jsr read_line, tax, cpx temporary, bne :-
    do tdc, rts

; Sleeps until dot X of some line. Needs the I flag set.
wait_for_dot:
    do stx $4207, {put $4200, $10}, wai, stz $4200, rts

irq: jmp (on_irq)
nmi: jmp (on_nmi)
break: jmp (on_brk)
coprocessor: jmp (on_cop)
emulated_irq: jmp (on_emulated_irq)
emulated_nmi: jmp (on_emulated_nmi)
emulated_cop: jmp (on_emulated_cop)

.include "screen.s"
.include "sound.s"
.include "fixtures.s"

.include "tests/cpu.s"
.include "tests/timing.s"
.include "tests/dma.s"
.include "tests/interrupts.s"
.include "tests/ppu.s"
.include "tests/spc700.s"
.include "tests/dsp.s"
.include "tests/input.s"
.include "tests/mapping.s"
    close_test
TESTS = declared
.assert RESULTS + 3 * TESTS <= BLOCK + BLOCK_SIZE, error, "the result block is full"

.segment "CATALOGUE"
    .byte 0

.segment "HEADER"
    .byte "SUPERCYCLE BATTERY   "
    .byte $20, $01, $07, $01, $01, $00, $00     ; LoROM, RAM with no battery, up to 128 KiB, 2 KiB of RAM, NTSC
    .word $FFFF, $0000
    .word 0, 0, coprocessor, break, 0, nmi, 0, irq
    .word 0, 0, emulated_cop, 0, 0, emulated_nmi, reset, emulated_irq
