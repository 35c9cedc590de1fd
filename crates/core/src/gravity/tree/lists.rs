//! Lists that are filled a vector at a time, without a branch for each item.

use fearless_simd::{prelude::*, u16x8, u32x8};

use crate::machine::simd::LANES;

/// The places that [`Picks`] can hold lie below this.
pub(super) const MOST_PICKS: usize = 512;

/// A list that takes eight at a time, of which a mask picks some.
#[derive(Clone, Default)]
pub(super) struct List {
    items: Vec<u32>,
    length: usize,
}

impl List {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        &self.items[..self.length]
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.items.len() < self.length + more + LANES {
            self.grow(more);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) {
        self.items.resize(2 * (self.length + more) + 16 * LANES, 0);
    }

    #[inline(always)]
    pub fn extend(&mut self, items: &[u32]) {
        self.make_room(items.len());
        self.items[self.length..][..items.len()].copy_from_slice(items);
        self.length += items.len();
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, items: u32x8<S>, picked: u64) {
        self.make_room(LANES);
        let kept = items.compress(SimdMask::from_bitmask(items.token(), picked));
        kept.store_slice(&mut self.items[self.length..][..LANES]);
        self.length += picked.count_ones() as usize;
    }

    /// Those that are `wanted`, and the rest.
    pub fn partition(&mut self, wanted: impl Fn(u32) -> bool) -> (&[u32], &[u32]) {
        let mut kept = 0;
        for place in 0..self.length {
            if wanted(self.items[place]) {
                self.items.swap(kept, place);
                kept += 1;
            }
        }
        self.as_slice().split_at(kept)
    }

    /// The eight from `place` on. Those past the end are left from earlier use, or zero: at least they are cells.
    #[inline(always)]
    pub fn eight(&self, place: usize) -> [u32; LANES] {
        *self.items[place..].first_chunk().expect("a list keeps room for eight more")
    }
}

/// Some places in a short array.
pub(super) struct Picks {
    places: [u16; MOST_PICKS + LANES],
    length: usize,
}

impl Default for Picks {
    fn default() -> Self {
        Self { places: [0; _], length: 0 }
    }
}

impl Picks {
    #[inline(always)]
    pub fn refill(&mut self) -> Picker<'_> {
        Picker { picks: self, length: 0 }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u16] {
        &self.places[..self.length]
    }

    /// In ones or in twos. The filler completes the last.
    #[inline(always)]
    pub fn in_groups(&self, size: usize) -> impl Iterator<Item = &[u16]> {
        self.places[..self.length.next_multiple_of(size)].chunks_exact(size)
    }
}

/// [`Picks`] as they are filled, with their length in a register.
pub(super) struct Picker<'a> {
    picks: &'a mut Picks,
    length: usize,
}

impl Picker<'_> {
    /// Adds those of the eight places from `first` on that are `picked`.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, first: usize, picked: u8) {
        /// The places of the set bits of each byte.
        static PLACES: [[u16; LANES]; 256] = {
            let (mut table, mut bit) = ([[0; LANES]; 256], 0);
            while bit < 256 * LANES {
                let (byte, place) = (bit / LANES, bit % LANES);
                table[byte][(byte & ((1 << place) - 1)).count_ones() as usize] = place as u16;
                bit += 1;
            }
            table
        };
        (u16x8::load_array_ref(simd, &PLACES[usize::from(picked)]) + first as u16)
            .store_slice(&mut self.picks.places[self.length % MOST_PICKS..][..LANES]);
        self.length += picked.count_ones() as usize;
    }

    #[inline(always)]
    pub fn close(&mut self, filler: u16) {
        (self.picks.places[self.length % MOST_PICKS], self.picks.length) = (filler, self.length);
    }
}
