; Master clocks, measured on the dot counter between refresh and the long dots. A slow access takes 8, a fast access
; or an internal cycle 6, and a pad port 12. Each expected value is the sum of its cycles.

.macro start_watch dot
    do phx, ldx #dot, jsr wait_for_dot, plx, lda $2137, lda $213C, sta first_dot
.endmacro

; Leaves the dots since `start_watch`, less the 21 that the two macros take.
.macro stop_watch
    do lda $2137, tdc, lda $213F, lda $213C, sec, sbc first_dot, sec, sbc #21, wide
.endmacro

; The clocks that the statements take. They run twice, to fill a whole number of dots.
.macro clocks s1, s2
    start_watch 135
    .repeat 2
        do {s1}, {s2}
    .endrepeat
    do stop_watch, asl
.endmacro

test Timing, Documented, TIMING, "An internal cycle takes 6 clocks", 8 + 6
    clocks nop
test Timing, Documented, FULLSNES, "Slow ROM takes 8 clocks", 2 * 8
    clocks lda #0
test Timing, Documented, FULLSNES, "Low RAM takes 8 clocks", 4 * 8
    clocks lda $0200
test Timing, Documented, FULLSNES, "Bank $7F takes 8 clocks", 5 * 8
    clocks lda f:$7F2100
test Timing, Documented, FULLSNES, "The B bus takes 6 clocks", 3 * 8 + 6
    clocks lda $2134
test Timing, Documented, FULLSNES, "$4000-$41FF takes 12 clocks", 3 * 8 + 12
    clocks lda $41FF
test Timing, Documented, FULLSNES, "$4200-$5FFF takes 6 clocks", 3 * 8 + 6
    clocks lda $5FFF
test Timing, Documented, FULLSNES, "$6000-$7FFF takes 8 clocks", 4 * 8
    clocks lda $6000
test Timing, Documented, FULLSNES, "Bank $80 is slow until $420D is set", 5 * 8
    clocks lda f:$808000
test Timing, Documented, FULLSNES, "$420D makes bank $80 fast", 4 * 8 + 6
    do {put $420D, 1}, clocks lda f:$808000
test Timing, Documented, FULLSNES, "$420D makes all of bank $C0 fast", 4 * 8 + 6
    do {put $420D, 1}, clocks lda f:$C00000
test Timing, Documented, FULLSNES, "$420D leaves RAM in bank $80 slow", 5 * 8
    do {put $420D, 1}, clocks lda f:$800000
test Timing, Documented, FULLSNES, "XBA has two internal cycles", 8 + 2 * 6
    clocks xba
test Timing, Documented, FULLSNES, "REP has one internal cycle", 2 * 8 + 6
    clocks rep #$01
test Timing, Documented, FULLSNES, "A push has one internal cycle and a pull two", 4 * 8 + 3 * 6
    clocks pha, pla
test Timing, Documented, FULLSNES, "A 16-bit load has one more access", 4 * 8
    clocks ldx $10
test Timing, Documented, FULLSNES, "Read-modify-write has one internal cycle", 4 * 8 + 6
    clocks inc $10
; PEA is 5 accesses, and PLD 3 and 2 internal cycles.
test Timing, Documented, FULLSNES, "An unaligned direct page costs a cycle", 2 * (8 * 8 + 2 * 6) + 2 * (3 * 8 + 6)
    do start_watch 135, pea 1, pld, lda $10, lda $10, pea 0, pld, stop_watch, asl, asl
test Timing, Documented, FULLSNES, "abs,X within a page is free with an 8-bit index", 4 * 8
    do sep #$10, ldx #135, stx $4207, stz $4208, {put $4200, $10}, wai, stz $4200, ldx #1
    do lda $2137, lda $213C, sta first_dot, {lda $0200,x}, stop_watch, asl, asl
test Timing, Documented, FULLSNES, "abs,X across a page costs a cycle", 4 * 8 + 6
    do sep #$10, ldx #135, stx $4207, stz $4208, {put $4200, $10}, wai, stz $4200, ldx #1
    do lda $2137, lda $213C, sta first_dot, {lda $02FF,x}, {lda $02FF,x}, stop_watch, asl
test Timing, Documented, FULLSNES, "abs,X always costs a cycle with a 16-bit index", 4 * 8 + 6
    clocks {lda $0200,x}
test Timing, Documented, FULLSNES, "(d,S),Y has two internal cycles", 5 * 8 + 2 * 6
    pea $0200
    clocks {lda (1,s),y}
test Timing, Documented, FULLSNES, "A branch not taken has no internal cycle", 2 * 8
    clocks bvs * + 2
test Timing, Documented, FULLSNES, "A branch taken has one", 2 * 8 + 6
    clocks bvc * + 2
test Timing, Documented, FULLSNES, "JSR and RTS", 8 * 8 + 4 * 6
    do clocks jsr @return, jmp finish
@return:
    rts
; TDC, which clears the count, takes the first two.
test Timing, Documented, FULLSNES, "MVN takes seven cycles a byte", 8 + 6 + 5 * 8 + 2 * 6
    clocks tdc, {mvn #0, #0}
test Timing, Documented, TIMING, "Refresh pauses the CPU for 40 clocks", 24 * 14 + 40
    start_watch 40
    .repeat 24
        nop
    .endrepeat
    do stop_watch, asl, asl
; Each start is 46 clocks, so the four meet every phase of the 8-clock grid. The pause is 8 for the whole, 8 for the
; channel, 8 for the byte and 8 for the two alignments, or 16 for those in the one phase that is already aligned.
test Timing, Documented, TIMING, "DMA overhead and alignment", 4 * (46 + 32) + 8
    .repeat 4, number
        channel number, $00, $80, ramp, 1
    .endrepeat
    do start_watch 135, {put $420B, 1, 2, 4, 8}, stop_watch, asl, asl
; 16,550 bytes of 8 clocks are 100 lines of 1,364 - 40.
test Timing, Documented, TIMING, "DMA moves a byte in 8 clocks and yields to refresh", 110
    do {channel 0, $08, $FF, zero, 16550}, at_line 10, {put $420B, 1}, jsr read_line
; About 18 for the line, and 8 for each of 4 channels and 4 bytes. Alignment makes the 18 either 16 or 24.
test Timing, Documented, TIMING, "HDMA's cost on a line", 25 * 16 + 16 + 64, 25 * 16 + 24 + 64
    .repeat 4, number
        channel number, $00, $FF, every_line
    .endrepeat
    do at_line 250, {put $420C, $0F}, at_line 10, start_watch 135
    .repeat 25
        lda #0
    .endrepeat
    do stop_watch, asl, asl
test Timing, Documented, TIMING, "HDMA costs nothing once its tables have ended", 25 * 16
    do {channel 0, $00, $FF, two_entries}, at_line 250, {put $420C, 1}, at_line 10, start_watch 135
    .repeat 25
        lda #0
    .endrepeat
    do stop_watch, asl, asl
test Timing, Documented, TIMING, "A frame has 262 lines", 261
    jsr last_line
test Timing, Documented, TIMING, "Two interlaced fields have 525 lines", 261 + 262
    do {put $2133, 1}, at_line 10, jsr last_line, tax, phx, jsr last_line, wide, clc, {adc 1,s}
test Timing, Documented, TIMING, "Vblank starts on line 225", 225
    at_line 200
:   do lda $4212, bpl :-, jsr read_line
test Timing, Documented, TIMING, "With overscan, vblank starts on line 240", 240
    do at_line 250, {put $2133, 4}, at_line 200
:   do lda $4212, bpl :-, jsr read_line
test Timing, Documented, TIMING, "Vblank ends on line 0", 0
    at_line 250
:   do lda $4212, bmi :-, jsr read_line
; The flag is read 30 to 40 dots after the dot named.
test Timing, Documented, TIMING, "The hblank flag is clear at dot 260 and set at dot 290", $4000
    do ldx #225, jsr wait_for_dot, lda $4212, and #$40, xba, ldx #255, jsr wait_for_dot, lda $4212, and #$40, xba
test Timing, Documented, TIMING, "The field bit toggles every frame", $0080
    do at_line 10, lda $213F, pha, at_line 10, lda $213F, {eor 1,s}, and #$80
