; The 65816, and the 5A22's multiplier and divider. With `with_flags`, the high byte is NV....ZC.

test CPU, Documented, FULLSNES, "ADC overflows from $7F", $C080
    do lda #$7F, adc #1, with_flags
test CPU, Documented, FULLSNES, "ADC carries out of $FF", $0300
    do lda #$FF, sec, adc #0, with_flags
test CPU, Documented, FULLSNES, "16-bit ADC takes N and V from bit 15", $C000
    do wide, lda #$7FFF, adc #1, with_flags
test CPU, Documented, FULLSNES, "SBC borrows", $80FF
    do sec, sbc #1, with_flags
test CPU, Documented, FULLSNES, "SBC overflows from $80", $417F
    do lda #$80, sec, sbc #1, with_flags
test CPU, Documented, FULLSNES, "Decimal ADC carries between digits", $0047
    do sed, lda #$19, adc #$28
test CPU, Documented, FULLSNES, "Decimal ADC sets Z and C from its result", $0300
    do sed, lda #$99, adc #1, with_flags
test CPU, Documented, FULLSNES, "Decimal ADC carries through four digits", $2000
    do sed, wide, lda #$1999, adc #1
test CPU, Documented, FULLSNES, "Decimal SBC wraps to 99", $8099
    do sed, sec, sbc #1, with_flags
test CPU, Documented, FULLSNES, "Decimal SBC borrows through four digits", $0999
    do sed, sec, wide, lda #$1000, sbc #1
test CPU, Documented, FULLSNES, "CMP leaves V", $4305
    do sep #$40, lda #5, cmp #5, with_flags
test CPU, Documented, FULLSNES, "BIT copies N and V from memory", $C201
    do {put $10, $C0}, lda #1, bit $10, with_flags
test CPU, Documented, FULLSNES, "BIT immediate sets only Z", $0201
    do lda #1, bit #$C0, with_flags
test CPU, Documented, FULLSNES, "TSB sets bits, and Z from the old value", $023C
    do {put $10, $30}, lda #$0C, tsb $10, php, lda $10, plp, with_flags
test CPU, Documented, FULLSNES, "TRB clears bits", $0030
    do {put $10, $3C}, lda #$0F, trb $10, lda $10
test CPU, Documented, FULLSNES, "16-bit ROR takes the carry into bit 15", $8001
    do wide, lda #2, sec, ror
test CPU, Documented, FULLSNES, "XBA sets flags from the new low byte", $0200
    do wide, lda #$0080, xba, with_flags
test CPU, Documented, FULLSNES, "8-bit arithmetic keeps B", $1200
    do wide, lda #$12FF, sep #$20, inc
test CPU, Documented, FULLSNES, "Setting the X flag clears the index's high byte", $0034
    do ldx #$1234, sep #$10, rep #$30, txa
test CPU, Documented, FULLSNES, "TAX copies B into a 16-bit index", $1234
    do lda #$12, xba, lda #$34, tax, wide, txa
test CPU, Documented, FULLSNES, "TSC moves 16 bits whatever M", STACK
    tsc
test CPU, Documented, FULLSNES, "Emulation mode forces the stack into page 1", $01FF
    do emulate, tsc
test CPU, Documented, FULLSNES, "REP cannot clear M or X in emulation mode", $0030
    do emulate, {.byte $C2, $30}, clc, xce, php, pla, and #$30
test CPU, Documented, FULLSNES, "MVN counts A down to $FFFF and copies upwards", $0403
    do wide, lda #3, ldx #ramp, ldy #$0200, {mvn #0, #0}, and $0202
test CPU, Documented, FULLSNES, "MVP copies downwards", $0201
    do wide, lda #3, ldx #ramp + 3, ldy #$0203, {mvp #0, #0}, lda $0200
test CPU, Documented, FULLSNES, "A block move leaves DB at its destination", $007F
    do {mvn #0, #$7F}, tdc, phb, pla
test CPU, Documented, FULLSNES, "JSR pushes the address of its last byte", $0001
    do jsr @next
@next:
    do wide, lda #@next, sec, {sbc 1,s}
test CPU, Documented, FULLSNES, "PER pushes an address relative to itself", $0005
    do per @next + 5
@next:
    do wide, pla, sec, sbc #@next
test CPU, Documented, FULLSNES, "WDM skips a byte", $0001
    do {.byte $42, $1A}, inc
test CPU, Documented, WRAPPING, "A word read carries into the next bank", $2211
    do {put f:$7EFFFF, $11}, {put f:$7F0000, $22}, get16 f:$7EFFFF
test CPU, Documented, WRAPPING, "abs,X carries into the next bank", $0033
    do {put f:$7F0001, $33}, lda #$7E, pha, plb, ldx #2, {lda $FFFF,x}
test CPU, Documented, WRAPPING, "(dp),Y carries into the next bank", $0044
    do {put f:$7F0002, $44}, {put16 $10, $FFFF}, lda #$7E, pha, plb, ldy #3, {lda ($10),y}
test CPU, Documented, WRAPPING, "dp,X wraps in bank 0", $0001
    do pea ramp + 1, pld, ldx #$FFFE, {lda 1,x}
test CPU, Documented, WRAPPING, "dp,X leaves the page in native mode", $0055
    do {put $0101, $55}, ldx #2, {lda $FF,x}
test CPU, Documented, WRAPPING, "dp,X wraps in the page in emulation mode", $0066
    do {put $01, $66}, emulate, ldx #2, {lda $FF,x}
test CPU, Documented, WRAPPING, "dp,X leaves the page in emulation mode if DL is not 0", $0077
    do {put $0102, $77}, pea 1, pld, emulate, ldx #2, {lda $FF,x}
test CPU, Documented, WRAPPING, "(dp) wraps its pointer in emulation mode", $0012
    do {put $0210, $12}, {put $FF, $10}, {put $00, $02}, emulate, lda ($FF)
test CPU, Documented, WRAPPING, "[dp] does not wrap its pointer in emulation mode", $0013
    do {put $0210, $13}, {put16 $FF, $0210}, emulate, lda [$FF]
test CPU, Documented, WRAPPING, "JMP (abs) crosses a page", $0001
    do {put16 $02FF, @target}, {.byte $6C, $FF, $02}, jmp finish
@target:
    inc
test CPU, Documented, WRAPPING, "PEA leaves page 1 in emulation mode", $1234
    do emulate, ldx #0, txs, pea $1234, {get_pair $FF, $0100}
test CPU, Documented, WRAPPING, "PLD leaves page 1 in emulation mode", $4321
    do {put16 $0200, $4321}, emulate, pld, tdc
test CPU, Documented, WRAPPING, "PLY wraps in page 1 in emulation mode", $0021
    do {put $0100, $21}, emulate, ply, tya
test CPU, Documented, WRAPPING, "d,S leaves page 1 in emulation mode", $0031
    do {put $0201, $31}, emulate, {lda 2,s}

test CPU, Documented, FULLSNES, "The multiplier is unsigned", 255 * 254
    do {put16 $4202, $FEFF}, nop, nop, nop, get16 $4216
test CPU, Documented, FULLSNES, "A multiplication leaves its second factor in $4214", $0034
    do {put16 $4202, $3412}, nop, nop, nop, get16 $4214
test CPU, Documented, FULLSNES, "The divider's quotient", 50000 / 7
    do {put16 $4204, 50000}, {put $4206, 7}, phd, pld, phd, pld, get16 $4214
test CPU, Documented, FULLSNES, "The divider's remainder", 50000 .mod 7
    do {put16 $4204, 50000}, {put $4206, 7}, phd, pld, phd, pld, get16 $4216
test CPU, Documented, FULLSNES, "Division by zero gives $FFFF", $FFFF
    do {put16 $4204, $1234}, stz $4206, phd, pld, phd, pld, get16 $4214
test CPU, Documented, FULLSNES, "Division by zero leaves the dividend", $1234
    do {put16 $4204, $1234}, stz $4206, phd, pld, phd, pld, get16 $4216
; Three cycles come before the read, and each adds one bit of $FF times 1. Refresh is kept away.
test CPU, Corroborated, BOTH, "A product read early has one bit for each cycle", %111
    do ldx #140, jsr wait_for_dot, {put16 $4202, $01FF}, lda $4216
; The write comes in the sixth cycle, and clears the sum. Bits 6 and 7 of $FF times 1 are added after it.
test CPU, Corroborated, BOTH, "Writing $4203 while busy clears the sum and starts nothing", $00C0
    do ldx #140, jsr wait_for_dot, {put16 $4202, $01FF}, {put $4203, 9}, phd, pld, get16 $4216
