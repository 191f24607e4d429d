; The S-DSP, seen through ENVX, OUTX, ENDX and the echo buffer. The sample is one looping block of equal nibbles.
; Nibble 4 at shift 12 decodes to 8,192. The interpolation's weights sum to 2,049 / 2,048 and the envelope is
; 2,032 / 2,048, which gives 8,131. OUTX is that / 128, and the echo at half volume is that with bit 0 clear.

ENVX = $08
OUTX = $09
GAIN = $07
KON = $4C
KOF = $5C
FLG = $6C
ENDX = $7C
EON = $4D

.macro set_block header, data
    do {.byte A_IMM, header, X_IMM, data}, {absolute CALL, fill_block}
.endmacro

.macro prepare header, data
    do on_spc700, {absolute CALL, prepare_dsp}, {set_block header, data}
.endmacro

.macro key_on voices, count
    do {dsp KON, voices}, samples count
.endmacro

.macro output header, data
    do {prepare header, data}, {key_on 1, 250}, get_dsp OUTX
.endmacro

; Starts from a direct gain, then takes 10 or 11 steps of a mode at rate 22, which is every 16 samples.
.macro slide start, mode
    do {prepare $C3, $44}, {dsp GAIN, start}, {key_on 1, 16}, {dsp GAIN, mode | 22}, samples 168, get_dsp ENVX
.endmacro

.macro echo voices
    do {dsp EON, voices}, {dsp FLG, $40}, {key_on voices, 100}
.endmacro

.macro mark address
    do {.byte A_IMM, $5A}, {absolute ABS_A, address}, {absolute ABS_A, address + 1}
.endmacro

test DSP, Documented, DSP_DOC, "Unused bits of a register read back", $00FF
    do {prepare $03, 0}, {dsp $03, $FF}, get_dsp $03
test DSP, Documented, DSP_DOC, "Registers $80-$FF mirror $00-$7F", $0040
    do {prepare $03, 0}, get_dsp $80
test DSP, Documented, DSP_DOC, "Registers $80-$FF take no writes", $0040
    do {prepare $03, 0}, {dsp $80, $11}, get_dsp $00
test DSP, Documented, DSP_DOC, "BRR shift 12", 8131 / 128
    output $C3, $44
test DSP, Documented, DSP_DOC, "BRR nibbles are signed", $00C0
    output $C3, $CC
test DSP, Documented, DSP_DOC, "BRR shift 10", 8131 / 4 / 128
    output $A3, $44
test DSP, Documented, DSP_DOC, "BRR shift 13 makes a positive nibble 0", 0
    output $D3, $44
test DSP, Documented, DSP_DOC, "BRR shift 13 makes a negative nibble -2,048", $00F0
    output $D3, $CC
; Each filter's gain takes its input to 4,096, less what the shifts lose. OUTX is then just under 32.
test DSP, Documented, DSP_DOC, "BRR filter 1 has a gain of 16", 31
    output $97, $11
test DSP, Documented, DSP_DOC, "BRR filter 2 has a gain of 32", 31, 32
    output $8B, $11
test DSP, Documented, DSP_DOC, "BRR filter 3 has a gain of 64", 30, 32
    output $7F, $11
; S + (-S >> 4) stops at -15.
test DSP, Documented, DSP_DOC, "BRR filter 1 never decays to 0 from below", $00FF
    do {output $C3, $CC}, {set_block $07, 0}, samples 250, get_dsp OUTX
test DSP, Documented, DSP_DOC, "Direct gain sets the envelope", $0035
    do {prepare $C3, $44}, {dsp GAIN, $35}, {key_on 1, 16}, get_dsp ENVX
test DSP, Documented, DSP_DOC, "The envelope scales OUTX", 8196 / 2 / 128
    do {prepare $C3, $44}, {dsp GAIN, $40}, {key_on 1, 16}, get_dsp OUTX
test DSP, Documented, DSP_DOC, "Linear increase adds 32", 10 * 2, 11 * 2
    slide $00, $C0
test DSP, Documented, DSP_DOC, "Linear increase stops at $7FF", $007F
    slide $78, $C0
test DSP, Documented, DSP_DOC, "Linear decrease takes 32", $7F - 11 * 2, $7F - 10 * 2
    slide $7F, $80
test DSP, Documented, DSP_DOC, "Linear decrease stops at 0", 0
    slide $08, $80
test DSP, Documented, DSP_DOC, "Bent increase adds 8 from $600", $60 + 5
    slide $60, $E0
test DSP, Documented, DSP_DOC, "Exponential decrease takes 4 below $400", $3F - 3
    slide $3F, $A0
test DSP, Documented, DSP_DOC, "Rate 0 never steps", $0040
    do {prepare $C3, $44}, {dsp GAIN, $40}, {key_on 1, 16}, {dsp GAIN, $80}, samples 250, get_dsp ENVX
; Attack 9 is rate 19, every 32 samples, and runs for 235 of the 240.
test DSP, Documented, DSP_DOC, "Attack adds 32 at its rate", 7 * 2, 8 * 2
    do {prepare $C3, $44}, {dsp $05, $89}, {key_on 1, 240}, get_dsp ENVX
test DSP, Documented, DSP_DOC, "Attack 15 adds 1,024 a sample", $007F
    do {prepare $C3, $44}, {dsp $06, $E0}, {dsp $05, $8F}, {key_on 1, 12}, get_dsp ENVX
test DSP, Documented, DSP_DOC, "Decay stops at the sustain level", $003F, $0040
    do {prepare $C3, $44}, {dsp $06, $60}, {dsp $05, $FF}, {key_on 1, 250}, samples 250, get_dsp ENVX
; 97 to 101 samples of release.
test DSP, Documented, DSP_DOC, "Release takes 8 a sample", ($7F0 - 101 * 8) / 16, ($7F0 - 97 * 8) / 16
    do {prepare $C3, $44}, {key_on 1, 16}, {dsp KOF, 1}, samples 100, get_dsp ENVX
test DSP, Documented, DSP_DOC, "A soft reset silences a voice at once", 0
    do {prepare $C3, $44}, {key_on 1, 16}, {dsp FLG, $E0}, samples 3, get_dsp ENVX
test DSP, Documented, DSP_DOC, "An end block with no loop silences a voice", 0
    do {prepare $C1, $44}, {key_on 1, 30}, get_dsp ENVX
test DSP, Documented, DSP_DOC, "KON starts only the voices named", $7F00
    do {prepare $C3, $44}, {key_on $80, 16}, get_dsp $60 + ENVX, {store $F2, $70 + ENVX}, {.byte Y_DP, $F3}
; At pitch $0100 the block's last group is decoded 64 samples after the 5 of the key-on.
.macro slow_voices
    do {prepare $C3, $44}, {dsp $03, 1}, {dsp $13, 1}
.endmacro
test DSP, Documented, DSP_DOC, "KON clears ENDX until the block ends", 0
    do slow_voices, {key_on 2, 62}, get_dsp ENDX, {.byte AND_IMM, 2}
test DSP, Documented, DSP_DOC, "The pitch decides when ENDX is set", 2
    do slow_voices, {key_on 2, 76}, get_dsp ENDX, {.byte AND_IMM, 2}
test DSP, Documented, DSP_DOC, "Pitch modulation speeds the next voice up", 2
    do slow_voices, {dsp $2D, 2}, {key_on 3, 62}, get_dsp ENDX, {.byte AND_IMM, 2}
test DSP, Documented, DSP_DOC, "Any write clears ENDX", 0
    do slow_voices, {key_on 2, 76}, {dsp ENDX, $FF}, samples 2, get_dsp ENDX, {.byte AND_IMM, 2}
test DSP, Documented, DSP_DOC, "A released voice goes on decoding", 2
    do slow_voices, {key_on 2, 16}, {dsp KOF, 2}, samples 60, get_dsp ENDX, {.byte AND_IMM, 2}
; The noise's sign is set at least once in any 15 steps.
test DSP, Documented, DSP_DOC, "Noise replaces a silent sample", $0080
    do {prepare $03, 0}, {dsp $3D, 1}, {dsp FLG, $7F}, {key_on 1, 16}, get_dsp OUTX
:   do {.byte OR_DP, $F3}, {branch DBNZ_Y, :-}, {.byte AND_IMM, $80}
test DSP, Documented, DSP_DOC, "The echo buffer is written while muted", 8130
    do {prepare $C3, $44}, echo 1, get_word ECHO
test DSP, Documented, DSP_DOC, "A negative volume inverts a voice", $10000 - 8132
    do {prepare $C3, $44}, echo 1, get_word ECHO + 2
test DSP, Documented, DSP_DOC, "Voices add up", 2 * 8130, 2 * 8131
    do {prepare $C3, $44}, echo 3, get_word ECHO
test DSP, Documented, DSP_DOC, "The sum of the voices is clamped", $7FFE
    do {prepare $C3, $44}, echo $1F, get_word ECHO
test DSP, Documented, DSP_DOC, "A voice outside EON stays out of the echo", 0
    do {prepare $C3, $44}, mark ECHO, {dsp FLG, $40}, {key_on 1, 30}, get_word ECHO
; x = 8,131 + x / 4, less a few for rounding.
test DSP, Documented, DSP_DOC, "The echo feeds back through the FIR filter", 10834, 10842
    do {prepare $C3, $44}, {dsp $0F, $40}, {dsp $0D, $40}, echo 1, get_word ECHO
test DSP, Documented, DSP_DOC, "Bit 5 of FLG protects the echo buffer", $5A5A
    do {prepare $C3, $44}, mark ECHO, {dsp EON, 1}, {key_on 1, 30}, get_word ECHO
test DSP, Documented, ERRATA, "An echo delay of 0 uses four bytes", $5A5A
    do {prepare $C3, $44}, mark ECHO + 4, echo 1, get_word ECHO + 4
test DSP, Documented, DSP_DOC, "ESA moves the echo buffer", 8130
    do {prepare $C3, $44}, mark $9000, echo 1, {dsp $6D, $90}, samples 3, get_word $9000
; The right sample's high byte, then the mark. This is last, as the delay outlasts the test.
test DSP, Documented, DSP_DOC, "An echo delay of 1 uses 2 KiB", $5A00 | >($10000 - 8132)
    do {prepare $C3, $44}, mark ECHO + $07FE, mark ECHO + $0800, {dsp $7D, 1}, echo 1, samples 250, samples 250
    get_word ECHO + $07FF
