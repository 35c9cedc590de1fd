//! Binary files that must come back whole: a line that names the format and its version, MessagePack with named fields,
//! and its CRC-32.

use std::io::{self, BufWriter, Write};

use pavane_formats::InputError;
use serde::Serialize;
use serde::de::DeserializeOwned;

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
        let mut buffered = BufWriter::with_capacity(64 << 10, Summed(out, crc32fast::Hasher::new()));
        let encoded = rmp_serde::encode::write_named(&mut buffered, content);
        let Summed(mut out, hasher) = buffered.into_inner().map_err(io::IntoInnerError::into_error)?;
        encoded.map_err(|error| match error {
            rmp_serde::encode::Error::InvalidValueWrite(failure) => failure.into(),
            other => io::Error::other(other),
        })?;
        out.write_all(&hasher.finalize().to_le_bytes())
    }

    /// The content of `bytes`. If they are damaged, `advise` adds the remedy.
    pub fn open<T: DeserializeOwned>(
        &self,
        bytes: &[u8],
        advise: fn(InputError) -> InputError,
    ) -> Result<T, InputError> {
        let damaged = || advise(InputError::new(format_args!("the {} is damaged", self.kind)));
        let rest = bytes.strip_prefix(self.signature().as_bytes()).ok_or_else(damaged)?;
        let mut parts = rest.splitn(2, |&byte| byte == b'\n');
        let version: u32 = parts.next().and_then(|line| str::from_utf8(line).ok()?.parse().ok()).ok_or_else(damaged)?;
        if version > self.version {
            let error = InputError::new(format_args!("the {} was written by a later Pavane", self.kind));
            return Err(error.remedy("upgrade Pavane to open it"));
        }
        let (content, sum) = parts.next().and_then(<[u8]>::split_last_chunk).ok_or_else(damaged)?;
        if u32::from_le_bytes(*sum) != crc32fast::hash(content) {
            return Err(damaged());
        }
        rmp_serde::from_slice(content).map_err(|_| damaged())
    }
}
