//! Seeded firmware. It goes through every operation, operand and condition, and reports as it goes.

use supercycle_plain::Rng;

/// Often a value at which flags change.
fn value(rng: &mut Rng, bits: u32) -> u32 {
    let (any, top) = (rng.next_u64() as u32, 1u32 << (bits - 1));
    [0, 1, top - 1, top, !0, 32, any, any, any, any][rng.below(10) as usize] & (!0 >> (32 - bits))
}

pub fn nec_load(destination: u32, value: u32) -> u32 {
    3 << 22 | value << 6 | destination
}

pub fn nec_jump(kind: u32, target: usize) -> u32 {
    let target = target as u32;
    2 << 22 | kind << 13 | (target & 0x7FF) << 2 | target >> 11 & 3
}

pub fn nec_firmware(program: &[u32], size: usize) -> Vec<u8> {
    let mut firmware: Vec<u8> = program.iter().flat_map(|word| word.to_le_bytes().into_iter().take(3)).collect();
    firmware.resize(size, 0);
    firmware
}

pub const DATA_REGISTER: u32 = 6;
pub const JRQM: u32 = 0xBE;

/// Adds an instruction, and a wait for the console if it has asked for one.
fn nec_step(program: &mut Vec<u32>, word: u32) {
    program.push(word);
    if word & 15 == DATA_REGISTER || word >> 23 == 0 && word >> 4 & 15 == 8 {
        program.push(nec_jump(JRQM, program.len()));
    }
}

/// For the uPD7725, or the `large` uPD96050, on which it starts across $2000 or $1000.
pub fn nec(seed: u64, large: bool) -> Vec<u8> {
    let (rng, mut program) = (&mut Rng(seed), vec![0; 1]);
    // Four nested calls, each of which returns with an operation.
    for level in 0..3 {
        program.extend([nec_jump(0x140, 3 + 2 * level), 1 << 22 | rng.below(1 << 22) & !0xFF]);
    }
    program.push(1 << 22 | 9 << 16);
    let start = if large { [0x0C00, 0x2C00][seed as usize % 2] } else { program.len() };
    let go_to_start = nec_jump(0x100 | start as u32 >> 13, start);
    program[0] = go_to_start;
    program.resize(start, 0);
    // Clears the RAM: DP takes A, which counts.
    program.extend([nec_load(5, 0), 9 << 16 | 0x14, nec_load(15, 0), nec_jump(0x88, start + 1)]);
    let conditions: Vec<u32> = (0x80..0xB0).step_by(2).chain(0xB0..0xB4).chain((0xB4..0xC0).step_by(2)).collect();
    for index in 0..2048 {
        if program.len() > start + 2010 {
            break;
        }
        if rng.below(3) == 0 {
            nec_step(&mut program, nec_load([1, 2, rng.below(16)][rng.below(3) as usize], value(rng, 16)));
        }
        let operation = [rng.below(16), 4 + rng.below(4)][rng.below(2) as usize];
        nec_step(&mut program, rng.below(1 << 22) & !0xF_0000 | operation << 16);
        nec_step(&mut program, [1, 2, rng.below(16)][index % 3] << 4 | DATA_REGISTER);
        program.push(nec_jump(conditions[index % conditions.len()], program.len() + 3));
        nec_step(&mut program, nec_load(DATA_REGISTER, index as u32));
        match rng.below(24) {
            0 => program.push(nec_jump(0x140, 1)),
            1 if large => program.extend([nec_load(8, program.len() as u32 + 3), nec_jump(0, 0), nec_load(1, 0)]),
            _ => {}
        }
    }
    program.push(go_to_start);
    let mut firmware = nec_firmware(&program, if large { 0xD000 } else { 0x2000 });
    rng.fill(&mut firmware[if large { 0xC000 } else { 0x1800 }..]);
    firmware
}

const ALWAYS: u32 = 14 << 28;
/// The routine that sends a digest of R0 to R7, R13, R14 and the status.
const REPORT: usize = 8;

pub fn arm_firmware(program: &[u32]) -> Vec<u8> {
    let mut firmware: Vec<u8> = program.iter().flat_map(|word| word.to_le_bytes()).collect();
    firmware.resize(0x2_8000, 0);
    firmware
}

fn arm_branch(link: bool, from: usize, to: usize) -> u32 {
    ALWAYS | 0x0A00_0000 | u32::from(link) << 24 | (to as u32).wrapping_sub(from as u32 + 2) & 0xFF_FFFF
}

/// Loads a constant that lies in the code.
fn arm_constant(program: &mut Vec<u32>, register: u32, value: u32) {
    program.extend([0xE59F_0000 | register << 12, 0xEA00_0000, value]);
}

fn arm_instruction(program: &mut Vec<u32>, rng: &mut Rng) {
    let any = rng.next_u64() as u32;
    let condition = if rng.below(2) == 0 { ALWAYS } else { rng.below(15) << 28 };
    let [target, left, right, third] = [(); 4].map(|()| rng.below(8));
    let or_pc = |register: u32, rng: &mut Rng| if rng.below(16) == 0 { 15 } else { register };
    // R8 is the base of transfers: somewhere in the RAM, or to load from, a ROM.
    let base = [0xE000_0000, 0xE000_0000, 0xA000_0000, 0][rng.below(4) as usize] + 0x1000 + rng.below(64);
    let word = match rng.below(16) {
        kind @ 0..=7 => {
            let operation = rng.below(16);
            let operand = match kind {
                0 | 1 => 1 << 25 | any & 0xFFF,
                2 | 3 => third << 8 | any & 0x60 | 0x10 | right,
                4 => any & 0x60 | right,
                _ => any & 0xFE0 | or_pc(right, rng),
            };
            let sets_flags = any >> 20 & 1 | u32::from(operation >> 2 == 2);
            // Beside a shift by a register, bsnes reads R15 4 bytes short of what ARM documents.
            let left = if kind / 2 == 1 { left } else { or_pc(left, rng) };
            operation << 21 | sets_flags << 20 | left << 16 | target << 12 | operand
        }
        8 => any & 0x30_0000 | target << 16 | left << 12 | third << 8 | 0x90 | ((target + 1 + right % 7) % 8),
        9 | 10 => {
            arm_constant(program, 8, base);
            // The shifted register is an offset below 16.
            let offset = if any & 1 == 0 { any >> 1 & 0x1F } else { 1 << 25 | 28 << 7 | 0x20 | right };
            0x0408_0000 | any & 0x01F0_0000 | target << 12 | offset
        }
        11 => {
            arm_constant(program, 8, base);
            0x0108_0090 | any & 0x40_0000 | target << 12 | right
        }
        12 => {
            arm_constant(program, 8, base & !3);
            let write_back = if any & 0x40_0000 == 0 { any & 0x20_0000 } else { 0 };
            0x0808_0000 | any & 0x01D0_60FF | write_back | 1 << target
        }
        // Changes to a privileged mode, with new flags, and gives it a saved status.
        13 => {
            arm_constant(program, 8, any & 0xF000_00C0 | [0x11, 0x12, 0x13, 0x17, 0x1B][rng.below(5) as usize]);
            program.extend([0xE129_F008, 0xE169_F008, 0xE368_F200 | any & 15]);
            0x010F_0000 | any & 0x40_0000 | target << 12
        }
        14 => [0x0F00_0000, 0x0600_0010][any as usize & 1],
        _ => 0x01A0_D000 | right,
    };
    program.push(condition | word);
}

pub fn arm(seed: u64) -> Vec<u8> {
    let rng = &mut Rng(seed);
    // Both traps return at once, with MOVS PC, R14.
    let mut program = vec![0, 0xE1B0_F00E, 0xE1B0_F00E, 0, 0, 0, 0, 0];
    // MRS R9, CPSR; MOV R10, R9; then for each register EOR R10, Rn, R10, ROR #5.
    program.extend([0xE10F_9000, 0xE1A0_A009]);
    program.extend([0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13].map(|register| 0xE020_A2EA | register << 16));
    // MOV R11, #0x40000000.
    program.push(0xE3A0_B101);
    for _ in 0..4 {
        // Sends a byte, polls for the console's answer, takes it into R12, and rotates the digest.
        program.extend([0xE5CB_A000, 0xE59B_C020, 0xE31C_0008, 0x0AFF_FFFC, 0xE59B_C010, 0xE1A0_A46A]);
    }
    // MSR CPSR_flg, R9; MOV PC, R14.
    program.extend([0xE128_F009, 0xE1A0_F00E]);
    program[0] = arm_branch(false, 0, program.len());
    // Clears the RAM that transfers use: STR R0, [R8], #4 in a loop.
    arm_constant(&mut program, 8, 0xE000_0F00);
    program.extend([0xE3A0_1C01, 0xE488_0004, 0xE251_1001, 0x1AFF_FFFC]);
    for _ in 0..2000 {
        arm_constant(&mut program, rng.below(8), value(rng, 32));
        arm_instruction(&mut program, rng);
        program.push(arm_branch(true, program.len(), REPORT));
    }
    program.push(arm_branch(false, program.len(), program.len()));
    let mut firmware = arm_firmware(&program);
    rng.fill(&mut firmware[0x2_0000..]);
    firmware
}
