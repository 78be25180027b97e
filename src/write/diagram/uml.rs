//! The same runs in UML's terms, whose `loop` may be skipped, and which has no `stop`.
//!
//! A `break` leaves only the frame round it, so it ends the protocol only where it stands in none. Each outermost part
//! therefore becomes a `break` with the runs that stop inside it, and then the runs that go through it.

use super::parts::{Frame, Kind, Part, framed, visit};
use crate::source::{Diagnostic, Span};

/// Loops inside one another double the copies at each level.
const MOST_COPIES: usize = 200_000;

/// Some runs, unless there are none.
type Runs = Option<Vec<Part>>;

/// The runs of some parts, with no `stop` in them.
struct Ways {
    through: Runs,
    stopped: Runs,
}

pub(super) fn rewrite(parts: Vec<Part>, span: Span) -> Result<Vec<Part>, Diagnostic> {
    let (mut rewriter, mut all) = (Rewriter { copies: 0, span }, Vec::new());
    for part in parts {
        let Ways { through, stopped } = rewriter.part(part)?;
        let Some(through) = through else { return Ok(all.into_iter().chain(stopped.unwrap_or_default()).collect()) };
        if let Some(stopped) = stopped {
            all.extend(framed(Kind::Break, vec![stopped], span)?);
        }
        all.extend(through);
    }
    Ok(all)
}

struct Rewriter {
    copies: usize,
    /// The reference's name.
    span: Span,
}

impl Rewriter {
    fn region(&mut self, parts: Vec<Part>) -> Result<Ways, Diagnostic> {
        // Each exit has the number of parts before it.
        let (mut passed, mut exits, mut goes_on) = (Vec::new(), Vec::new(), true);
        for part in parts {
            let Ways { through, stopped } = self.part(part)?;
            exits.extend(stopped.map(|stopped| (passed.len(), stopped)));
            goes_on = through.is_some();
            let Some(through) = through else { break };
            passed.extend(through);
        }
        let mut stopped = None;
        while let Some((end, here)) = exits.pop() {
            let start = exits.last().map_or(0, |exit| exit.0);
            let choice = framed(Kind::Alt, [here].into_iter().chain(stopped).collect(), self.span)?;
            stopped = Some(self.copy(&passed[start..end])?.into_iter().chain(choice).collect());
        }
        Ok(Ways { through: goes_on.then_some(passed), stopped })
    }

    fn part(&mut self, part: Part) -> Result<Ways, Diagnostic> {
        let Frame { mut kind, mut regions, span, .. } = match part {
            Part::Frame(frame) => frame,
            Part::Stop => return Ok(Ways { through: None, stopped: Some(Vec::new()) }),
            plain => return Ok(Ways { through: Some(vec![plain]), stopped: None }),
        };
        if let (Kind::Opt, [Part::Frame(Frame { kind: Kind::Loop, regions: body, .. })]) = (kind, &mut regions[0][..]) {
            (kind, regions) = (Kind::AnyTimes, std::mem::take(body));
        }
        let (mut through, mut stopped) = (Vec::new(), Vec::new());
        for region in regions {
            let ways = self.region(region)?;
            through.extend(ways.through);
            stopped.extend(ways.stopped);
        }
        let any_of = |runs: Vec<_>| (!runs.is_empty()).then(|| framed(Kind::Alt, runs, span)).transpose();
        match kind {
            Kind::Alt => Ok(Ways { through: any_of(through)?, stopped: any_of(stopped)? }),
            Kind::Par if !stopped.is_empty() => Err(Diagnostic::new("UML has no way to say a `stop` inside a `par`")
                .at(span, "")
                .help("`--to auml` can say it".to_owned())),
            Kind::Loop | Kind::AnyTimes => self.rounds(kind, Ways { through: through.pop(), stopped: stopped.pop() }),
            _ => Ok(Ways { through: Some(framed(kind, through, span)?), stopped: stopped.pop() }),
        }
    }

    fn rounds(&mut self, kind: Kind, round: Ways) -> Result<Ways, Diagnostic> {
        let may_skip = kind == Kind::AnyTimes;
        let Some(whole) = round.through else { return Ok(Ways { through: may_skip.then(Vec::new), ..round }) };
        let mut through = if may_skip { Vec::new() } else { self.copy(&whole)? };
        let any_times = framed(Kind::AnyTimes, vec![whole], self.span)?;
        let stopped = round.stopped.map(|last| Ok(self.copy(&any_times)?.into_iter().chain(last).collect()));
        through.extend(any_times);
        Ok(Ways { through: Some(through), stopped: stopped.transpose()? })
    }

    fn copy(&mut self, parts: &[Part]) -> Result<Vec<Part>, Diagnostic> {
        visit(parts, &mut |_| self.copies += 1);
        if self.copies > MOST_COPIES {
            let message = format!("in UML its loops and stops need more than the limit of {MOST_COPIES} added steps");
            return Err(Diagnostic::new(message).at(self.span, "").help("`--to auml` needs none".to_owned()));
        }
        Ok(parts.to_vec())
    }
}
