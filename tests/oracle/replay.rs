//! `replay` against the interpreter's reading of a protocol, on random protocols and logs.
//!
//! The interpreter always has agents. Where `replay` has none, a conversation is held against as many instances as have
//! taken part in it so far. `REPLAY_SEEDS` gives other seeds.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use plancheck::job::LogSettings;
use plancheck::source::Name;
use plancheck::{Job, Loops};

use crate::interpreter::{Cast, Language, Script, bindings};

const INSTANCES: usize = 3;
const PATIENCE: usize = 4_000;

/// A sender, a receiver and a message, with instances as in `B[2]`.
type Word = [String; 3];

/// For each state, whether it accepts and what can follow.
struct Table(Vec<(bool, BTreeMap<Word, usize>)>);

fn agents(instances: usize) -> String {
    format!("agent M {{}} agent X {{}} agent B[{instances}] {{}}")
}

fn block(rng: &mut Rng, depth: usize, bound: usize) -> String {
    let step = |rng: &mut Rng| {
        let party = |at: usize| if at < 2 { ["M", "X"][at].to_owned() } else { format!("b{}", at - 2) };
        let inner = |rng: &mut Rng, bound| block(rng, depth - 1, bound);
        let except = if bound == 1 && rng.bool() { "except b0" } else { "" };
        match if depth == 0 { 20 } else { rng.usize(..20) } {
            0 | 1 => format!("alt {{ {} }} or {{ {} }}", inner(rng, bound), inner(rng, bound)),
            2 => format!("par {{ {} }} and {{ {} }}", inner(rng, bound), inner(rng, bound)),
            3 => format!("opt {{ {} }}", inner(rng, bound)),
            4 => format!("loop {} {{ {} }}", ["", "0..2"][rng.usize(..2)], inner(rng, bound)),
            5 => format!("opt {{ {} stop }}", inner(rng, bound)),
            6..=9 if bound < 2 => format!("each b{bound}: B {except} {{ {} }}", inner(rng, bound + 1)),
            10 | 11 if bound < 2 => format!("some b{bound}: B {{ {} }}", inner(rng, bound + 1)),
            _ => {
                let mut ends = [bound + 1, rng.usize(..=bound)];
                rng.shuffle(&mut ends);
                format!("{} -> {}: {}", party(ends[0]), party(ends[1]), ["ask", "tell", "bid"][rng.usize(..3)])
            }
        }
    };
    Vec::from_iter((0..rng.usize(1..=2)).map(|_| step(rng))).join("; ")
}

/// The protocol, held again and again, with so many instances. There is none if it is too large.
fn table(protocol: &str, instances: usize) -> Option<Table> {
    let design = crate::read(&format!("{protocol} {}", agents(instances)));
    let (cast, reference) = (Cast::new(&design), &design.references[0]);
    let script = Script::new(&cast, reference, bindings(&cast, reference).ok()?.remove(0), Loops::Exact).ok()?;
    let language = Language::repeating(&script.term, PATIENCE).ok()?;
    let spell = |name: Option<Name>| cast.names[name.unwrap()].to_owned();
    let (mut states, mut last) = (Vec::new(), Language::START);
    while states.len() <= last {
        let next = language.next(states.len());
        last = next.values().copied().fold(last, usize::max);
        let words = next.iter().map(|(token, &to)| ([token.from, token.to, Some(token.name)].map(spell), to));
        states.push((language.accepts(states.len()), words.collect()));
    }
    Some(Table(states))
}

impl Table {
    fn after(&self, words: &[Word]) -> Option<usize> {
        words.iter().try_fold(Language::START, |state, word| self.0[state].1.get(word).copied())
    }

    /// A run that may be cut short, or have a slip. Only its first word is `open`.
    fn conversation(&self, rng: &mut Rng) -> Vec<Word> {
        let (mut words, mut state) = (Vec::new(), Language::START);
        let is_next = |word: &Word, at: usize| at == 0 || word[2] != "open";
        while words.len() < 25 && (words.is_empty() || !self.0[state].0 || rng.usize(..4) > 0) {
            let next = Vec::from_iter(self.0[state].1.iter().filter(|it| is_next(it.0, words.len())));
            let Some((word, &to)) = rng.choice(next) else { break };
            (state, _) = (to, words.push(word.clone()));
        }
        let all = Vec::from_iter(self.0.iter().flat_map(|it| it.1.keys()).filter(|it| is_next(it, 1)));
        let (at, other) = (rng.usize(..=words.len()), rng.choice(all));
        match (rng.usize(..8), other) {
            (0, Some(other)) => words.insert(at, other.clone()),
            (1, _) if at < words.len() => drop(words.remove(at)),
            (2, _) if at + 1 < words.len() => words.swap(at, at + 1),
            _ => {}
        }
        words
    }
}

/// The words with their instances numbered in order of arrival, and how many there are.
fn renumbered(words: &[Word]) -> (Vec<Word>, usize) {
    let mut seen = Vec::new();
    let mut number = |name: String| {
        if !name.starts_with("B[") {
            return name;
        }
        seen.extend((!seen.contains(&name)).then(|| name.clone()));
        format!("B[{}]", 1 + seen.iter().position(|it| *it == name).unwrap())
    };
    (words.iter().map(|word| word.clone().map(&mut number)).collect(), seen.len())
}

/// The position of the first word that deviates, or else whether the conversation is complete.
fn judge(tables: &[Table], words: &[Word], has_agents: bool) -> Result<bool, usize> {
    let mut is_complete = true;
    for at in 0..words.len() {
        let (prefix, instances) = renumbered(&words[..=at]);
        let table = &tables[if has_agents { INSTANCES } else { instances.max(1) } - 1];
        is_complete = table.0[table.after(&prefix).ok_or(at)?].0;
    }
    Ok(is_complete)
}

fn line(rng: &mut Rng, is_csv: bool, id: usize, [from, to, message]: &Word) -> String {
    let [from, to] =
        [from, to].map(|it| if rng.bool() { it.to_lowercase().replace(['[', ']'], "") } else { it.clone() });
    match is_csv {
        true => format!("{from},{to},\"{message}({id},2)\",c{id}\n"),
        false => format!("{{\"conversation\":{id},\"to\":\"{to}\",\"from\":\"{from}\",\"message\":\"{message}\"}}\n"),
    }
}

/// Gives the numbers of deviating, unfinished and other conversations.
fn compare(seed: u64) -> Option<[usize; 3]> {
    let rng = &mut Rng::with_seed(seed);
    // Without agents, a second conversation under one id would have other instances, so none can begin.
    let (has_agents, is_csv) = (rng.bool(), rng.bool());
    let opening = if has_agents && rng.bool() { "" } else { "M -> X: open;" };
    let protocol = format!("protocol P {{ {opening} {} }}", block(rng, 3, 0));
    let tables = (1..=INSTANCES).map(|instances| table(&protocol, instances)).collect::<Option<Vec<_>>>()?;
    let mut conversation = || tables[if has_agents { INSTANCES - 1 } else { rng.usize(..INSTANCES) }].conversation(rng);
    let conversations = Vec::from_iter((0..30).map(|_| conversation()));

    let mut order = Vec::from_iter(conversations.iter().enumerate().flat_map(|(id, words)| vec![id; words.len()]));
    rng.shuffle(&mut order);
    let mut log = Vec::from_iter(is_csv.then(|| "sender,receiver,message,conversation\n".to_owned()));
    let mut lines = vec![Vec::new(); conversations.len()];
    for id in order {
        log.extend((rng.usize(..10) == 0).then(|| line(rng, is_csv, id, &["M", "X", "noise"].map(String::from))));
        log.push(line(rng, is_csv, id, &conversations[id][lines[id].len()]));
        lines[id].push(log.len() as u64);
    }
    let (mut deviations, mut unfinished) = (BTreeSet::new(), BTreeSet::new());
    for (words, lines) in conversations.iter().zip(&lines) {
        match judge(&tables, words, has_agents) {
            Ok(is_complete) => unfinished.extend(lines.last().filter(|_| !is_complete)),
            Err(at) => deviations.extend([lines[at]]),
        }
    }

    let design = format!("{protocol} {}", if has_agents { agents(INSTANCES) } else { String::new() });
    let (job, log) = (Job::text("p.mas", &design).threads(1), log.concat());
    let replay = job.replay_log("log", log.as_bytes(), &LogSettings::default()).unwrap().replay;
    let found = [&replay.deviations, &replay.unfinished].map(|it| BTreeSet::from_iter(it.iter().map(|it| it.line)));
    let counts = [deviations.len(), unfinished.len(), conversations.len() - deviations.len() - unfinished.len()];
    assert_eq!(found, [deviations, unfinished], "seed {seed}\n{design}\n{log}");
    Some(counts)
}

#[test]
fn random_logs_deviate_and_stay_unfinished_where_the_interpreter_says() {
    let counts = crate::seeds("REPLAY_SEEDS", 120).filter_map(compare);
    let totals = counts.fold([0; 3], |totals, counts| [0, 1, 2].map(|at| totals[at] + counts[at]));
    assert!(totals.iter().all(|&total| total > 50), "{totals:?}");
}
