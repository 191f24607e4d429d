//! Lua scripts: any of our functions and guarded ones, with any arguments. Lua's own compiler is not our concern.

use supercycle::{Config, Console, Output};
use supercycle_formats::Picture;
use supercycle_script::{Options, Script};

use crate::input::{Input, noise};
use crate::programs::{Program, WAI};

const FUNCTIONS: &str = "snes.read8 snes.read24 snes.write8 snes.write24 snes.dump snes.address snes.cpu snes.pixel
    snes.press snes.buttons snes.reset snes.save_state snes.load_state snes.on_read snes.on_write snes.on_execute
    snes.on_frame snes.remove snes.assert_equal print draw.box draw.fill draw.pixel draw.line draw.text string.find
    string.match string.gmatch string.gsub table.insert table.remove table.concat table.sort table.move load";
const VALUES: &str = "nil true 0 1 -1 math.maxinteger math.mininteger 0/0 1/0 -1e9 0.5 0xFFFFFF 0x8000 0x7E0000 'wram'
    'start' {3,1,2} type error snes.remove snes.save_state last last";
const PATTERN_BYTES: &[u8] = b"aab1 .*+-?^$()[]%%%bfdwS12";

/// Leaves a million of the budget's steps, so that running out of them is quick.
const PRELUDE: &str = "pcall(table.concat, {}, '', 0, 99e6) local last, _\n";

fn argument(input: &mut Input) -> String {
    match input.byte() % 8 {
        0 => input.byte().to_string(),
        1 => input.long().to_string(),
        2 | 3 => {
            let letter =
                |byte: u8| if byte < 0xF0 { PATTERN_BYTES[usize::from(byte) % PATTERN_BYTES.len()] } else { byte };
            let length = input.byte() % 12;
            format!(
                "'{}'",
                input.take(length.into()).iter().map(|&byte| format!("\\x{:02X}", letter(byte))).collect::<String>()
            )
        }
        _ => input.pick(&VALUES.split_whitespace().collect::<Vec<_>>()).into(),
    }
}

pub fn run(bytes: &[u8]) -> bool {
    let (mut input, mut source) = (Input(bytes), PRELUDE.to_owned());
    let functions: Vec<_> = FUNCTIONS.split_whitespace().collect();
    while !input.is_empty() && source.len() < 8192 {
        let function = input.pick(&functions);
        let arguments: String = (0..input.byte() % 7).map(|_| format!(", {}", argument(&mut input))).collect();
        source += &format!("_, last = pcall({function}{arguments})\n");
    }
    let mut console = Console::new(Program::new().store(0x10, &[1]).load(0x10).bytes(&[WAI]).rom(), Config::default());
    console.set_output(Output::NONE);
    let mut script = Script::load("a.lua", source.as_bytes(), Options::default()).unwrap();
    script.start(&mut console);
    script.overlay().paint(&mut Picture { width: 256, height: 2, pixels: vec![0; 512] });
    script.run_frame(&mut console, &mut Vec::new(), |console, traps| traps.run_frame(console));
    _ = script.error().map(|error| error.summary());
    !script.has_stopped()
}

pub fn seeds() -> Vec<Vec<u8>> {
    (0..32).map(|seed| noise(seed, 100)).collect()
}
