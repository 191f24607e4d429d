//! The one way in which a preset's files are read.

use std::io;
use std::path::{Path, PathBuf};

use supercycle_formats::limits::is_on_network;

use crate::{PresetError, limits, spend};

/// Gives the bytes of a file, or an error if there are more than the limit.
pub(crate) type Read<'a> = &'a mut dyn FnMut(&Path, usize) -> io::Result<Vec<u8>>;

pub(crate) struct Files<'a> {
    read: Read<'a>,
    count: usize,
    bytes: usize,
}

impl<'a> Files<'a> {
    pub fn new(read: Read<'a>) -> Self {
        Self { read, count: 0, bytes: 0 }
    }

    /// `None` if there is no such file.
    pub fn read_if_there(&mut self, path: &Path, limit: usize) -> Result<Option<Vec<u8>>, PresetError> {
        spend(&mut self.count, 1, limits::FILES_READ, "files to read")?;
        match (self.read)(path, limit) {
            Ok(bytes) => spend(&mut self.bytes, bytes.len(), limits::BYTES_READ, "bytes to read").map(|()| Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(path, error)),
        }
    }

    pub fn read(&mut self, path: &Path, limit: usize) -> Result<Vec<u8>, PresetError> {
        self.read_if_there(path, limit)?.ok_or_else(|| unreadable(path, "there is no such file"))
    }
}

pub(crate) fn unreadable(file: &Path, reason: impl ToString) -> PresetError {
    PresetError::File { file: file.into(), reason: reason.to_string() }
}

/// A line of a file.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: &'a Path,
    pub line: usize,
}

impl Place<'_> {
    pub fn error(self, message: impl AsRef<str>) -> PresetError {
        let message = message.as_ref().chars().take(300).collect();
        PresetError::Line { file: self.file.into(), line: self.line, message }
    }

    /// The file that this line names. Presets made on Windows have backslashes.
    pub fn path(self, name: &str) -> Result<PathBuf, PresetError> {
        if name.is_empty() || name.len() > limits::PATH {
            return Err(self.error(format!("a path has 1 to {} bytes", limits::PATH)));
        }
        if is_on_network(name) {
            return Err(self.error("a preset may not name a file on the network"));
        }
        Ok(self.file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/")))
    }

    /// Checks that a file `depth` below the first may name another.
    pub fn may_nest(self, depth: usize, directive: &str) -> Result<(), PresetError> {
        if depth < limits::NESTING {
            return Ok(());
        }
        Err(self.error(format!("{directive} goes round in a cycle, or nests more than {} deep", limits::NESTING)))
    }
}

/// The text in quotes at the start of `text`, or else all of it up to a comment.
pub(crate) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let value = match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text.split(['#', '"']).next().and_then(|value| value.split("//").next()),
    };
    value.unwrap_or_default().trim()
}
