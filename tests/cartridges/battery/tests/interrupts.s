; An interrupt ends the test unless it has set a handler, so A shows how far the code had come.

.macro handler vector
    put16 vector, @handler
.endmacro

; Leaves the timer's IRQ line asserted, with the I flag set.
.macro raise_irq
    do {put16 $4207, 100}, {put $4200, $10}, wai, tdc
.endmacro

test Interrupts, Documented, FULLSNES, "BRK skips its signature byte", 2
    handler on_brk
@start:
    do {.byte $00, $EA}, jmp finish
@handler:
    do wide, {lda 2,s}, sec, sbc #@start
test Interrupts, Documented, FULLSNES, "COP has its own vector and skips its signature byte", 2
    handler on_cop
@start:
    do {.byte $02, $EA}, jmp finish
@handler:
    do wide, {lda 2,s}, sec, sbc #@start
test Interrupts, Documented, FULLSNES, "An interrupt sets I and clears D", $0004
    do handler on_brk, cli, sed, {.byte $00, $EA}
@handler:
    do php, pla, and #$0C
test Interrupts, Documented, FULLSNES, "A native interrupt pushes the program bank and goes to bank 0", $0080
    do handler on_brk, jml $800000 + @far
@far:
    .byte $00, $EA
@handler:
    do phk, pla, xba, {lda 4,s}
test Interrupts, Documented, FULLSNES, "An emulated BRK pushes three bytes, with B set", $FC10
    do handler on_emulated_irq, emulate, {.byte $00, $EA}, jmp finish
@handler:
    do tsc, xba, {lda 1,s}, and #$10
test Interrupts, Documented, FULLSNES, "An emulated IRQ pushes B clear", $0020
    do handler on_emulated_irq, raise_irq, emulate, cli, nop, jmp finish
@handler:
    do {lda 1,s}, and #$30
test Interrupts, Documented, FULLSNES, "An emulated COP has its own vector", 1
    do handler on_emulated_cop, emulate, {.byte $02, $EA}, jmp finish
@handler:
    inc
test Interrupts, Documented, FULLSNES, "An emulated NMI has its own vector", 225
    do handler on_emulated_nmi, at_line 200, {put $4200, $80}, emulate, wai, nop, jmp finish
@handler:
    jsr read_line
test Interrupts, Documented, TIMING, "WAI ends on an IRQ that the I flag masks", 2
    do raise_irq, inc, inc
test Interrupts, Documented, TIMING, "One instruction runs after CLI", 1
    do raise_irq, cli, inc, inc, inc
test Interrupts, Documented, TIMING, "One instruction runs after REP clears I", 1
    do raise_irq, rep #$04, inc, inc, inc
test Interrupts, Documented, TIMING, "One instruction runs after PLP clears I", 1
    do raise_irq, lda #$20, pha, tdc, plp, inc, inc, inc
test Interrupts, Documented, TIMING, "CLI then SEI lets an IRQ in, with I pushed set", $0004
    do handler on_irq, raise_irq, cli, sei, nop, jmp finish
@handler:
    do {lda 1,s}, and #$04
test Interrupts, Documented, TIMING, "No instruction runs after RTI clears I", 0
    do raise_irq, phk, pea @back, lda #$20, pha, tdc, rti
@back:
    do inc, inc
test Interrupts, Documented, TIMING, "Reading $4211 clears its flag", $0080
    do raise_irq, {get_pair $4211, $4211}, wide, and #$8080
test Interrupts, Documented, TIMING, "Reading $4211 releases the IRQ line", 2
    do raise_irq, bit $4211, cli, inc, inc
test Interrupts, Documented, TIMING, "Disabling the timers clears the flag", 0
    do raise_irq, stz $4200, lda $4211, and #$80
test Interrupts, Documented, FULLSNES, "Bits 0-6 of $4211 are open bus", $0042
    lda $4211
test Interrupts, Documented, FULLSNES, "Bits 4-6 of $4210 are open bus", $0040
    do lda $4210, and #$70
test Interrupts, Documented, TIMING, "A V-IRQ comes on line VTIME", 77
    do at_line 60, {put16 $4209, 77}, {put $4200, $20}, wai, jsr read_line
test Interrupts, Documented, TIMING, "VTIME has nine bits", 259
    do at_line 250, {put16 $4209, 259}, {put $4200, $20}, wai, jsr read_line
; The flag rises at 14 + 4 x 200 clocks. WAI ends 12 later, and the latch is 24 to 30 into the LDA: dot 212.5 to 214.
; Two more dots allow for the line following the flag, and for WAI's own 6-clock steps.
test Interrupts, Documented, TIMING, "An H-IRQ comes 3.5 dots after HTIME", 212, 216
    do at_line 60, {put16 $4207, 200}, {put $4200, $10}, wai, lda $2137, jmp latched_dot
test Interrupts, Documented, TIMING, "A V-IRQ ignores HTIME", 11, 15
    do at_line 60, {put16 $4207, 200}, {put16 $4209, 62}, {put $4200, $20}, wai, lda $2137, jmp latched_dot
test Interrupts, Documented, TIMING, "An HV-IRQ waits for its line", 70
    do at_line 60, {put16 $4207, 100}, {put16 $4209, 70}, {put $4200, $30}, wai, jsr read_line
test Interrupts, Documented, TIMING, "An H-IRQ comes on every line", 70
    do {put16 $4207, 200}, at_line 60, {put $4200, $10}, ldx #11
:   do wai, lda $4211, dex, bne :-, jsr read_line
test Interrupts, Documented, REGISTERS, "An HTIME past the line never matches", 0
    do {put16 $4207, 345}, at_line 60, {put $4200, $10}, at_line 64, lda $4211, and #$80
test Interrupts, Corroborated, BOTH, "Enabling the V-IRQ within its line raises it", $0080
    do {put16 $4209, 60}, at_line 60, {put $4200, $20}, nop, lda $4211, and #$80
test Interrupts, Corroborated, BOTH, "Moving VTIME to the present line raises the V-IRQ", $0080
    do {put16 $4209, 90}, at_line 59, {put $4200, $20}, at_line 60, {put $4209, 60}, nop, lda $4211, and #$80
test Interrupts, Corroborated, BOTH, "A V-IRQ comes once in its line", 0
    do at_line 58, {put16 $4209, 60}, {put $4200, $20}, wai, nop, lda $4211, at_line 62, lda $4211, and #$80
test Interrupts, Documented, TIMING, "The NMI comes on line 225, whatever the I flag", 225
    do handler on_nmi, at_line 200, {put $4200, $80}, at_line 230, jmp finish
@handler:
    jsr read_line
test Interrupts, Documented, TIMING, "The NMI flag rises with the NMI disabled, and a read clears it", $0080
    do at_line 200, at_line 226, {get_pair $4210, $4210}, wide, and #$8080
test Interrupts, Documented, TIMING, "The NMI flag falls at line 0", 0
    do at_line 200, at_line 1, lda $4210, and #$80
test Interrupts, Documented, ERRATA, "Enabling the NMI with its flag up raises one", $0080, $0081
    do at_line 200, at_line 230, {put $4200, $80}, inc, inc, inc
test Interrupts, Documented, ERRATA, "Enabling the NMI after reading its flag raises none", $0083
    do at_line 200, at_line 230, lda $4210, {put $4200, $80}, inc, inc, inc
test Interrupts, Corroborated, BOTH, "One instruction runs after a late NMI enable", $0081
    do at_line 200, at_line 230, {put $4200, $80}, inc, inc, inc
test Interrupts, Corroborated, BOTH, "One instruction runs after a late NMI enable by a 16-bit store", $0001
    do at_line 200, at_line 230, {put16 $4200, $FF80}, inc, inc, inc
; The DMA lasts from line 220 to line 232, and holds both interrupts back.
.macro long_dma enable
    do {channel 0, $08, $FF, zero, 2000}, {put16 $4209, 222}, at_line 220, {put $4200, enable}, cli, {put $420B, 1}
    do nop, nop, nop, jmp finish
.endmacro
test Interrupts, Documented, TIMING, "An NMI waits for the end of a DMA", 232
    do handler on_nmi, long_dma $80
@handler:
    jsr read_line
test Interrupts, Documented, TIMING, "An NMI goes ahead of an IRQ", $00AA
    do handler on_nmi, long_dma $A0
@handler:
    lda #$AA
