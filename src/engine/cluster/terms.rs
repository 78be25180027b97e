//! The named values on which hosts must agree before any state moves.

use std::collections::BTreeMap;
use std::io::{self, Read};

/// How many characters of a value a message shows.
const SHOWN: usize = 80;

/// In the caller's order, which decides the difference that is reported.
pub(super) struct Terms(Vec<(String, String)>);

impl Terms {
    pub fn new(host_count: usize, given: &[(&str, String)]) -> Self {
        let count = ("number of hosts".to_owned(), host_count.to_string());
        Self([count].into_iter().chain(given.iter().map(|(name, value)| ((*name).to_owned(), value.clone()))).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = (self.0.len() as u64).to_le_bytes().to_vec();
        for text in self.0.iter().flat_map(|(name, value)| [name, value]) {
            bytes.extend((text.len() as u64).to_le_bytes());
            bytes.extend(text.as_bytes());
        }
        bytes
    }

    pub fn read(from: &mut impl Read) -> io::Result<Self> {
        let count = read_number(from)?;
        (0..count).map(|_| Ok((read_text(from)?, read_text(from)?))).collect::<io::Result<_>>().map(Self)
    }

    /// The first difference, worded to follow the peer's name.
    pub fn difference(&self, theirs: &Self) -> Option<String> {
        let (here, there) = (self.by_name(), theirs.by_name());
        let (name, _) = self.0.iter().chain(&theirs.0).find(|(name, _)| here.get(name) != there.get(name))?;
        Some(format!("differs in {name}: {} there, {} here", show(there.get(name)), show(here.get(name))))
    }

    fn by_name(&self) -> BTreeMap<&String, Vec<&str>> {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in &self.0 {
            values.entry(name).or_default().push(value.as_str());
        }
        values
    }
}

fn show(values: Option<&Vec<&str>>) -> String {
    let Some(text) = values.map(|values| values.join(", ")) else { return "none".to_owned() };
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

fn read_number(from: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    from.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_text(from: &mut impl Read) -> io::Result<String> {
    let length = read_number(from)?;
    let mut text = String::new();
    if (from.take(length).read_to_string(&mut text)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(text)
}
