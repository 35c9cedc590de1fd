//! Large arrays on large pages, and reading ahead in them. Filling fresh memory costs a fault for each page, which for
//! small pages takes several times as long as the filling itself.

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

/// Gives `items` this length, on large pages if there are many, and with no more room than a little to spare.
pub fn resize<T: Clone + Default>(items: &mut Vec<T>, length: usize) {
    if length > items.capacity() {
        *items = Vec::new();
        reserve(items, length + length / 64);
    }
    items.resize(length, T::default());
}

/// So many zeros, on large pages if there are many. For numbers, a page is not touched until it is used, so the threads
/// that fill them share the faults.
pub fn zeroed<T: Clone + Default>(length: usize) -> Vec<T> {
    let mut items = vec![T::default(); length];
    advise(&mut items);
    items
}

/// Asks that the spare capacity of `items` be backed by large pages. It is only advice, which the system may not take.
pub fn prefer_large_pages<T>(items: &mut Vec<T>) {
    advise(items.spare_capacity_mut());
}

fn advise<T>(spare: &mut [T]) {
    let skipped = spare.as_ptr().addr().next_multiple_of(LARGE_PAGE) - spare.as_ptr().addr();
    let length = size_of_val(spare).saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE;
    if length > 0 {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: the range is aligned and lies within memory that is borrowed for writing, and this advice changes
        // neither what the memory holds nor whether it can be used.
        unsafe {
            libc::madvise(spare.as_mut_ptr().cast::<u8>().add(skipped).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
}

/// Has the allocator hand each large array back to the system when it is freed. That of glibc would keep some hundred
/// megabytes of them. This holds for the whole process, so it is for a program to call, and not for a library.
pub fn return_when_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: the calls take the allocator's lock, and change only where later blocks come from.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_PAGE as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE_PAGE as i32);
    }
}

/// Asks for the memory of `item` to be brought into the cache, so that it is there when it is wanted.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has the instruction, which reads nothing that the program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    let _ = item;
}
