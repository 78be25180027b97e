//! Memory for a large table, on huge pages, that grows in place.

use bytemuck::Pod;
use memmap2::MmapMut;

/// With small pages, nearly every probe of a large table would miss the address cache too.
const HUGE_PAGE: usize = 2 << 20;
/// A mapping has addresses for so many times what it needs. Only the pages that are used cost memory.
const RESERVE: usize = 16;

pub(super) struct Pages<T> {
    small: Vec<T>,
    /// The mapping, and the byte at which its first huge page begins.
    large: Option<(MmapMut, usize)>,
    len: usize,
    /// The bytes for which huge pages have been asked.
    huge: usize,
}

impl<T: Pod> Pages<T> {
    /// Makes it `len` copies of `value`.
    pub fn reset(&mut self, len: usize, value: T) {
        self.len = 0;
        self.extend_to(len, value);
    }

    /// Adds copies of `value` up to `len`.
    pub fn extend_to(&mut self, len: usize, value: T) {
        let kept = self.len;
        self.grow(len);
        self[kept..].fill(value);
    }

    /// Makes it `len` long, with any contents. No new page is touched.
    pub fn reuse(&mut self, len: usize) {
        self.len = 0;
        self.grow(len);
    }

    /// Makes it at least `len` long. What it has never held is zeros.
    pub fn grow(&mut self, len: usize) {
        match &self.large {
            Some((map, first)) if first + len * size_of::<T>() <= map.len() => {}
            None if Self::is_small(len) => self.small.resize(len.max(self.small.len()), T::zeroed()),
            _ => {
                let (mut map, first) = map(len * size_of::<T>());
                map[first..][..self.len * size_of::<T>()].copy_from_slice(bytemuck::cast_slice(self));
                (self.small, self.large, self.huge) = (Vec::new(), Some((map, first)), 0);
            }
        }
        self.advise(len);
        self.len = len.max(self.len);
    }

    /// Asks for huge pages, but not for a last one that is mostly unused. Without them a table is only slower.
    fn advise(&mut self, len: usize) {
        let huge = (len * size_of::<T>() + HUGE_PAGE / 4) / HUGE_PAGE * HUGE_PAGE;
        if let Some((_map, _first)) = self.large.as_ref().filter(|_| huge > self.huge) {
            #[cfg(target_os = "linux")]
            let _ = _map.advise_range(memmap2::Advice::HugePage, *_first, huge.min(_map.len() - _first));
            self.huge = huge;
        }
    }

    fn is_small(len: usize) -> bool {
        len * size_of::<T>() < HUGE_PAGE / 2
    }
}

fn map(bytes: usize) -> (MmapMut, usize) {
    let layout = |bytes: usize| std::alloc::Layout::array::<u8>(bytes + HUGE_PAGE).expect("it is far below the limit");
    // A system that does not overcommit may refuse the reserve, and still have what is needed.
    let map = [RESERVE * bytes, bytes].into_iter().find_map(|bytes| MmapMut::map_anon(layout(bytes).size()).ok());
    let map = map.unwrap_or_else(|| std::alloc::handle_alloc_error(layout(bytes)));
    let first = map.as_ptr().align_offset(HUGE_PAGE);
    (map, first)
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { small: Vec::new(), large: None, len: 0, huge: 0 }
    }
}

impl<T: Pod> std::ops::Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.large {
            Some((map, first)) => bytemuck::cast_slice(&map[*first..][..self.len * size_of::<T>()]),
            None => &self.small[..self.len],
        }
    }
}

impl<T: Pod> std::ops::DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.large {
            Some((map, first)) => bytemuck::cast_slice_mut(&mut map[*first..][..self.len * size_of::<T>()]),
            None => &mut self.small[..self.len],
        }
    }
}

/// Asks for the cache lines of an item, which need not exist.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T], at: usize) {
    prefetch_start(items, at);
    // The items of a mapping straddle no line if their size is a power of two.
    if !size_of::<T>().is_power_of_two() {
        prefetch_line(items.as_ptr().wrapping_add(at + 1).cast::<i8>().wrapping_sub(1));
    }
}

/// Asks for the line at which an item begins.
#[inline(always)]
pub(super) fn prefetch_start<T>(items: &[T], at: usize) {
    prefetch_line(items.as_ptr().wrapping_add(at).cast());
}

/// Asks for the first lines of a list that another core has written. The processor finds the rest by itself.
#[inline(always)]
pub(super) fn prefetch_beginning<T>(items: &[T]) {
    const LINE: usize = 64;
    (0..size_of_val(items).min(64 * LINE))
        .step_by(LINE)
        .for_each(|at| prefetch_line(items.as_ptr().cast::<i8>().wrapping_add(at)));
}

#[inline(always)]
fn prefetch_line(_byte: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch reads nothing and cannot fault, whatever its address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_byte);
    }
}
