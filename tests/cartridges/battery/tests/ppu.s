; What the CPU can see of the PPU: its memories, multiplier, latches and sprite flags.

.macro get_vram address
    do {put $2115, $80}, {put16 $2116, address}, get16 $2139
.endmacro

; Writes $A55A through one setting of $2115, as the second word of two, and reads it where it should be.
.macro second_word control, start, found
    do {put16 $2116, found}, {put16 $2118, 0}, {put $2115, control}, {put16 $2116, start}
    do {put16 $2118, 0}, {put16 $2118, $A55A}, get_vram found
.endmacro

.macro get_colour index
    do {put $2121, index}, {get_pair $213B, $213B}, wide, and #$7FFF
.endmacro

.macro overflow count, left, high_table
    do ldy #count, ldx #left, lda #high_table, jsr place_sprites, lda $213E, and #$C0
.endmacro

test PPU, Documented, FULLSNES, "VRAM steps by 1", $A55A
    second_word $80, $0100, $0101
test PPU, Documented, FULLSNES, "VRAM steps by 32", $A55A
    second_word $81, $0100, $0120
test PPU, Documented, FULLSNES, "VRAM steps by 128", $A55A
    second_word $82, $0100, $0180
test PPU, Documented, FULLSNES, "The fourth VRAM step is 128 too", $A55A
    second_word $83, $0100, $0180
test PPU, Documented, FULLSNES, "VRAM remapping rotates 8 bits", $A55A
    second_word $84, $0120, $0109
test PPU, Documented, FULLSNES, "VRAM remapping rotates 9 bits", $A55A
    second_word $88, $0240, $0209
test PPU, Documented, FULLSNES, "VRAM remapping rotates 10 bits", $A55A
    second_word $8C, $0480, $0409
test PPU, Documented, FULLSNES, "VRAM ignores address bit 15", $A55A
    second_word $80, $7FFF, $0000
test PPU, Documented, FULLSNES, "VRAM can step on the low byte", $04BB
    do jsr fill_vram, stz $2115, {put $2118, $AA, $BB}, get_vram 1
test PPU, Documented, FULLSNES, "The first VRAM word is read twice", $0201
    do jsr fill_vram, ldx $2139, get16 $2139
test PPU, Documented, FULLSNES, "The third VRAM read is the second word", $0403
    do jsr fill_vram, ldx $2139, ldx $2139, get16 $2139
test PPU, Documented, FULLSNES, "A VRAM write leaves the prefetch", $0201
    do jsr fill_vram, {put16 $2118, $FFFF}, get16 $2139
test PPU, Documented, REGISTERS, "A VRAM write during the picture is dropped", $0201
    do jsr fill_vram, jsr show_picture, {put16 $2118, $FFFF}, {put $2100, $80}, get_vram 0
test PPU, Corroborated, BOTH, "A dropped VRAM write still steps the address", $A55A
    do jsr fill_vram, jsr show_picture, {put16 $2118, $FFFF}, {put $2100, $80}, {put16 $2118, $A55A}, get_vram 1
test PPU, Documented, REGISTERS, "VRAM takes writes in vblank", $A55A
    do jsr fill_vram, jsr show_picture, at_line 226, {put16 $2118, $A55A}, get_vram 0
test PPU, Documented, FULLSNES, "CGRAM steps after each word", $4433
    do {put $2122, $11, $22, $33, $44}, get_colour 1
test PPU, Documented, FULLSNES, "CGRAM waits for the second byte", $2211
    do {put $2122, $11, $22}, stz $2121, {put $2122, $77}, get_colour 0
test PPU, Documented, FULLSNES, "$2121 restarts CGRAM's byte pair", $2211
    do {put $2122, $77}, stz $2121, {put $2122, $11, $22}, get_colour 0
test PPU, Documented, FULLSNES, "CGRAM wraps after colour 255", $1357
    do {put $2121, 255}, {put $2122, 0, 0, $57, $13}, get_colour 0
test PPU, Documented, FULLSNES, "Bit 15 of a colour is PPU2's open bus", $8080
    do {put $2122, $80, $00}, stz $2121, {get_pair $213B, $213B}
test PPU, Documented, FULLSNES, "Bit 15 of a colour is not stored", $7F00
    do {put $2122, $00, $FF}, stz $2121, {get_pair $213B, $213B}
test PPU, Corroborated, BOTH, "A CGRAM write over the backdrop lands on colour 0", $1234
    do {put $2122, 0, 0}, jsr show_picture, {put $2121, 9}, {put $2122, $34, $12}, {put $2100, $80}, get_colour 0
test PPU, Documented, FULLSNES, "The OAM address counts words", $0605
    do jsr fill_oam, {put $2102, 2}, {get_pair $2138, $2138}
test PPU, Documented, FULLSNES, "Low OAM waits for the odd byte", $0001
    do jsr fill_oam, {put $2104, $77}, stz $2102, lda $2138
test PPU, Documented, REGISTERS, "An odd OAM write stores the latched byte too", $8877
    do jsr fill_oam, {put $2104, $77}, {put $2102, 1}, lda $2138, {put $2104, $88}, {put $2102, 1}
    get_pair $2138, $2138
test PPU, Documented, FULLSNES, "High OAM takes single bytes", $0069
    do {put16 $2102, $0100}, {put $2104, $69}, stx $2102, lda $2138
test PPU, Documented, FULLSNES, "High OAM repeats every 32 bytes", $0096
    do {put16 $2102, $0110}, {put $2104, $96}, {put16 $2102, $0100}, lda $2138
test PPU, Documented, TIMING, "The OAM address reloads as vblank starts", $0005
    do jsr fill_oam, {put $2102, 2}, lda $2138, jsr show_picture, at_line 226, lda $2138
test PPU, Documented, TIMING, "The OAM address does not reload under forced blank", $0006
    do jsr fill_oam, at_line 220, {put $2102, 2}, lda $2138, at_line 226, lda $2138
test PPU, Documented, FULLSNES, "The PPU multiplies 16 bits by 8", $061D
    do jsr set_product, get16 $2135
test PPU, Documented, FULLSNES, "The PPU's 16-bit factor is signed", $FFFD   ; -256 x 3 = $FFFD00
    do {put $211B, $00, $FF}, {put $211C, 3}, get16 $2135
test PPU, Documented, FULLSNES, "The PPU's 8-bit factor is signed", $FFFA    ; 3 x -2
    do {put $211B, 3, 0}, {put $211C, $FE}, get16 $2134
test PPU, Documented, FULLSNES, "The Mode 7 registers share one latch", $1234
    do {put $211F, $34}, {put $211B, $12}, {put $211C, 1}, get16 $2134
test PPU, Documented, FULLSNES, "BG1's scroll goes through the Mode 7 latch", $1256
    do {put $210D, $56}, {put $211B, $12}, {put $211C, 1}, get16 $2134
test PPU, Documented, WRAPPING, "$2104 reads PPU1's open bus", $0078
    do jsr set_product, lda $2134, lda $2104
test PPU, Documented, WRAPPING, "PPU2 reads leave PPU1's open bus", $001D
    do jsr set_product, lda $2135, lda $213B, lda $2129
test PPU, Documented, FULLSNES, "$2100 reads the CPU's open bus", $0021
    do jsr set_product, lda $2134, lda $2100
test PPU, Documented, FULLSNES, "$2137 reads the CPU's open bus", $0021
    lda $2137
test PPU, Documented, FULLSNES, "Bit 4 of $213E is PPU1's open bus", $0010
    do jsr set_product, lda $2136, lda $213E, and #$10, xba, lda $2134, lda $213E, and #$10
test PPU, Documented, FULLSNES, "A counter's high byte has PPU2's open bus", $6464
    do at_line 100, lda $213F, {get_pair $213D, $213D}
test PPU, Documented, FULLSNES, "$213F restarts a counter's byte pair", $6565
    do at_line 101, lda $213F, lda $213D, xba, lda $213F, lda $213D
test PPU, Documented, FULLSNES, "A latch sets bit 6 of $213F, and a read clears it", $0040
    do lda $2137, {get_pair $213F, $213F}, wide, and #$4040
test PPU, Documented, FULLSNES, "32 sprites fit on a line", $0000
    overflow 32, 0, $00
test PPU, Documented, FULLSNES, "The 33rd sprite sets range over", $0040
    overflow 33, 0, $00
test PPU, Documented, FULLSNES, "34 sprite tiles fit on a line", $0000
    overflow 17, 0, $AA
test PPU, Documented, FULLSNES, "More than 34 tiles set time over", $0080
    overflow 18, 0, $AA
test PPU, Documented, REGISTERS, "Sprites off the left edge are not in range", $0000
    overflow 40, $80, $55
test PPU, Documented, REGISTERS, "Tiles off the right edge are not counted", $0000
    overflow 30, 250, $AA
test PPU, Documented, ERRATA, "Sprites at X = -256 are in range", $0040
    overflow 33, 0, $55
test PPU, Documented, ERRATA, "Tiles of sprites at X = -256 are counted", $0080
    overflow 18, 0, $FF
test PPU, Documented, FULLSNES, "The sprite flags last through vblank and clear after it", $0040
    do {overflow 33, 0, $00}, at_line 250, lda $213E, pha, at_line 10, lda $213E, xba, pla, wide, and #$C0C0
; The chips' revisions differ between consoles.
test PPU, Novel, ARES, "The PPU's versions are 1 and 3", $0301
    do {get_pair $213E, $213F}, wide, and #$0F0F
; The documents leave this undefined.
test PPU, Novel, ARES, "A VRAM read during the picture", $0000
    do jsr fill_vram, jsr show_picture, get_vram 0
