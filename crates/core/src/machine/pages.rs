//! Large arrays on large pages. Filling fresh memory costs a fault for each page, which for small pages takes several
//! times as long as the filling itself.

/// The size of a large page on x86-64 and on most Arm systems.
const LARGE_PAGE: usize = 2 << 20;

/// Makes room for `additional` items, on large pages if there are many.
pub fn reserve<T>(items: &mut Vec<T>, additional: usize) {
    items.reserve(additional);
    if additional * size_of::<T>() >= 2 * LARGE_PAGE {
        prefer_large_pages(items);
    }
}

/// A vector of `items`, on large pages if there are many.
pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    reserve(&mut all, items.len());
    all.extend(items);
    all
}

/// Asks that the spare capacity of `items` be backed by large pages. It is only advice, which the system may not take.
pub fn prefer_large_pages<T>(items: &mut Vec<T>) {
    let spare = items.spare_capacity_mut();
    let skipped = spare.as_ptr().addr().next_multiple_of(LARGE_PAGE) - spare.as_ptr().addr();
    let length = size_of_val(spare).saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE;
    if length > 0 {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: the range is aligned and lies within the vector's own allocation, and this advice changes neither
        // what the memory holds nor whether it can be used.
        unsafe {
            libc::madvise(spare.as_mut_ptr().cast::<u8>().add(skipped).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
}
