//! The functions that a script wants called at a frame's end or at an address.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mlua::{Error, Function, Lua, Result, Table};
use supercycle::Console;

use crate::budget::Budget;
use crate::context;
use crate::machine::{Address, with_console};
use crate::sandbox::expose;
use crate::traps::{Hit, Kind, Marks, Traps};

/// Mirrors are found for blocks of this size, which is that of the smallest cartridge RAM.
const BLOCK: u32 = 0x800;
const BLOCKS: u32 = (1 << 24) / BLOCK;
/// About as long as calling into Lua takes.
const CALL_STEPS: u64 = 20;
const MOST_CALLBACKS: usize = 10_000;
/// Blocks that callbacks cover, mirrors included. The first 8 KiB of work RAM has 129 mirrors.
const MOST_PARTS: usize = 2_000_000;

/// The part of a callback's range within one block, or within a mirror of that block.
#[derive(Clone, Copy)]
struct Part {
    id: u32,
    first: u32,
    last: u32,
    /// `first`, as the script knows it.
    known_as: u32,
}

#[derive(Default)]
pub struct Callbacks {
    last_id: u32,
    frame: BTreeMap<u32, Function>,
    /// Each with the blocks of its parts.
    address: HashMap<u32, (Function, Kind, Vec<u32>)>,
    /// By [`key`]. It is empty until there is an address callback.
    parts: Vec<Vec<Part>>,
    part_count: usize,
    marks: Arc<Marks>,
    /// What each block reaches, or nothing if the console has changed since it was asked.
    reaches: Vec<Reach>,
}

fn key(kind: Kind, block: u32) -> usize {
    kind as usize * BLOCKS as usize + block as usize
}

/// What a block reaches, which its mirrors share: some memory, the registers, or nothing.
type Reach = u64;

fn reach(console: &Console, block: u32) -> Reach {
    const NO_MEMORY: Reach = 1 << 32;
    let address = block * BLOCK;
    match console.memory_index(address) {
        None if address & 0x40_8000 == 0 => NO_MEMORY | Reach::from(address & 0xFFFF),
        None => NO_MEMORY | Reach::from(address),
        Some(index) => index.into(),
    }
}

fn parts_of(reaches: &[Reach], id: u32, first: u32, last: u32) -> Vec<Part> {
    let mut wanted = BTreeMap::new();
    // Where a range holds a block and its mirror, the first names both.
    for block in (first / BLOCK..=last / BLOCK).rev() {
        let (start, end) = (first.max(block * BLOCK), last.min(block * BLOCK + BLOCK - 1));
        let span = wanted.entry(reaches[block as usize]).or_insert((start, end));
        *span = (block * BLOCK + (start % BLOCK).min(span.0 % BLOCK), (end % BLOCK).max(span.1 % BLOCK));
    }
    let (least, most) = wanted.keys().fold((Reach::MAX, 0), |(least, _), &reach| (least.min(reach), reach));
    let part = |(block, reach): (u32, &Reach)| {
        let &(start, end) = wanted.get(reach)?;
        Some(Part { id, first: block * BLOCK + start % BLOCK, last: block * BLOCK + end % BLOCK, known_as: start })
    };
    (0..).zip(reaches).filter(|(_, reach)| (least..=most).contains(reach)).filter_map(part).collect()
}

impl Callbacks {
    pub fn is_empty(&self) -> bool {
        self.frame.is_empty() && self.address.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Says that the console has run or loaded a state, and so may have switched banks.
    pub fn forget_mirrors(&mut self) {
        self.reaches.clear();
    }

    pub fn arm(&self, traps: &mut Traps) {
        traps.marks = (!self.address.is_empty()).then(|| self.marks.clone());
    }

    fn next_id(&mut self) -> Result<u32> {
        if self.frame.len() + self.address.len() >= MOST_CALLBACKS || self.part_count > MOST_PARTS {
            return Err(Error::runtime("the script has too many callbacks"));
        }
        self.last_id = self.last_id.wrapping_add(1);
        Ok(self.last_id)
    }

    fn add(&mut self, id: u32, kind: Kind, function: Function, first: u32, last: u32) {
        let parts = parts_of(&self.reaches, id, first, last);
        self.parts.resize_with(key(Kind::Write, BLOCKS), Vec::new);
        let marks = Arc::make_mut(&mut self.marks);
        for part in &parts {
            marks.mark(kind, part.first..=part.last, true);
            self.parts[key(kind, part.first / BLOCK)].push(*part);
        }
        self.part_count += parts.len();
        self.address.insert(id, (function, kind, parts.iter().map(|part| part.first / BLOCK).collect()));
    }

    /// Returns about how many steps it took.
    fn remove(&mut self, id: u32) -> usize {
        self.frame.remove(&id);
        let Some((_, kind, blocks)) = self.address.remove(&id) else { return 0 };
        self.part_count -= blocks.len();
        let marks = Arc::make_mut(&mut self.marks);
        let remark = |block: u32| {
            let parts = &mut self.parts[key(kind, block)];
            let gone = parts.remove(parts.iter().position(|part| part.id == id).expect("a part in each of its blocks"));
            marks.mark(kind, gone.first..=gone.last, false);
            let mut steps = 1 + parts.len() / 8;
            for part in parts.iter().filter(|part| part.first <= gone.last && gone.first <= part.last) {
                marks.mark(kind, part.first.max(gone.first)..=part.last.min(gone.last), true);
                steps += 1;
            }
            steps
        };
        blocks.into_iter().map(remark).sum()
    }
}

pub fn install(lua: &Lua, budget: &Budget) -> Result<()> {
    let snes: Table = lua.globals().get("snes")?;
    for (name, kind) in [("on_execute", Kind::Execute), ("on_read", Kind::Read), ("on_write", Kind::Write)] {
        let budget = budget.clone();
        let add = move |lua: &Lua, (Address(first), function, size): (_, Function, Option<u32>)| {
            let last = size.unwrap_or(1).checked_sub(1).and_then(|more| first.checked_add(more));
            let last = last.filter(|&last| last < 1 << 24);
            let last = last.ok_or_else(|| Error::runtime("a range has at least one byte, and ends by $FFFFFF"))?;
            budget.charge(BLOCKS.into())?;
            let callbacks = &mut context(lua).callbacks;
            let id = callbacks.next_id()?;
            if callbacks.reaches.is_empty() {
                callbacks.reaches =
                    with_console(lua, |console| (0..BLOCKS).map(|block| reach(console, block)).collect())?;
            }
            callbacks.add(id, kind, function, first, last);
            Ok(id)
        };
        snes.set(name, expose(lua, add)?)?;
    }
    let on_frame = |lua: &Lua, function| {
        let callbacks = &mut context(lua).callbacks;
        callbacks.next_id().inspect(|&id| _ = callbacks.frame.insert(id, function))
    };
    let budget = budget.clone();
    snes.set("on_frame", expose(lua, on_frame)?)?;
    snes.set("remove", expose(lua, move |lua, id| budget.charge(context(lua).callbacks.remove(id) as u64))?)
}

/// Calls the callbacks of each hit, oldest first.
pub fn deliver(lua: &Lua, budget: &Budget, hits: &[Hit]) -> Result<()> {
    for &Hit { kind, address, value } in hits {
        let covers = |part: &&Part| (part.first..=part.last).contains(&address);
        let parts: Vec<Part> = context(lua)
            .callbacks
            .parts
            .get(key(kind, address / BLOCK))
            .into_iter()
            .flatten()
            .filter(covers)
            .copied()
            .collect();
        budget.charge(CALL_STEPS * parts.len() as u64)?;
        for part in parts {
            // An earlier callback may have removed it.
            let function = context(lua).callbacks.address.get(&part.id).map(|(function, ..)| function.clone());
            function.map_or(Ok(()), |function| function.call((part.known_as + address - part.first, value)))?;
        }
    }
    Ok(())
}

pub fn end_frame(lua: &Lua) -> Result<()> {
    let ids: Vec<u32> = context(lua).callbacks.frame.keys().copied().collect();
    ids.iter().try_for_each(|id| {
        let function = context(lua).callbacks.frame.get(id).cloned();
        function.map_or(Ok(()), |function| function.call(()))
    })
}
