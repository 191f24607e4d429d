; The address space of a LoROM board with 96 KiB of ROM and 2 KiB of RAM.

.macro mirrors written, read
    do {put f:read, 0}, {put f:written, $A7}, lda f:read
.endmacro

test Mapping, Documented, FULLSNES, "Low RAM is the start of bank $7E", $00A7
    mirrors $7E0210, $000210
test Mapping, Documented, FULLSNES, "Low RAM is in bank $3F", $00A7
    mirrors $3F0210, $7E0210
test Mapping, Documented, FULLSNES, "Low RAM is in bank $BF", $00A7
    mirrors $BF1FFF, $7E1FFF
test Mapping, Documented, FULLSNES, "Bank $7F is apart from bank $7E", $0000
    mirrors $7F0210, $7E0210
test Mapping, Documented, FULLSNES, "The registers are in bank $80", $00A7
    mirrors $804372, $004372
test Mapping, Documented, FULLSNES, "$2180 reads and steps", $3412
    do {put16 $0200, $3412}, {get_pair $2180, $2180}
test Mapping, Documented, FULLSNES, "$2180 carries into bank $7F", $0022
    do {put16 $2181, $FFFF}, {put $2180, $11, $22}, lda f:$7F0000
test Mapping, Documented, FULLSNES, "$2180 wraps at 128 KiB", $0022
    do {put16 $2181, $FFFF}, {put $2183, 1}, {put $2180, $11, $22}, lda $00
test Mapping, Documented, FULLSNES, "$2181 cannot be read", $0021
    lda $2181
test Mapping, Documented, FULLSNES, "Each bank has the next 32 KiB of ROM", $00B2
    lda f:bank_mark
test Mapping, Documented, FULLSNES, "ROM repeats from bank $80", $00B2
    lda f:bank_mark + $800000
test Mapping, Documented, FULLSNES, "The smaller ROM chip repeats to fill a power of two", $00B2
    lda f:bank_mark + $010000
test Mapping, Documented, FULLSNES, "The whole ROM then repeats", $0201
    get16 f:ramp + $040000
test Mapping, Documented, FULLSNES, "ROM is in the upper half of bank $40", $0201
    get16 f:ramp + $400000
test Mapping, Documented, FULLSNES, "ROM takes no writes", $0001
    do {put ramp, $FF}, lda ramp
test Mapping, Documented, FULLSNES, "Cartridge RAM repeats at its size", $00A7
    mirrors $700810, $700010
test Mapping, Documented, FULLSNES, "Cartridge RAM is no smaller than declared", $0000
    mirrors $700410, $700010
test Mapping, Documented, FULLSNES, "Cartridge RAM is in bank $7D", $00A7
    mirrors $7D0010, $700010
test Mapping, Documented, FULLSNES, "Cartridge RAM is in bank $F0", $00A7
    mirrors $F00010, $700010
test Mapping, Documented, WRAPPING, "Open bus holds an absolute address's high byte", $5050
    get16 $5000
test Mapping, Documented, WRAPPING, "Open bus holds a long address's bank", $0012
    lda f:$125000
test Mapping, Documented, WRAPPING, "Open bus holds a pointer's high byte", $0034
    do {put16 $10, $3456}, lda ($10)
test Mapping, Documented, WRAPPING, "An internal cycle leaves the open bus", $004F
    do ldx #$0101, {lda $4FFF,x}
test Mapping, Documented, FULLSNES, "A write-only CPU register is open bus", $0042
    lda $4200
; The jump leaves $60 on the bus, which is RTS.
test Mapping, Documented, WRAPPING, "An opcode is fetched from open bus", 1
    do pea @back - 1, jmp $6000
@back:
    inc
; Real boards differ, and a header cannot say which this is.
test Mapping, Contested, MESEN, "The lower half of bank $40 is open bus", $0040
    lda f:$400000
