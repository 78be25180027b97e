//! A number for each value that some bits of a state have had.

use ahash::AHashMap;
use smallvec::SmallVec;

use super::bits::Bits;

/// Keys of so few bits index a table.
const TABLE_BITS: usize = 12;
const UNSEEN: u32 = u32::MAX;

pub(super) struct Memo {
    key: [Bits; 2],
    store: Store,
}

enum Store {
    Table(Vec<u32>),
    Short(AHashMap<u64, u32>),
    Long(AHashMap<SmallVec<[u64; 4]>, u32>),
}

impl Memo {
    pub fn new(key: [Bits; 2]) -> Self {
        let store = match key[0].count + key[1].count {
            bits if bits <= TABLE_BITS => Store::Table(Vec::new()),
            ..64 => Store::Short(AHashMap::new()),
            _ => Store::Long(AHashMap::new()),
        };
        Self { key, store }
    }

    #[inline(always)]
    pub fn get(&self, state: &[u64]) -> Option<u32> {
        match &self.store {
            Store::Table(table) => table.get(self.short_key(state) as usize).copied().filter(|&it| it != UNSEEN),
            Store::Short(map) => map.get(&self.short_key(state)).copied(),
            Store::Long(map) => map.get(&self.long_key(state)).copied(),
        }
    }

    pub fn insert(&mut self, state: &[u64], number: u32) {
        let (key, bits) = (self.long_key(state), self.key[0].count + self.key[1].count);
        let short = if bits < 64 { self.short_key(state) } else { 0 };
        match &mut self.store {
            Store::Table(table) => {
                table.resize(1 << bits, UNSEEN);
                table[short as usize] = number;
            }
            Store::Short(map) => _ = map.insert(short, number),
            Store::Long(map) => _ = map.insert(key, number),
        }
    }

    #[inline(always)]
    fn short_key(&self, state: &[u64]) -> u64 {
        let [first, second] = self.key;
        if second.count == 0 { first.get(state) } else { first.get(state) | second.get(state) << first.count }
    }

    #[inline(never)]
    fn long_key(&self, state: &[u64]) -> SmallVec<[u64; 4]> {
        self.key.iter().flat_map(|bits| bits.pieces()).map(|piece| piece.get(state)).collect()
    }
}
