//! Reads records forwards, with one sheet mapped at a time.

use std::cmp::Ordering;
use std::sync::Arc;

use super::codec::{self, SLACK, Shape};
use super::segment::Sheet;
use super::storage::View;

pub(in crate::engine) struct Cursor<'a> {
    /// Those after the open one.
    sheets: &'a [Arc<Sheet>],
    shape: Shape,
    /// The open sheet. There is none before the first record, or after the last.
    view: Option<View>,
    next_block: usize,
    left_in_block: usize,
    end: usize,
    record: Vec<u64>,
}

impl<'a> Cursor<'a> {
    /// It stands before the first record. The sheets have one shape.
    pub fn new(sheets: &'a [Arc<Sheet>]) -> Self {
        let shape = sheets.first().map_or(Shape { key: 0, value: 0 }, |sheet| sheet.shape);
        Self { sheets, shape, view: None, next_block: 0, left_in_block: 0, end: 0, record: vec![0; shape.len()] }
    }

    /// The record at which it stands.
    #[inline(always)]
    pub fn record(&self) -> &[u64] {
        &self.record
    }

    /// Moves to the next record, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        if self.left_in_block == 0 {
            self.open_block();
        }
        let Some(view) = &self.view else { return false };
        self.end = codec::read(view, self.end, &mut self.record);
        self.left_in_block -= 1;
        true
    }

    /// Whether it stands at a record of `key`.
    pub fn is_at(&self, key: &[u64]) -> bool {
        self.view.is_some() && codec::compare(&self.record, key).is_eq()
    }

    /// In sorted records, moves to the first that is not before `key`, and says whether it is of `key`.
    /// It never moves back, and maps no sheet that it can leap over.
    #[inline(always)]
    pub fn seek(&mut self, key: &[u64]) -> bool {
        match codec::compare(&self.record, key) {
            order @ (Ordering::Greater | Ordering::Equal) if self.view.is_some() => order.is_eq(),
            _ => self.seek_ahead(key),
        }
    }

    fn seek_ahead(&mut self, key: &[u64]) -> bool {
        let is_before = |sheet: &Arc<Sheet>| codec::compare(&sheet.first, key).is_lt();
        if self.sheets.first().is_some_and(is_before) {
            self.sheets = &self.sheets[self.sheets.partition_point(is_before) - 1..];
            self.open_sheet();
        } else if self.view.is_none() && self.sheets.first().is_none_or(|sheet| *sheet.first != *key) {
            return false;
        }
        self.leap(key);
        while self.advance() {
            match codec::compare(&self.record, key) {
                Ordering::Less => {}
                order => return order.is_eq(),
            }
        }
        false
    }

    /// Goes to the last block of the open sheet that begins before `key`, if that is a later one.
    #[inline(always)]
    fn leap(&mut self, key: &[u64]) {
        let Some(view) = &self.view else { return };
        let (bytes, size) = (&view[..], self.shape.block());
        let is_before = |block: usize| block + SLACK < bytes.len() && codec::begins_before(&bytes[block..], key);
        if !is_before(self.next_block) {
            return;
        }
        let (mut block, mut stride) = (self.next_block, size);
        while is_before(block + stride) {
            (block, stride) = (block + stride, 2 * stride);
        }
        while stride > size {
            stride /= 2;
            block += if is_before(block + stride) { stride } else { 0 };
        }
        (self.next_block, self.left_in_block) = (block, 0);
    }

    fn open_block(&mut self) {
        if self.view.as_ref().is_none_or(|view| self.next_block + SLACK >= view.len()) {
            self.open_sheet();
        }
        if let Some(view) = &self.view {
            let (records, head) = codec::read_head(&view[self.next_block..], self.shape.key, &mut self.record);
            (self.left_in_block, self.end) = (records, self.next_block + head);
            self.next_block += self.shape.block();
        }
    }

    #[inline(never)]
    fn open_sheet(&mut self) {
        // The old sheet is given back first.
        (self.view, self.next_block, self.left_in_block) = (None, 0, 0);
        self.view = self.sheets.split_off_first().map(|sheet| sheet.slab.view());
    }
}

/// Shows `visit` each record.
pub(in crate::engine) fn read_all(sheets: &[Arc<Sheet>], mut visit: impl FnMut(&[u64])) {
    let mut cursor = Cursor::new(sheets);
    while cursor.advance() {
        visit(cursor.record());
    }
}
