//! Flag values that stand for several numbers: `3`, `1..10`, and sizes such as `2x1..10`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use plancheck::job::Literal;
use plancheck::job::sweep::MAX_POINTS;

/// One number, or `FIRST..LAST` with both ends included.
pub fn range<T: FromStr<Err: ToString> + PartialOrd>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let number = |text: &str| {
        text.trim().parse::<T>().map_err(|why| format!("{}; write a number, or a range such as 1..10", why.to_string()))
    };
    let range = number(first)?..=number(last)?;
    if range.is_empty() { Err("the range runs backwards".to_owned()) } else { Ok(range) }
}

/// A constant's name and its values, as in `Bidders=3,5..7` or `Strict=true,false`.
pub fn constant(text: &str) -> Result<(String, Vec<Literal>), String> {
    let (name, list) = text.split_once('=').ok_or("write a name, `=` and its values, as in `Bidders=3,5..7`")?;
    let mut values = Vec::new();
    for item in list.split(',') {
        match item.contains("..") {
            // One more than a grid may have is enough to have it refused.
            true => values.extend(range::<i64>(item)?.take(MAX_POINTS + 1).map(Literal::from)),
            false => values.push(item.trim().parse()?),
        }
    }
    Ok((name.trim().to_owned(), values))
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
