; The controller ports. Tests that name a pad need a standard pad in port 1. No test depends on its buttons.

.macro auto_read_until line
    do at_line 220, {put $4200, 1}, at_line line
.endmacro

.macro strobe_and_clock count
    do {put $4016, 1, 0}, ldx #count
:   do lda $4016, dex, bne :-
.endmacro

test Input, Documented, FULLSNES, "Bits 2-7 of $4016 are open bus", $0040
    do lda $4016, and #$FC
test Input, Documented, FULLSNES, "Bits 2-4 of $4017 are set, and 5-7 open bus", $005C
    do lda $4017, and #$FC
test Input, Documented, FULLSNES, "Bits 1-5 of $4212 are open bus", $0002
    do lda $4212, and #$3E
test Input, Documented, FULLSNES, "A pad's 16th bit is 0", 0
    do strobe_and_clock 16, and #1
test Input, Documented, FULLSNES, "A pad's 17th bit is 1", 1
    do strobe_and_clock 17, and #1
test Input, Documented, FULLSNES, "The strobe restarts a pad", 0
    do strobe_and_clock 20, strobe_and_clock 13, and #1
test Input, Documented, FULLSNES, "A pad leaves the second data line at 0", 0
    do strobe_and_clock 17, and #2
test Input, Documented, TIMING, "The automatic read is not busy before vblank", 0
    do auto_read_until 224, lda $4212, and #1
test Input, Documented, TIMING, "The automatic read is busy on line 226", 1
    do auto_read_until 226, lda $4212, and #1
; It starts at clock 130 to 382 of line 225, and 4,224 clocks are 3 lines and 132.
test Input, Documented, TIMING, "The automatic read ends on line 228", 228
    auto_read_until 226
:   do lda $4212, lsr, bcs :-, jsr read_line
test Input, Documented, TIMING, "There is no automatic read unless it is enabled", 0
    do at_line 226, lda $4212, and #1
test Input, Documented, FULLSNES, "The automatic read gives a pad's signature", 0
    do auto_read_until 230, lda $4218, and #$0F
test Input, Documented, REGISTERS, "The automatic read clocks a pad 16 times", 1
    do {put $4016, 1, 0}, auto_read_until 230, lda $4016, and #1
test Input, Corroborated, BOTH, "Enabling the automatic read on line 226 is too late", 0
    do at_line 226, {put $4200, 1}, at_line 227, lda $4212, and #1
test Input, Documented, FULLSNES, "$4213 reads what $4201 drives", $0015
    do {put $4201, $D5}, lda $4213, and #$3F
test Input, Documented, FULLSNES, "Clearing bit 7 of $4201 latches the counters", 52
    do at_line 50, {put16 $4209, 52}, {put $4200, $20}, wai, {put $4201, $7F}, lda $213F, lda $213D
test Input, Documented, FULLSNES, "$2137 does not latch while bit 7 of $4201 is clear", 50
    do at_line 50, {put $4201, $7F}, {put16 $4209, 52}, {put $4200, $20}, wai, jsr read_line
test Input, Corroborated, BOTH, "Disabling the automatic read ends it early", 0
    do auto_read_until 226, stz $4200, at_line 227, lda $4212, and #1
