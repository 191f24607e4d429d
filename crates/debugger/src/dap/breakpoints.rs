//! The four kinds of breakpoint. Each request replaces a group of them.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Host;
use super::request::{AccessType, AtData, AtInstruction, AtLine, AtName, Source, Wanted};
use super::server::{Answer, Failure, Session, dereference, reference};
use crate::{Breakpoint, BreakpointError, MAX_BREAKPOINTS, Processor, Space, Triggers};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Source(PathBuf),
    Functions,
    Instructions,
    Data,
}

impl Group {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Source(_) => "breakpoint",
            Self::Functions => "function breakpoint",
            Self::Instructions => "instruction breakpoint",
            Self::Data => "data breakpoint",
        }
    }
}

/// The places of one wanted breakpoint, and what to tell the client about it.
type Placed = Result<(Vec<Breakpoint>, Value), Failure>;

impl Session {
    pub fn group_of(&self, id: u32) -> Option<&Group> {
        self.groups.iter().find(|(_, list)| list.iter().any(|breakpoint| breakpoint.id == id)).map(|(group, _)| group)
    }

    /// A condition keeps a breakpoint to the processors whose registers it names.
    fn complete(&self, places: Vec<Breakpoint>, condition: Option<&str>) -> Result<Vec<Breakpoint>, Failure> {
        let (mut complete, mut first_error) = (Vec::new(), None);
        for place in places {
            place.check(self.debugger.size(place.space))?;
            let condition = condition.filter(|text| !text.trim().is_empty());
            match condition.map(|text| self.debugger.parse(text, place.processor)).transpose() {
                Ok(condition) => complete.push(Breakpoint { id: self.last_id, condition, ..place }),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.filter(|_| complete.is_empty()).map_or(Ok(complete), |error| Err(error.into()))
    }

    fn replace<T>(&mut self, group: Group, wanted: &[Wanted<T>], place: impl Fn(&Self, &T) -> Placed) -> Answer {
        let (mut list, mut reports) = (Vec::new(), Vec::new());
        for Wanted { at, condition } in wanted {
            self.last_id = self.last_id % i32::MAX as u32 + 1;
            let placed =
                place(self, at).and_then(|(places, report)| Ok((self.complete(places, condition.as_deref())?, report)));
            let (places, mut report) = match placed {
                _ if self.launch.no_debug => (Vec::new(), json!({ "message": "this run is without debugging" })),
                Ok(placed) => placed,
                Err(Failure(message)) => (Vec::new(), json!({ "message": message })),
            };
            (report["id"], report["verified"]) = (self.last_id.into(), (!places.is_empty()).into());
            list.extend(places);
            reports.push(report);
            if list.len().max(reports.len()) > MAX_BREAKPOINTS {
                return Err(BreakpointError::TooMany.into());
            }
        }
        let others = self.groups.iter().filter(|(other, _)| **other != group).flat_map(|(_, list)| list);
        self.debugger.set_breakpoints(others.chain(&list).cloned().collect())?;
        self.groups.insert(group, list);
        self.groups.retain(|_, list| !list.is_empty());
        Ok(json!({ "breakpoints": reports }))
    }

    pub fn set_source_breakpoints(&mut self, source: Source, wanted: &[Wanted<AtLine>], host: &dyn Host) -> Answer {
        let path = source.path.ok_or("the source has no path")?;
        let files = self.sources.adopt(&path, host);
        self.replace(Group::Source(path), wanted, |session, at| {
            let &file = files.first().ok_or("this file is not in the debug file")?;
            let wanted = at.line.saturating_add(1 - session.origin[0]);
            let line_in = |file| Some(session.debugger.program().code_from(file, wanted).first()?.number);
            let line =
                files.iter().copied().filter_map(line_in).min().ok_or("there is no code on this line or after it")?;
            let with_line = files.iter().filter(|&&file| line_in(file) == Some(line));
            let found = with_line.filter_map(|&file| session.debugger.breakpoints_for_line(file, line));
            let places = found.flat_map(|found| found.1).take(MAX_BREAKPOINTS + 1).collect();
            let warning = session.sources.has_changed(file).then_some("this file has changed since it was assembled");
            Ok((places, json!({ "line": session.client_line(line), "message": warning })))
        })
    }

    /// A label with a line of source is placed as that line is. Any other address is the 65816's and a chip's.
    pub fn set_function_breakpoints(&mut self, wanted: &[Wanted<AtName>]) -> Answer {
        self.replace(Group::Functions, wanted, |session, at| {
            let debugger = &session.debugger;
            let address = u32::try_from(debugger.evaluate(&at.name, Processor::Cpu)?).ok().filter(|&at| at < 1 << 24);
            let address = address.ok_or("that is not an address")?;
            let line = debugger.program().line_of_label(at.name.trim());
            let by_line = line.and_then(|line| debugger.breakpoints_for_line(line.file, line.number));
            let places = match by_line {
                Some((_, places)) => {
                    places.into_iter().filter(|place| place.start == address & place.processor.last_address()).collect()
                }
                None => (debugger.processors().into_iter())
                    .filter(|&processor| processor != Processor::Spc700)
                    .map(|processor| Breakpoint::at(processor, address & processor.last_address()))
                    .collect(),
            };
            Ok((places, json!({})))
        })
    }

    pub fn set_instruction_breakpoints(&mut self, wanted: &[Wanted<AtInstruction>]) -> Answer {
        self.replace(Group::Instructions, wanted, |_, at| {
            let (space, address) = dereference(&at.instruction_reference, at.offset)?;
            let (Space::Bus(processor), Ok(address)) = (space, u32::try_from(address)) else {
                return Err("no processor runs code there".into());
            };
            Ok((vec![Breakpoint::at(processor, address)], json!({ "instructionReference": reference(space, address) })))
        })
    }

    /// A data id is a memory reference and a length.
    pub fn data_breakpoint_info(
        &self,
        scope: Option<i32>,
        name: &str,
        frame: Option<i32>,
        bytes: Option<u32>,
    ) -> Answer {
        let processor = self.processor_of(scope.or(frame))?;
        let variable = self.variable(name);
        let address = match (variable, scope) {
            (Some(variable), _) => variable.address,
            (None, Some(_)) => return Ok(json!({ "dataId": null, "description": "only memory can be watched" })),
            (None, None) => self.debugger.evaluate(name, processor)? as u32,
        };
        let length = bytes.or(variable.and_then(|variable| variable.size)).unwrap_or(1);
        Ok(json!({
            "dataId": format!("{}/{length}", reference(Space::Bus(processor), address)),
            "description": format!("{name} (${})", processor.format_address(address)),
            "accessTypes": ["read", "write", "readWrite"],
        }))
    }

    pub fn set_data_breakpoints(&mut self, wanted: &[Wanted<AtData>]) -> Answer {
        self.replace(Group::Data, wanted, |_, at| {
            let (start, length) = at.data_id.split_once('/').ok_or("that is not a data id")?;
            let (Space::Bus(processor), address) = dereference(start, 0)? else {
                return Err("that is not a data id".into());
            };
            let access = at.access_type.unwrap_or(AccessType::Write);
            let on = Triggers { execute: false, read: access != AccessType::Write, write: access != AccessType::Read };
            Ok((
                vec![Breakpoint { length: length.parse()?, on, ..Breakpoint::at(processor, address as u32) }],
                json!({}),
            ))
        })
    }
}
