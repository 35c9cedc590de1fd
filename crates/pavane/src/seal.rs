//! Binary files that must come back whole: a line that names the format and its version, MessagePack with named fields,
//! and its CRC-32.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use pavane_formats::InputError;
use serde::Serialize;
use serde::de::DeserializeOwned;

const BUFFER: usize = 64 << 10;
const LONGEST_LINE: u64 = 64;

/// One such format.
pub(crate) struct Seal {
    /// What the first line and messages call it.
    pub kind: &'static str,
    /// The version that this release writes.
    pub version: u32,
}

/// A writer, and the checksum of what has been written to it.
struct Summed<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&written| self.1.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seal {
    /// How a file of this kind begins.
    pub fn signature(&self) -> String {
        format!("Pavane {} ", self.kind)
    }

    pub fn write(&self, mut out: impl Write, content: &impl Serialize) -> io::Result<()> {
        out.write_all(format!("{}{}\n", self.signature(), self.version).as_bytes())?;
        let mut buffered = BufWriter::with_capacity(BUFFER, Summed(out, crc32fast::Hasher::new()));
        let encoded = rmp_serde::encode::write_named(&mut buffered, content);
        let Summed(mut out, hasher) = buffered.into_inner().map_err(io::IntoInnerError::into_error)?;
        encoded.map_err(|error| match error {
            rmp_serde::encode::Error::InvalidValueWrite(failure) => failure.into(),
            other => io::Error::other(other),
        })?;
        out.write_all(&hasher.finalize().to_le_bytes())
    }

    /// The content of `input`, which is read twice so as never to be held whole. If it is damaged, `advise` adds the
    /// remedy.
    pub fn open<T: DeserializeOwned>(
        &self,
        input: impl Read + Seek,
        advise: fn(InputError) -> InputError,
    ) -> Result<T, InputError> {
        let damaged = || advise(InputError::new(format_args!("the {} is damaged", self.kind)));
        let unread = |error| InputError::new(format_args!("cannot read the {}: {error}", self.kind));
        let (mut input, mut line) = (BufReader::with_capacity(BUFFER, input), Vec::new());
        input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(unread)?;
        let version = |line| str::from_utf8(line).ok()?.strip_prefix(&self.signature())?.trim_end().parse::<u32>().ok();
        if version(&line).ok_or_else(damaged)? > self.version {
            let error = InputError::new(format_args!("the {} was written by a later Pavane", self.kind));
            return Err(error.remedy("upgrade Pavane to open it"));
        }
        if !is_whole(&mut input, line.len() as u64).map_err(unread)? {
            return Err(damaged());
        }
        rmp_serde::from_read(input).map_err(|_| damaged())
    }
}

/// Whether all that follows `start` in `input` ends in its own checksum. It leaves `input` at `start`.
fn is_whole(input: &mut (impl Read + Seek), start: u64) -> io::Result<bool> {
    let (mut content, mut sum) = (Summed(io::sink(), crc32fast::Hasher::new()), [0; 4]);
    let Some(length) = input.seek(SeekFrom::End(0))?.checked_sub(start + sum.len() as u64) else { return Ok(false) };
    input.seek(SeekFrom::Start(start))?;
    io::copy(&mut input.by_ref().take(length), &mut content)?;
    input.read_exact(&mut sum)?;
    input.seek(SeekFrom::Start(start))?;
    Ok(u32::from_le_bytes(sum) == content.1.finalize())
}
