; The SPC700's program. It plays streams of (register, value) pairs into the S-DSP: one step of the
; song on each timer tick, and an effect whenever port 0 changes.

; ca65 knows no SPC700, so each instruction used here is a macro.
.macro spc_op opcode, operand
    .byte opcode, operand
.endmacro
.macro spc_abs opcode, address
    .byte opcode, <(address), >(address)
.endmacro
.macro spc_branch opcode, target
    .byte opcode, <(target - (* + 1))
.endmacro
.macro s_store place, value
    .byte $8F, value, place
.endmacro
.define s_lda         spc_op $E4,
.define s_lda_via_x   spc_op $E7,
.define s_lda_table   spc_abs $F5,
.define s_sta         spc_op $C4,
.define s_cmp         spc_op $64,
.define s_cmp_value   spc_op $68,
.define s_and_value   spc_op $28,
.define s_ldx_value   spc_op $CD,
.define s_inc_x       spc_op $BB,
.define s_call        spc_abs $3F,
.define s_bra         spc_branch $2F,
.define s_beq         spc_branch $F0,
.define s_bne         spc_branch $D0,
.define s_bmi         spc_branch $30,
.define s_tax         .byte $5D
.define s_ret         .byte $6F

.segment "SPC"
.scope spc
SONG_AT = $00
EFFECT_AT = $02
LAST_COMMAND = $04
CONTROL = $F1
DSP_ADDRESS = $F2
DSP_DATA = $F3
PORT0 = $F4
TIMER0_PERIOD = $FA
TIMER0 = $FD

directory:
    .word lead, lead, bass, bass, bell, bell, kick, kick

start:
    s_store CONTROL, $30
    s_store LAST_COMMAND, 0
    s_store SONG_AT, <set_up
    s_store SONG_AT + 1, >set_up
    s_store TIMER0_PERIOD, 220      ; 4 ticks of 27.5 ms a step: 136 beats a minute
    s_store CONTROL, $01
next_step:
    s_ldx_value SONG_AT
    s_call play
    s_cmp_value $FF
    s_bne rest
    s_store SONG_AT, <song
    s_store SONG_AT + 1, >song
    s_bra next_step
rest:
    .repeat 4
    s_call wait_tick
    .endrepeat
    s_bra next_step

wait_tick:
    s_lda PORT0
    s_cmp LAST_COMMAND
    s_beq no_effect
    s_sta LAST_COMMAND
    s_and_value 3
    s_tax
    s_lda_table effect_low
    s_sta EFFECT_AT
    s_lda_table effect_high
    s_sta EFFECT_AT + 1
    s_ldx_value EFFECT_AT
    s_call play
no_effect:
    s_lda TIMER0
    s_beq wait_tick
    s_ret

; Plays the stream whose pointer is at X up to a marker, which it returns in A.
play:
    s_call fetch
    s_bmi played
    s_sta DSP_ADDRESS
    s_call fetch
    s_sta DSP_DATA
    s_bra play
fetch:
    s_lda_via_x 0
    s_inc_x 0
    s_bne fetched
    s_inc_x 1
fetched:
    s_cmp_value 0
played:
    s_ret

effect_low:  .lobytes silence, collect, jump, crash
effect_high: .hibytes silence, collect, jump, crash
silence: .byte $80
collect: .incbin "collect.dsp"
jump:    .incbin "jump.dsp"
crash:   .incbin "crash.dsp"
set_up:  .incbin "set_up.dsp"
song:    .incbin "song.dsp"
lead:    .incbin "lead.brr"
bass:    .incbin "bass.brr"
bell:    .incbin "bell.brr"
kick:    .incbin "kick.brr"
.endscope
