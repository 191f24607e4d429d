//! Times the debugger on ROMs: `cargo run --release -p supercycle-debugger --example costs -- ROM...`.
//!
//! Each figure is the mean CPU time of several tries.

use std::error::Error;
use std::fmt::Write;

use cpu_time::ThreadTime;
use supercycle::{Config, Console, Rom};
use supercycle_debugger::{Breakpoint, Command, Debugger, Motion, Processor, Program};

const WARM_UP_FRAMES: usize = 120;
const TRIES: usize = 60;

fn milliseconds(tries: usize, mut work: impl FnMut()) -> f64 {
    let start = ThreadTime::now();
    (0..tries).for_each(|_| work());
    start.elapsed().as_secs_f64() * 1000.0 / tries as f64
}

fn go(debugger: &mut Debugger, command: Command) {
    debugger.resume(command);
    while debugger.stop().is_none() {
        debugger.run(&mut |_| {});
    }
}

fn time_rom(rom: &Rom) -> Result<(), Box<dyn Error>> {
    let warm = || {
        let mut console = Console::new(rom.clone(), Config::default());
        (0..WARM_UP_FRAMES).for_each(|_| console.run_frame());
        console
    };
    let mut plain = warm();
    println!("  no debugger         {:6.2} ms", milliseconds(TRIES, || plain.run_frame()));
    for (name, count, traces) in [
        ("debugger", 0, false),
        ("1 breakpoint", 1, false),
        ("1,000 breakpoints", 1000, false),
        ("tracing all", 0, true),
    ] {
        let mut debugger = Debugger::new(warm());
        // They lie on the code that the 65816 is in, with a condition that reads memory and never holds.
        let (condition, pc) =
            (debugger.parse("a + [$10] < 0", Processor::Cpu)?, debugger.program_counter(Processor::Cpu));
        let at = |index: u32| Breakpoint {
            condition: Some(condition.clone()),
            ..Breakpoint::at(Processor::Cpu, pc ^ index)
        };
        debugger.set_breakpoints((0..count).map(at).collect())?;
        debugger.trace_mut().processors = [traces; 4];
        println!("  {name:<20}{:6.2} ms", milliseconds(TRIES, || _ = debugger.run(&mut |_| {})));
    }
    // The end of a frame takes the longest to reach.
    let (mut debugger, back) = (Debugger::new(warm()), Command::new(Motion::Into, Processor::Spc700).backward());
    (0..3).for_each(|_| _ = debugger.run(&mut |_| {}));
    go(&mut debugger, back);
    println!("  a step back         {:6.2} ms", milliseconds(TRIES, || go(&mut debugger, back)));
    Ok(())
}

/// As ld65 writes for 4 MiB of code: a million lines, and a label on every tenth.
fn large_debug_file() -> Result<String, std::fmt::Error> {
    let mut text = "version\tmajor=2,minor=0\nscope\tid=0,name=\"\",mod=0\n".to_owned();
    for id in 0..128 {
        writeln!(text, "file\tid={id},name=\"bank{id}.s\",size=1,mtime=0x1,mod=0")?;
        let (start, offset) = (0x80_8000 + (id << 16), id << 15);
        writeln!(text, "seg\tid={id},name=\"B{id}\",start={start:#X},size=0x8000,type=ro,oname=\"a\",ooffs={offset}")?;
    }
    for id in 0..1 << 20 {
        let (bank, line) = (id >> 13, id % 8192);
        writeln!(
            text,
            "line\tid={id},file={bank},line={line},span={id}\nspan\tid={id},seg={bank},start={},size=4",
            4 * line
        )?;
        if id % 10 == 0 {
            let value = 0x80_8000 + (bank << 16) + 4 * line;
            writeln!(
                text,
                "sym\tid={id},name=\"label{id}\",addrsize=far,scope=0,def={id},val={value:#X},seg={bank},type=lab"
            )?;
        }
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args().skip(1) {
        println!("{path}");
        time_rom(&Rom::parse(&std::fs::read(&path)?)?)?;
    }
    let file = large_debug_file()?;
    let labels = Program::parse(file.as_bytes())?.labels().len();
    let time = milliseconds(2, || _ = Program::parse(file.as_bytes()));
    println!("a debug file of {} MB with {labels} labels: {time:.0} ms", file.len() / 1_000_000);
    Ok(())
}
