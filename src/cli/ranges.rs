//! Flag values that stand for several numbers: `3`, `1..10`, and sizes such as `2x1..10`.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// One number, or `FIRST..LAST` with both ends included.
pub fn range<T: FromStr<Err: ToString> + PartialOrd>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let number = |text: &str| {
        text.trim().parse::<T>().map_err(|why| format!("{}; write a number, or a range such as 1..10", why.to_string()))
    };
    let range = number(first)?..=number(last)?;
    if range.is_empty() { Err("the range runs backwards".to_owned()) } else { Ok(range) }
}

/// Every breadth of one range with every depth of another.
#[derive(Clone)]
pub struct Sizes {
    breadths: RangeInclusive<u32>,
    depths: RangeInclusive<u32>,
}

impl Sizes {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (breadths, depths) = text.split_once('x').ok_or("write BREADTHxDEPTH, such as 3x7 or 2..4x1..10")?;
        Ok(Self { breadths: range(breadths)?, depths: range(depths)? })
    }

    pub fn each(&self) -> impl Iterator<Item = (u32, u32)> {
        self.breadths.clone().flat_map(|breadth| self.depths.clone().map(move |depth| (breadth, depth)))
    }
}
