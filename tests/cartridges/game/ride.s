; The rules. The road holds six rows of five lanes, and the nearest row is first.

BARRIER = 1
CELL = 2
PYLON = 3

STRAIGHT = 16
START_SPEED = $0220
TOP_SPEED = $0500
STEER = $0180
ROAD_EDGE = 46 * 256
LANE_WIDTH = 20
MEETING_PHASE = 100 * 256       ; where the nearest row is level with the rider
JUMP_SPEED = $0380
GRAVITY = $0038
CLEARANCE = 10 * 256
SHIELD_FRAMES = 100

.code
.proc clear_road
    ldx #ROWS * LANES * 2 - 2
:   stz rows,x
    dex
    dex
    bpl :-
    stz rider_x
    stz height
    stz climb
    stz shield
    lda #STRAIGHT
    sta curve
    sta curve_goal
    lda #START_SPEED
    sta speed
    rts
.endproc

; The title and the game-over screen: the road rolls on until Start is pressed.
.proc attract
    jsr travel
    lda pressed
    and #PAD_START
    beq done
    jsr clear_road
    stz score
    lda #3
    sta lives
    lda frame
    ora #$8000
    sta random
    lda #RIDING
    sta mode
    inc rides
    jmp store_save
done:
    rts
.endproc

.proc paused
    lda pressed
    and #PAD_START
    beq :+
    lda mode
    eor #RIDING ^ PAUSED
    sta mode
:   rts
.endproc

.proc ride
    jsr paused
    jsr steer
    jsr jump
    jsr follow_curve
    jsr travel
    lda shield
    beq :+
    dec shield
:   lda row_passed
    bne done
    lda phase
    cmp #MEETING_PHASE
    bcc done
    inc row_passed
    jmp meet_row
done:
    rts
.endproc

.proc steer
    lda #STRAIGHT               ; a curve pushes the rider outwards
    sec
    sbc curve
    asl
    asl
    clc
    adc rider_x
    tax
    lda held
    and #PAD_LEFT
    beq :+
    txa
    sec
    sbc #STEER
    tax
:   lda held
    and #PAD_RIGHT
    beq :+
    txa
    clc
    adc #STEER
    tax
:   txa
    clc
    adc #ROAD_EDGE
    cmp #2 * ROAD_EDGE + 1
    bcs :+
    stx rider_x
:   rts
.endproc

.proc jump
    lda height
    bne in_the_air
    lda pressed
    and #PAD_A | PAD_B
    beq done
    lda #JUMP_SPEED
    sta climb
    lda #SOUND_JUMP
    jsr play_effect
in_the_air:
    lda climb
    sec
    sbc #GRAVITY
    sta climb
    clc
    adc height
    bpl :+
    lda #0
:   sta height
done:
    rts
.endproc

.proc follow_curve
    lda frame
    and #$00FF
    bne :+
    jsr next_random
    and #31
    sta curve_goal
:   lda frame
    and #3
    bne turn
    lda curve
    cmp curve_goal
    beq turn
    inc curve
    bcc turn
    dec
    sta curve
turn:
    lda curve
    sec
    sbc #STRAIGHT
    clc
    adc heading
    sta heading
    rts
.endproc

.proc travel
    lda phase + 1
    and #$00FF
    sta scratch
    lda phase
    clc
    adc speed
    sta phase
    xba
    and #$00FF
    eor #$FFFF
    sec
    adc scratch
    clc
    adc camera_y
    and #$03FF
    sta camera_y
    lda phase
    bmi next_row                ; ROW_SPACING is 128, so the sign bit says that a row has gone by
    rts
next_row:
    and #$7FFF
    sta phase
    stz row_passed
    ldx #0
:   lda rows + LANES * 2,x
    sta rows,x
    inx
    inx
    cpx #(ROWS - 1) * LANES * 2
    bne :-
    ldy #0
    lda mode
    cmp #RIDING
    bne fill
    jsr next_random
    and #15
    sta scratch
    asl
    asl
    sec
    adc scratch
    adc #LANES - 1
    tay
fill:
    lda patterns,y
    and #3
    sta rows,x
    iny
    inx
    inx
    cpx #ROWS * LANES * 2
    bne fill
    rts
.endproc

.proc next_random
    lda random
    ldy #7
:   lsr
    bcc :+
    eor #$B400
:   dey
    bne :--
    sta random
    rts
.endproc

.proc meet_row
    lda speed
    cmp #TOP_SPEED
    bcs :+
    adc #6
    sta speed
:   lda #$0001
    jsr add_score
    lda rider_x
    clc
    adc #LANES * LANE_WIDTH * 128
    ldx #.loword(-2)
    sec
:   inx
    inx
    sbc #LANE_WIDTH * 256
    bcs :-
    lda height
    cmp #CLEARANCE
    bcs done
    lda rows,x
    cmp #BARRIER
    beq crash
    cmp #CELL
    bne done
    stz rows,x
    lda #$0010
    jsr add_score
    lda #SOUND_COLLECT
    jmp play_effect
crash:
    lda shield
    bne done
    stz rows,x
    lda #SHIELD_FRAMES
    sta shield
    lda #START_SPEED
    sta speed
    lda #SOUND_CRASH
    jsr play_effect
    jsr store_save
    dec lives
    bne done
    lda #GAME_OVER
    sta mode
done:
    rts
.endproc

.proc add_score
    sed
    clc
    adc score
    cld
    bcc :+
    lda #$9999
:   sta score
    rts
.endproc

.rodata
; The empty row, then the sixteen that a ride draws from. 1 is a barrier and 2 a cell.
patterns:
    .byte "00000"
    .byte "00200", "02000", "00020", "20102", "01210", "12001", "10021", "11020"
    .byte "02011", "21100", "00112", "10201", "01110", "11211", "11111", "20002"
