//! Seeds faults into a design.
//!
//! No fault can mend another. A token that comes twice or too early is wrong whatever else happens. If no execution
//! reaches it, a required token is gone from the way to it, and only a token that comes too early could stand in.

use super::limits::{BadSize, MAX_MUTATIONS};
use super::mas::{Site, Step};
use super::random::Random;

/// `text` with so many of its `sites` changed, each with a comment that says how.
pub(super) fn mutant(text: &str, mut sites: Vec<Site>, faults: u32, random: &mut Random) -> Result<String, BadSize> {
    let most = sites.len().min(MAX_MUTATIONS as usize) as u32;
    if faults > most {
        return Err(BadSize::TooManyMutations(most));
    }
    random.shuffle(&mut sites);
    sites.truncate(faults as usize);
    sites.sort_by_key(|site| site.bytes.start);

    let mut mutant = String::with_capacity(text.len());
    let mut copied = 0;
    for (number, Site { step, bytes }) in (1..).zip(sites) {
        let Change { statements, description } = Change::draw(&step, random);
        let line_end = bytes.end + text[bytes.end..].find('\n').expect("every line is ended");
        let code = statements + &text[bytes.end..line_end];
        let gap = if code.is_empty() { "" } else { "  " };
        mutant += &text[copied..bytes.start];
        mutant += &format!("{code}{gap}# fault {number}: {description}");
        copied = line_end;
    }
    Ok(mutant + &text[copied..])
}

struct Change {
    statements: String,
    description: String,
}

impl Change {
    fn draw(step: &Step, random: &mut Random) -> Self {
        let Step { statement, is_required, later } = step;
        let change = |statements, description| Self { statements, description };
        let mut changes = vec![change(format!("{statement}; {statement}"), format!("`{statement}` is repeated"))];
        if *is_required {
            changes.push(change(String::new(), format!("`{statement}` is dropped")));
        }
        if let Some(later) = later {
            changes.push(change(format!("{later}; {statement}"), format!("`{later}` is added too early")));
        }
        changes.swap_remove(random.below(changes.len()))
    }
}
