//! A Lua state that reaches nothing outside itself.

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib};

use crate::budget::Budget;
use crate::{ScriptError, patterns};

/// The bytes that a script may hold.
pub const MEMORY: usize = 256 << 20;

const WRAPPER: &str = "supercycle wrapper";

/// Makes a function that a script may call.
pub fn expose<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    function: impl Fn(&Lua, A) -> mlua::Result<R> + Send + 'static,
) -> mlua::Result<Function> {
    // An error may quote any of the script's strings.
    let shorten = |error: mlua::Error| mlua::Error::runtime(ScriptError::from(error));
    let function = move |lua: &Lua, arguments| function(lua, arguments).map_err(shorten);
    lua.named_registry_value::<Function>(WRAPPER)?.call(lua.create_function(function)?)
}

pub fn new(trusted: bool, budget: &Budget) -> mlua::Result<Lua> {
    let pure = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
    let outside = if trusted { StdLib::IO | StdLib::OS | StdLib::PACKAGE } else { StdLib::NONE };
    let lua = Lua::new_with(pure | outside, LuaOptions::new())?;
    lua.set_memory_limit(MEMORY)?;
    let wrapper: Function = lua.load(include_str!("exposed.lua")).set_name("=[library]").call(())?;
    lua.set_named_registry_value(WRAPPER, wrapper)?;
    let meter = budget.clone();
    let charge = expose(&lua, move |_, steps: f64| meter.charge(steps as u64))?;
    let meter = budget.clone();
    let rehearse =
        expose(&lua, move |_, (search, text, pattern, start): (LuaString, LuaString, LuaString, Option<i64>)| {
            meter.charge(patterns::steps(&search.as_bytes(), &text.as_bytes(), &pattern.as_bytes(), start.unwrap_or(1)))
        })?;
    lua.load(include_str!("sandbox.lua")).set_name("=[library]").call::<()>((charge, rehearse, trusted))?;
    budget.meter(&lua)?;
    Ok(lua)
}
