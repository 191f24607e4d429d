//! The protocol's framing: headers, an empty line, and a body of the length that they give.

use std::io::{self, BufRead, Read, Write};

/// The largest body that is accepted.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// The most bytes before a body.
pub const MAX_HEADER_BYTES: usize = 1 << 10;

/// Why the stream cannot be read any further.
#[derive(Debug, thiserror::Error)]
pub enum WireError {
    /// The headers are not the protocol's.
    #[error("a message must begin with a Content-Length header and an empty line, within {MAX_HEADER_BYTES} bytes")]
    Header,
    /// The body would be past the limit.
    #[error("a message of {0} bytes is larger than the limit of {MAX_MESSAGE_BYTES}")]
    TooLarge(u64),
    /// The stream failed, or ended within a body.
    #[error("the connection to the editor failed: {0}")]
    Io(#[from] io::Error),
}

/// The body of the next message, or `None` at the end of the stream.
pub fn read_message(input: &mut impl BufRead) -> Result<Option<Vec<u8>>, WireError> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let (mut headers, mut length) = (input.take(MAX_HEADER_BYTES as u64), None);
    loop {
        let mut line = Vec::new();
        headers.read_until(b'\n', &mut line)?;
        let line = str::from_utf8(&line).ok().and_then(|line| line.strip_suffix('\n')).ok_or(WireError::Header)?;
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            None if line.trim().is_empty() => break,
            None => return Err(WireError::Header),
            Some(_) => {}
        }
    }
    let length: u64 = length.ok_or(WireError::Header)?;
    if length > MAX_MESSAGE_BYTES as u64 {
        return Err(WireError::TooLarge(length));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(Some(body))
}

/// Writes a message, and flushes.
pub fn write_message(output: &mut dyn Write, message: &serde_json::Value) -> io::Result<()> {
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
