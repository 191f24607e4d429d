//! Stacks, variables, memory and disassembly.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::server::{Answer, Failure, Session, dereference, reference, thread_id};
use crate::{CallKind, Label, Processor, Register, Space};

/// The id of a stack frame or a scope is its thread's times this, plus its index.
pub(super) const IDS_PER_THREAD: i32 = 1000;

const SCOPES: [&str; 4] = ["Registers", "Flags", "Variables", "Console"];
/// In one response.
const MAX_VARIABLES: usize = 10_000;
const MAX_READ_BYTES: u32 = 1 << 20;
const MAX_INSTRUCTIONS: u32 = 8192;
/// A larger variable is shown as its first bytes.
const NUMBER_BYTES: u32 = 4;
const PREVIEW_BYTES: u32 = 16;

fn register_text(register: Register, value: u32) -> String {
    if register.bits == 1 { value.to_string() } else { format!("${} ({value})", register.format(value)) }
}

fn leaf(name: &str, value: String, memory: Option<String>) -> Value {
    json!({ "name": name, "value": value, "variablesReference": 0, "memoryReference": memory })
}

impl Session {
    pub fn client_line(&self, number: u32) -> u32 {
        number.saturating_sub(1 - self.origin[0])
    }

    /// The source and line of an address, if its file was found.
    fn location(&self, processor: Processor, address: u32) -> Option<(Value, u32)> {
        let line = self.debugger.source_line(processor, address)?;
        Some((self.sources.describe(line.file)?, self.client_line(line.number)))
    }

    pub fn stack_trace(&self, thread: i32, start: usize, levels: usize) -> Answer {
        let processor = self.thread(thread)?;
        let calls = self.debugger.call_stack(processor).iter().rev().map(|call| (call.from, call.kind));
        let all: Vec<_> =
            [(self.debugger.program_counter(processor), CallKind::Call)].into_iter().chain(calls).collect();
        let frame = |(index, &(address, kind)): (i32, &(u32, CallKind))| {
            let name =
                self.debugger.name(processor, address).unwrap_or(format!("${}", processor.format_address(address)));
            let note = ["", " (before an NMI)", " (before an IRQ)"][kind as usize];
            let (source, line) = self.location(processor, address).unzip();
            json!({
                "id": thread * IDS_PER_THREAD + index, "name": name + note, "source": source, "line": line.unwrap_or(0),
                "column": line.map_or(0, |_| self.origin[1]),
                "instructionPointerReference": reference(Space::Bus(processor), address),
            })
        };
        let frames = (0..).zip(&all).skip(start).take(if levels == 0 { usize::MAX } else { levels }).map(frame);
        Ok(json!({ "stackFrames": frames.collect::<Value>(), "totalFrames": all.len() }))
    }

    /// Every frame has the registers of now.
    pub fn scopes(&self, frame: i32) -> Answer {
        let processor = self.processor_of(Some(frame))?;
        let has_variables = matches!(processor, Processor::Cpu | Processor::Sa1);
        let scopes =
            (0..).zip(SCOPES).filter(|(_, name)| has_variables || *name != "Variables").map(|(index, name)| {
                let (id, hint) = (thread_id(processor) * IDS_PER_THREAD + index, (index < 2).then_some("registers"));
                json!({ "name": name, "variablesReference": id, "expensive": false, "presentationHint": hint })
            });
        Ok(json!({ "scopes": scopes.collect::<Value>() }))
    }

    fn scope(&self, id: i32) -> Result<(Processor, &'static str), Failure> {
        Ok((self.processor_of(Some(id))?, SCOPES.get((id % IDS_PER_THREAD) as usize).ok_or("there is no such scope")?))
    }

    fn all_variables(&self) -> impl Iterator<Item = &Label> {
        self.debugger.program().labels().iter().filter(|label| label.is_variable)
    }

    pub fn variable(&self, name: &str) -> Option<&Label> {
        let address = self.debugger.program().value(name).ok()??;
        self.all_variables()
            .find(|label| label.address == address && label.name.ends_with(name.trim_start_matches(':')))
    }

    fn variable_text(&self, processor: Processor, label: &Label) -> String {
        let size = label.size.unwrap_or(1).max(1);
        let byte = |index| self.debugger.peek(Space::Bus(processor), label.address + index).unwrap_or(0);
        if size <= NUMBER_BYTES {
            let value: u32 = (0..size).map(|index| u32::from(byte(index)) << (8 * index)).sum();
            return format!("${value:0digits$X} ({value})", digits = 2 * size as usize);
        }
        let preview: String = (0..size.min(PREVIEW_BYTES)).map(|index| format!("{:02X} ", byte(index))).collect();
        format!("{preview}({size} bytes)")
    }

    pub fn variables(&self, id: i32, start: usize, count: usize) -> Answer {
        let ((processor, scope), console) = (self.scope(id)?, self.debugger.console());
        let (bus, registers) = (Space::Bus(processor), self.debugger.machine(processor).registers());
        let all: Box<dyn Iterator<Item = Value>> = match scope {
            "Variables" => Box::new(self.all_variables().map(|label| {
                leaf(&label.name, self.variable_text(processor, label), Some(reference(bus, label.address)))
            })),
            "Console" => {
                let (beam, frame) = (console.position(), console.frame_count());
                let times = [("frame", frame), ("line", beam.line.into()), ("dot", beam.dot().into())];
                let times = times.into_iter().chain([("clock", console.clock())]);
                let memories = Space::ALL.into_iter().filter(|&space| self.debugger.size(space) > 0).map(|space| {
                    leaf(space.name(), format!("{} bytes", self.debugger.size(space)), Some(reference(space, 0)))
                });
                Box::new(times.map(|(name, value)| leaf(name, value.to_string(), None)).chain(memories))
            }
            _ => Box::new(processor.registers().iter().filter(|one| (one.bits == 1) == (scope == "Flags")).map(
                |&register| {
                    let value = registers.get(register);
                    leaf(
                        register.name,
                        register_text(register, value),
                        (register.bits >= 16).then(|| reference(bus, value)),
                    )
                },
            )),
        };
        let count = if count == 0 { MAX_VARIABLES } else { count.min(MAX_VARIABLES) };
        Ok(json!({ "variables": all.skip(start).take(count).collect::<Value>() }))
    }

    pub fn set_variable(&mut self, id: i32, name: &str, text: &str) -> Answer {
        let (processor, scope) = self.scope(id)?;
        // An editor offers the old text to change, in which the hexadecimal is followed by the decimal.
        let without_note = text.split_once(" (").and_then(|(hex, _)| self.debugger.evaluate(hex, processor).ok());
        let value = without_note.map_or_else(|| self.debugger.evaluate(text, processor), Ok)?;
        let fit = |bits: u32| {
            let fits = (-1 << (bits - 1)..1 << bits).contains(&value);
            fits.then_some((value & ((1 << bits) - 1)) as u32).ok_or(format!("that does not fit in {bits} bits"))
        };
        let shown = if scope == "Variables" {
            let label = self.variable(name).ok_or("there is no such variable")?.clone();
            let size = Some(label.size.unwrap_or(1).max(1)).filter(|&size| size <= NUMBER_BYTES);
            let size = size.ok_or("this is larger than a number: change it in the memory view")?;
            let bytes = fit(8 * size)?.to_le_bytes();
            self.debugger.write_memory(Space::Bus(processor), label.address, &bytes[..size as usize])?;
            self.variable_text(processor, &label)
        } else {
            let register = processor.register(name).ok_or("this cannot be changed")?;
            self.debugger.set_register(processor, register, fit(register.bits.into())?)?;
            register_text(register, self.debugger.machine(processor).registers().get(register))
        };
        Ok(json!({ "value": shown }))
    }

    /// The name of a variable alone gives what it holds, as that is what a hover is for.
    pub fn evaluate(&self, text: &str, frame: Option<i32>) -> Answer {
        let processor = self.processor_of(frame)?;
        let value = self.debugger.evaluate(text, processor)?;
        let (processor, result) = match self.variable(text.trim()).filter(|_| processor.register(text.trim()).is_none())
        {
            Some(label) => {
                let owner = if processor == Processor::Sa1 { processor } else { Processor::Cpu };
                (owner, format!("{}, at ${}", self.variable_text(owner, label), owner.format_address(label.address)))
            }
            None if value < 0 => (processor, value.to_string()),
            None => (processor, format!("${value:X} ({value})")),
        };
        let address = u32::try_from(value).ok().filter(|&address| address <= processor.last_address());
        let memory = address.map(|address| reference(Space::Bus(processor), address));
        Ok(json!({ "result": result, "variablesReference": 0, "memoryReference": memory }))
    }

    /// What is not memory reads as 0.
    pub fn read_memory(&self, start: &str, offset: i32, count: u32) -> Answer {
        let (space, address) = dereference(start, offset)?;
        let (size, end) = (i64::from(self.debugger.size(space)), address + i64::from(count.min(MAX_READ_BYTES)));
        let (first, last) = (address.clamp(0, size), end.clamp(0, size));
        let bytes: Vec<u8> = (first..last).map(|at| self.debugger.peek(space, at as u32).unwrap_or(0)).collect();
        let unreadable = if bytes.is_empty() { end - address } else { end - last };
        let address = format!("0x{:06X}", ((space.index() as i64) << 24) + address.max(0));
        Ok(json!({ "address": address, "data": BASE64_STANDARD.encode(bytes), "unreadableBytes": unreadable }))
    }

    pub fn write_memory(&mut self, start: &str, offset: i32, data: &str) -> Answer {
        let ((space, address), bytes) = (dereference(start, offset)?, BASE64_STANDARD.decode(data)?);
        self.debugger.write_memory(space, u32::try_from(address).map_err(|_| "that is before the memory")?, &bytes)?;
        Ok(json!({ "bytesWritten": bytes.len() }))
    }

    pub fn disassemble(&self, start: &str, offset: i32, first: i32, count: u32) -> Answer {
        let (space @ Space::Bus(processor), address) = dereference(start, offset)? else {
            return Err("no processor runs code there".into());
        };
        if count.max(first.unsigned_abs()) > MAX_INSTRUCTIONS {
            return Err(format!("at most {MAX_INSTRUCTIONS} instructions can be asked for").into());
        }
        let address = address.clamp(0, processor.last_address().into()) as u32;
        let (before, after) = (first.min(0).unsigned_abs() as usize, (first + count as i32).max(0) as usize);
        let rows = self.debugger.disassemble(processor, address, before, after);
        let origin = rows.partition_point(|row| row.address < address) as i32;
        let row = |index: i32| match usize::try_from(origin + index).ok().and_then(|index| rows.get(index)) {
            Some(row) => {
                let (source, line) = self.location(processor, row.address).unzip();
                json!({
                    "address": reference(space, row.address), "instructionBytes": row.hex(), "instruction": row.text,
                    "symbol": row.label, "location": source, "line": line,
                })
            }
            // The protocol wants exactly as many as were asked for.
            None => json!({ "address": "-1", "instruction": "", "presentationHint": "invalid" }),
        };
        Ok(json!({ "instructions": (first..first + count as i32).map(row).collect::<Value>() }))
    }
}
