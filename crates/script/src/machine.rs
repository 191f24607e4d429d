//! The `snes` table: memory, input, states and assertions.

use mlua::{AnyUserData, Error, FromLua, Lua, LuaString, Result, Table, Value, Variadic};
use supercycle::{Buttons, Console, Controllers};
use supercycle_formats::Picture;
use supercycle_formats::symbols::MAX_NAME;

use crate::budget::Budget;
use crate::sandbox::expose;
use crate::{Access, OUTPUT_LIMIT, context};

const CONSOLE: &str = "supercycle console";

/// Gives the script the console while `work` runs.
pub fn lend(lua: &Lua, console: &mut Console, work: impl FnOnce() -> Result<()>) -> Result<()> {
    lua.scope(|scope| {
        lua.set_named_registry_value(CONSOLE, scope.create_any_userdata_ref_mut(console)?)?;
        work()
    })
}

pub fn with_console<T>(lua: &Lua, work: impl FnOnce(&mut Console) -> T) -> Result<T> {
    lua.named_registry_value::<AnyUserData>(CONSOLE)?.borrow_mut_scoped(work)
}

/// A number up to $FFFFFF, or a symbol's name.
#[derive(Clone, Copy)]
pub struct Address(pub u32);

impl FromLua for Address {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let address = match &value {
            Value::String(name) => {
                let bytes = name.as_bytes();
                // One byte past the longest name tells that it is none.
                let name = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME + 1)]);
                let found = context(lua).symbols.address(&name).map_err(Error::external)?;
                found.ok_or_else(|| Error::runtime(format!("there is no symbol {name:?}")))?.into()
            }
            _ => i64::from_lua(value, lua)?,
        };
        let fitting = u32::try_from(address).ok().filter(|&address| address < 1 << 24);
        fitting.map(Self).ok_or_else(|| Error::runtime(format!("{address:#X} is no 24-bit address")))
    }
}

fn may_change(lua: &Lua) -> Result<()> {
    let may = context(lua).access == Access::Change;
    if may { Ok(()) } else { Err(Error::runtime("a script cannot write memory or load a state during a movie")) }
}

fn between_frames(lua: &Lua) -> Result<()> {
    if context(lua).within_frame {
        Err(Error::runtime("an address callback cannot save or load a state"))
    } else {
        Ok(())
    }
}

pub fn install(lua: &Lua, budget: &Budget) -> Result<()> {
    let snes = lua.create_table()?;
    memory(lua, &snes, budget)?;
    registers(lua, &snes)?;
    input(lua, &snes)?;
    states(lua, &snes, budget)?;
    verdicts(lua, &snes, budget)?;
    lua.globals().set("snes", snes)?;
    lua.load(include_str!("machine.lua")).set_name("=[snes]").exec()
}

fn memory(lua: &Lua, snes: &Table, budget: &Budget) -> Result<()> {
    for size in 1..=3 {
        let read = move |lua: &Lua, Address(address)| {
            with_console(lua, |console| {
                (0..size).map(|at| u32::from(console.peek(address + at)) << (8 * at)).sum::<u32>()
            })
        };
        let write = move |lua: &Lua, (Address(address), value): (_, i64)| {
            may_change(lua)?;
            context(lua).changes.wrote = true;
            with_console(lua, |console| {
                (0..size).try_for_each(|at| {
                    let (address, byte) = (address + at, (value >> (8 * at)) as u8);
                    console.poke(address, byte);
                    let took = console.has_memory_at(address) && console.peek(address) == byte;
                    if took { Ok(()) } else { Err(Error::runtime(format!("there is no RAM at ${address:06X}"))) }
                })
            })?
        };
        snes.set(format!("read{}", 8 * size), expose(lua, read)?)?;
        snes.set(format!("write{}", 8 * size), expose(lua, write)?)?;
    }
    let budget = budget.clone();
    let dump = move |lua: &Lua, (name, offset, length): (String, Option<usize>, Option<usize>)| {
        let bytes = with_console(lua, |console| {
            let memory = console.memory_named(&name);
            let memory = memory
                .ok_or_else(|| Error::runtime(format!("{name:?} is not {}", Console::MEMORY_NAMES.join(" or "))))?;
            let part = memory.get(offset.unwrap_or(0)..).and_then(|rest| rest.get(..length.unwrap_or(rest.len())));
            part.map(Vec::from).ok_or_else(|| Error::runtime(format!("{name} has only {} bytes", memory.len())))
        })??;
        budget.charge(bytes.len() as u64 / 16)?;
        lua.create_string(bytes)
    };
    snes.set("dump", expose(lua, dump)?)?;
    snes.set("address", expose(lua, |_, Address(address)| Ok(address))?)
}

fn registers(lua: &Lua, snes: &Table) -> Result<()> {
    let cpu = |lua: &Lua, ()| {
        let cpu = with_console(lua, |console| *console.cpu())?;
        let words = [("a", cpu.a), ("x", cpu.x), ("y", cpu.y), ("s", cpu.s), ("d", cpu.d)];
        let bytes = [("db", cpu.dbr), ("p", cpu.p.into()), ("e", cpu.e.into())];
        let all = words
            .map(|(name, value)| (name, value.into()))
            .into_iter()
            .chain(bytes.map(|(name, value)| (name, value.into())));
        lua.create_table_from(all.chain([("pc", cpu.program_address())]))
    };
    let beam = |lua: &Lua, ()| with_console(lua, |console| (console.position().line, console.position().clock));
    let pixel = |lua: &Lua, (x, y): (usize, usize)| {
        with_console(lua, |console| {
            let frame = console.frame();
            let row = frame.rows().nth(y.saturating_mul(if frame.height > 240 { 2 } else { 1 }))?;
            let [red, green, blue] = Picture::rgb(*row.get(x.saturating_mul(frame.width / 256))?);
            Some(u32::from_be_bytes([0, red, green, blue]))
        })
    };
    snes.set("cpu", expose(lua, cpu)?)?;
    snes.set("beam", expose(lua, beam)?)?;
    snes.set("pixel", expose(lua, pixel)?)?;
    snes.set("frame", expose(lua, |lua, ()| with_console(lua, |console| console.frame_count()))?)?;
    snes.set("clock", expose(lua, |lua, ()| with_console(lua, |console| console.clock()))?)
}

/// Scripts count pads from 1.
fn pad_index(pad: Option<usize>) -> Result<usize> {
    let index = pad.unwrap_or(1).checked_sub(1).filter(|&index| index < Controllers::PADS);
    index.ok_or_else(|| Error::runtime(format!("pads go from 1 to {}", Controllers::PADS)))
}

fn input(lua: &Lua, snes: &Table) -> Result<()> {
    let press = |lua: &Lua, (names, pad): (String, Option<usize>)| {
        let button = |name: &str| {
            Buttons::from_name(&name.to_uppercase()).ok_or_else(|| Error::runtime(format!("{name:?} is no button")))
        };
        context(lua).pressed[pad_index(pad)?] = Some(names.split_whitespace().map(button).collect::<Result<_>>()?);
        Ok(())
    };
    let buttons = |lua: &Lua, pad| {
        let held = context(lua).held[pad_index(pad)?];
        lua.create_table_from(
            Buttons::all().iter_names().map(|(name, button)| (name.to_lowercase(), held.contains(button))),
        )
    };
    let reset = |lua: &Lua, ()| {
        context(lua).reset = true;
        Ok(())
    };
    snes.set("press", expose(lua, press)?)?;
    snes.set("buttons", expose(lua, buttons)?)?;
    snes.set("reset", expose(lua, reset)?)
}

fn states(lua: &Lua, snes: &Table, budget: &Budget) -> Result<()> {
    /// About as long as saving or loading takes.
    const STEPS: u64 = 10_000;
    let (saving, loading) = (budget.clone(), budget.clone());
    let save = move |lua: &Lua, ()| {
        between_frames(lua).and(saving.charge(STEPS))?;
        let mut state = Vec::new();
        with_console(lua, |console| console.save_state(&mut state))?;
        lua.create_string(state)
    };
    let load = move |lua: &Lua, state: LuaString| {
        between_frames(lua).and(may_change(lua)).and(loading.charge(STEPS))?;
        with_console(lua, |console| console.load_state(&state.as_bytes()))?.map_err(Error::external)?;
        context(lua).changes.loaded = true;
        context(lua).callbacks.forget_mirrors();
        Ok(())
    };
    snes.set("save_state", expose(lua, save)?)?;
    snes.set("load_state", expose(lua, load)?)
}

fn verdicts(lua: &Lua, snes: &Table, budget: &Budget) -> Result<()> {
    let budget = budget.clone();
    let exit = move |lua: &Lua, code: Option<u8>| {
        context(lua).exit_code.get_or_insert(code.unwrap_or(0));
        budget.halt(lua)
    };
    let print = |lua: &Lua, values: Variadic<Value>| {
        let tostring: mlua::Function = lua.globals().get("tostring")?;
        for (index, value) in values.iter().enumerate() {
            let text: LuaString = tostring.call(value)?;
            append(lua, if index == 0 { b"" } else { b"\t" });
            append(lua, &text.as_bytes());
        }
        append(lua, b"\n");
        Ok(())
    };
    snes.set("exit", expose(lua, exit)?)?;
    lua.globals().set("print", expose(lua, print)?)
}

fn append(lua: &Lua, text: &[u8]) {
    let output = &mut context(lua).output;
    *output += &String::from_utf8_lossy(&text[..text.len().min(OUTPUT_LIMIT.saturating_sub(output.len()))]);
}
