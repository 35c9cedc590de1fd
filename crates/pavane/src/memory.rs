//! Refusing what cannot fit, before any of it is allocated.

use pavane_core::machine::pages;
use pavane_core::text::rounded;
use pavane_formats::InputError;
use sysinfo::System;

/// Asking the system takes longer than filling less than this.
const WORTH_ASKING: f64 = 64e6;

/// Refuses `what` if its `bytes` are more than the memory that is free, in the machine or in its container.
pub(crate) fn check_room(what: &str, bytes: f64) -> Result<(), InputError> {
    if bytes < WORTH_ASKING {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // A system that does not tell reports nothing at all.
    let free = if system.total_memory() == 0 { u64::MAX } else { system.available_memory().min(in_container) } as f64;
    if bytes <= free {
        return Ok(());
    }
    let [needed, free] = [bytes, free].map(|bytes| rounded(bytes / 1e9, 2));
    Err(InputError::new(format_args!("{what} would take {needed} GB of memory, and {free} GB is free")))
}

/// An empty vector with room for `count` items, unless a limit on the process forbids that.
pub(crate) fn reserve<T>(what: &str, count: usize) -> Result<Vec<T>, InputError> {
    let mut items = Vec::new();
    let refusal = |_| InputError::new(format_args!("{what} would take more memory than this process may have"));
    items.try_reserve_exact(count).map_err(refusal)?;
    pages::prefer_large_pages(&mut items);
    Ok(items)
}
