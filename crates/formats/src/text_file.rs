//! The one place where the bytes of a file become text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use pavane_core::text;

use crate::{InputError, Place};

/// The text of a file or a pipe: UTF-8, or UTF-16 behind a byte-order mark. More than `limit_bytes` is refused.
pub fn read_text(path: &Path, limit_bytes: u64) -> Result<String, InputError> {
    let bytes = read_bytes(path, limit_bytes)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let place = Place::span(path.display(), &text, at..at + 1);
        return Err(InputError::new("the file is not UTF-8 text").at(place).remedy("save it as UTF-8"));
    }
    Ok(match text {
        // The text is the bytes as they stand, and a large file is not worth a second copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    })
}

fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, InputError> {
    let file = open(path)?;
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if stated <= limit_bytes {
        // A pipe or a device states no size, so the limit also holds while reading.
        bytes.reserve(stated as usize);
        file.take(limit_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    }
    if stated.max(bytes.len() as u64) > limit_bytes {
        let limit = text::brief(limit_bytes as f64 / f64::from(1 << 20));
        return Err(InputError::new(format!("{} is larger than the limit of {limit} MiB", path.display()))
            .remedy("check that it is the file you meant"));
    }
    Ok(bytes)
}

/// Opens a file, or says in plain words why not.
pub(crate) fn open(path: &Path) -> Result<File, InputError> {
    if path.is_dir() {
        return Err(InputError::new(format!("{} is a folder, not a file", path.display())).remedy("name a file in it"));
    }
    File::open(path).map_err(|error| unreadable(path, &error))
}

/// The refusal for a file that the system would not read.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> InputError {
    match error.kind() {
        io::ErrorKind::NotFound => InputError::new(format!("there is no file {}", path.display()))
            .remedy("check its name and the folder that it is in"),
        _ => InputError::new(format!("cannot read {}: {}", path.display(), error.to_string().to_lowercase())),
    }
}
