//! Zeroed memory for a table that is read at random, and that grows in place.

use memmap2::MmapMut;

/// The words in a huge page. With small pages, nearly every probe of a large table would miss the address cache too.
const HUGE_PAGE: usize = (2 << 20) / size_of::<u64>();
/// A mapping has addresses for so many times what it needs. Only the pages that are used cost memory.
const RESERVE: usize = 16;

#[derive(Default)]
pub(super) struct Pages {
    small: Vec<u64>,
    /// The mapping, and the word at which its first huge page begins.
    large: Option<(MmapMut, usize)>,
    len: usize,
}

impl Pages {
    /// The size to ask for in place of `words`, so that no part of a page goes unused.
    pub fn rounded(words: usize) -> usize {
        if words < HUGE_PAGE / 2 { words } else { words.next_multiple_of(HUGE_PAGE) }
    }

    /// Makes it `len` zeros.
    pub fn reset(&mut self, len: usize) {
        self.fill(0);
        self.len = 0;
        self.grow(len);
    }

    /// Adds zeros up to `len` words.
    pub fn grow(&mut self, len: usize) {
        match &self.large {
            Some((map, first)) if (first + len) * size_of::<u64>() <= map.len() => {}
            None if len < HUGE_PAGE / 2 => self.small.resize(len, 0),
            _ => {
                let (mut map, first) = map(len);
                bytemuck::cast_slice_mut(&mut map)[first..first + self.len].copy_from_slice(self);
                (self.small, self.large) = (Vec::new(), Some((map, first)));
            }
        }
        self.len = len;
    }
}

fn map(words: usize) -> (MmapMut, usize) {
    let layout = |words: usize| std::alloc::Layout::array::<u64>(words + HUGE_PAGE).expect("it is far below the limit");
    // A system that does not overcommit may refuse the reserve, and still have what is needed.
    let map = [RESERVE * words, words].into_iter().find_map(|words| MmapMut::map_anon(layout(words).size()).ok());
    let map = map.unwrap_or_else(|| std::alloc::handle_alloc_error(layout(words)));
    // It is only advice: without huge pages the table is slower, and no different.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    let first = map.as_ptr().align_offset(HUGE_PAGE * size_of::<u64>()) / size_of::<u64>();
    (map, first)
}

impl std::ops::Deref for Pages {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match &self.large {
            Some((map, first)) => &bytemuck::cast_slice(map)[*first..][..self.len],
            None => &self.small[..self.len],
        }
    }
}

impl std::ops::DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match &mut self.large {
            Some((map, first)) => &mut bytemuck::cast_slice_mut(map)[*first..][..self.len],
            None => &mut self.small[..self.len],
        }
    }
}
