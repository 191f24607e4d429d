; DMA and HDMA. Most transfers go to $2180, which `tidy` points at $0200.

; Reads four bytes from $2134 on in a transfer mode, and returns the second and third.
.macro pattern mode
    do jsr set_product, {channel 0, $80 | mode, $34, $0200, 4}, {put $420B, 1}, get16 $0201
.endmacro

.macro transfer control, port, address, count
    do {channel 0, control, port, address, count}, {put $420B, 1}
.endmacro

.macro hdma control, port, table
    do {channel 0, control, port, table}, stz $4307, lda #1, jsr hdma_frame
.endmacro

test DMA, Documented, FULLSNES, "Mode 0 uses one port", $7878
    pattern 0
test DMA, Documented, FULLSNES, "Mode 1 alternates two ports", $781D
    pattern 1
test DMA, Documented, FULLSNES, "Mode 2 uses one port twice", $7878
    pattern 2
test DMA, Documented, FULLSNES, "Mode 3 uses two ports twice each", $1D78
    pattern 3
test DMA, Documented, FULLSNES, "Mode 4 uses four ports", $061D
    pattern 4
test DMA, Documented, FULLSNES, "Mode 5 alternates two ports", $781D
    pattern 5
test DMA, Documented, FULLSNES, "Mode 6 is mode 2", $7878
    pattern 6
test DMA, Documented, FULLSNES, "Mode 7 is mode 3", $1D78
    pattern 7
test DMA, Documented, FULLSNES, "The source steps up", $0403
    do {transfer $00, $80, ramp, 4}, get16 $0202
test DMA, Documented, FULLSNES, "Bit 4 steps the source down", $0203
    do {transfer $10, $80, ramp + 4, 4}, get16 $0202
test DMA, Documented, FULLSNES, "Bit 3 fixes the source, whatever bit 4", $0505
    do {transfer $18, $80, ramp + 4, 4}, get16 $0202
test DMA, Documented, FULLSNES, "The count ends at 0", $0000
    do {transfer $00, $80, ramp, 4}, get16 $4305
test DMA, Documented, FULLSNES, "The count is in bytes, and can end within a unit", $0203
    do {transfer $84, $34, $0200, 3}, get16 $4302
test DMA, Documented, FULLSNES, "A count of 0 moves 65,536 bytes", $005A
    do {put f:$7FFFFF, 0}, {put16 $2181, 0}, {put $2183, 1}, {put16 $4300, $8008}, {put16 $4302, @byte}, stz $4304
    do {put16 $4305, 0}, {put $420B, 1}, lda f:$7FFFFF, jmp finish
@byte:
    .byte $5A
test DMA, Documented, FULLSNES, "The source wraps within its bank", $017E
    do {transfer $00, $FF, $7EFFFF, 2}, {get_pair $4304, $4302}
test DMA, Documented, FULLSNES, "Channels run from 0 to 7", $0801
    do {channel 7, $00, $80, ramp + 7, 1}, {channel 2, $00, $80, ramp, 1}, {put $420B, $84}, get16 $0200
test DMA, Documented, FULLSNES, "Work RAM cannot be copied to $2180", $0000
    do {put16 $10, $1234}, {transfer $00, $80, $7E0010, 2}, get16 $0200
test DMA, Documented, FULLSNES, "Cartridge RAM can be copied to $2180", $0056
    do {put f:$700000, $56}, {transfer $00, $80, $700000, 1}, lda $0200
test DMA, Documented, ERRATA, "The A bus cannot write a DMA register", $0011
    do jsr set_product, {put $4372, $11}, {transfer $80, $34, $004372, 1}, lda $4372
test DMA, Documented, REGISTERS, "The A bus cannot write a B-bus port", 0
    do jsr set_product, {transfer $80, $34, $002180, 1}, jmp count_written
test DMA, Documented, FULLSNES, "Every bit of $43x0 and $43x1 reads back", $A5FF
    do {put16 $4350, $A5FF}, get16 $4350
test DMA, Documented, FULLSNES, "$43xB is a spare byte that $43xF mirrors", $5A5A
    do {put $436B, $5A}, {get_pair $436B, $436F}
test DMA, Documented, FULLSNES, "$43xC is open bus", $0043
    lda $430C
test DMA, Documented, TIMING, "The CPU has one more cycle before a DMA", $0078
    ; The code in RAM is STA $420B, LDA #0, RTS. The DMA overwrites both bytes of the LDA, but its opcode is fetched.
    do {put16 $0200, $0B8D}, {put16 $0202, $A942}, {put16 $0204, $6000}
    do jsr set_product, {channel 0, $80, $34, $0203, 2}, lda #1, jsr $0200

test DMA, Documented, REGISTERS, "HDMA writes once for each plain entry", $2211
    do {hdma $00, $80, two_entries}, get16 $0200
test DMA, Documented, REGISTERS, "A repeating entry writes on each of its lines", $3322
    do {hdma $00, $80, repeating}, get16 $0201
test DMA, Documented, REGISTERS, "A count of $80 is 128 lines with one write", 2
    do {hdma $00, $80, line_128}, jmp count_written
test DMA, Documented, TIMING, "HDMA serves lines 0 to 224", 225
    do {hdma $00, $80, every_line}, jmp count_written
test DMA, Documented, TIMING, "With overscan, HDMA serves lines 0 to 239", 240
    do {channel 0, $00, $80, every_line}, at_line 250, {put $2133, 4}, {put $420C, 1}, at_line 245, jmp count_written
test DMA, Documented, REGISTERS, "A table that starts with 0 writes nothing", 0
    do {hdma $00, $80, empty_table}, jmp count_written
test DMA, Documented, REGISTERS, "The table pointer ends after the final 0", 5
    do {hdma $00, $80, two_entries}, get16 $4308, sec, sbc $4302
test DMA, Documented, REGISTERS, "Mode 2 takes two bytes a line", $2211
    do {hdma $02, $80, wide_entry}, get16 $0200
test DMA, Documented, REGISTERS, "Mode 5 takes four bytes a line", 6
    do {hdma $05, $FE, wide_entry}, get16 $4308, sec, sbc $4302
test DMA, Documented, REGISTERS, "Indirect HDMA follows its pointer", $0605
    do {hdma $40, $80, indirect}, get16 $0200
test DMA, Documented, REGISTERS, "The last channel reads one byte of a final pointer", $AB00
    do {hdma $40, $80, indirect}, get16 $4305
test DMA, Corroborated, BOTH, "An earlier channel reads both bytes of a final pointer", $CDAB
    do {channel 0, $40, $80, indirect}, stz $4307, {channel 1, $00, $FF, every_line}, lda #3, jsr hdma_frame
    get16 $4305
test DMA, Corroborated, BOTH, "HDMA ignores the fixed and decrement bits", $3322
    do {hdma $18, $80, repeating}, get16 $0201
test DMA, Corroborated, BOTH, "HDMA obeys the direction bit", $0078
    do jsr set_product, {put $0200, 1}, {hdma $80, $34, $0200}, lda $0201
test DMA, Documented, REGISTERS, "The line counter can be read as it runs", $7F - 20
    do {put $0200, $7F}, {channel 0, $00, $FF, $0200}, at_line 250, {put $420C, 1}, at_line 20, lda $430A
test DMA, Documented, REGISTERS, "HDMA starts again on the next frame", 4
    do {channel 0, $00, $80, two_entries}, at_line 250, {put $420C, 1}, at_line 20, at_line 20, jmp count_written
test DMA, Documented, TIMING, "Clearing $420C stops HDMA at once", 20
    do {channel 0, $00, $80, every_line}, at_line 250, {put $420C, 1}, at_line 20, stz $420C, at_line 30
    jmp count_written
; The channel is started by hand for one line, with a count of 2, and so writes only if its flag was already set.
.macro join_in_mid_frame others
    do {channel 0, $00, $80, ramp}, {put16 $4308, ramp}, {put $430A, 2}, {channel 1, $00, $FF, two_entries}
    do at_line 250, {put $420C, others}, at_line 20, {put $420C, 1}, at_line 21, stz $420C, jmp count_written
.endmacro
test DMA, Corroborated, BOTH, "A frame that starts with no HDMA clears the transfer flags", 0
    join_in_mid_frame 0
test DMA, Corroborated, BOTH, "A frame that starts with any HDMA sets every transfer flag", 1
    join_in_mid_frame 2
; The DMA starts on line 20 and lasts 6 lines, so lines 0 to 29 are all served.
test DMA, Documented, TIMING, "HDMA goes ahead of a DMA", 30
    do {channel 0, $08, $FF, zero, 993}, {channel 1, $00, $80, every_line}, at_line 250, {put $420C, 2}
    do at_line 20, {put $420B, 1}, at_line 30, stz $420C, jmp count_written
; Less than a line of the 4,096 bytes is moved, and a line is 165.
test DMA, Corroborated, BOTH, "HDMA cancels a DMA on its own channel", 4096 - 165, 4095
    do {channel 0, $00, $FF, every_line, 4096}, at_line 250, {put $420C, 1}, at_line 20, {put $420B, 1}, get16 $4305
; ares writes 0.
test DMA, Contested, MESEN, "A DMA from $2180 to work RAM writes $FF", $00FF
    do {transfer $80, $80, $0300, 1}, lda $0300
; ares reads 0. The bus last held the opcode of LDA abs.
test DMA, Contested, MESEN, "A DMA reads open bus from a DMA register", $00AD
    do {transfer $00, $80, $004300, 1}, lda $0200
