//! How often each purpose holds, over many seeds.

use super::Text;
use super::page::{Heading, Page};
use crate::outcome::{SuccessRate, Verdict};
use crate::source::Sources;
use crate::write::words::{grouped, number_of, verdict_name};

/// So many seeds are named of each verdict but `pass`.
const MOST_SEEDS: usize = 10;

/// For each purpose its rate and the interval, and then the seeds that do not pass.
pub(crate) fn seeds_text(sources: &Sources, rates: &[SuccessRate]) -> Text {
    let mut page = Page::new(sources);
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    for rate in rates {
        let worst = rate.verdicts.iter().map(|&(_, verdict)| verdict).max().unwrap_or(Verdict::Pass);
        let (passing, all) = (grouped(rate.seeds(Verdict::Pass).count()), number_of(rate.verdicts.len(), "seed"));
        page.title(
            Heading::verdict(worst),
            &format!("purpose `{}`: it is {} for {passing} of {all}", rate.name, rate.relation),
        );
        let [low, high] = rate.interval().map(percent);
        page.line(&format!("  success rate {}; with 95% confidence, from {low} to {high}", percent(rate.rate())));
        for verdict in [Verdict::Fail, Verdict::Inconclusive, Verdict::Error] {
            let mut seeds = rate.seeds(verdict);
            let named = Vec::from_iter(seeds.by_ref().take(MOST_SEEDS).map(|seed| seed.to_string())).join(", ");
            let more = Some(seeds.count()).filter(|&more| more > 0).map(|more| format!(" and {} more", grouped(more)));
            if !named.is_empty() {
                page.line(&format!("  {} with `--seed`: {named}{}", verdict_name(verdict), more.unwrap_or_default()));
            }
        }
    }
    Text(page.finish())
}
