//! Finds the rule for a label or a lifeline, and says which rules were never found.

use ahash::AHashMap;

use super::rule::{Drawn, Meaning, Rule, Spelling};
use crate::model::{Design, Entry, Reference, ReferenceKind, leaves};
use crate::read::errors::quote;
use crate::read::limits;
use crate::source::{Diagnostic, Name, Names, did_you_mean, nearest};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Label(Name),
    Lifeline(Name),
    SelfArrows,
}

pub(super) struct Book<'a> {
    rules: &'a [Rule],
    /// The names in the rules. They are apart from those of the design.
    words: Names,
    /// The positions of the rules, by their subject and their protocol.
    index: AHashMap<(Subject, Option<Name>), Vec<usize>>,
    is_used: Vec<bool>,
    /// The pairs of rules that disagree, and are equally precise.
    conflicts: Vec<[usize; 2]>,
}

impl<'a> Book<'a> {
    pub fn new(rules: &'a [Rule], names: &Names) -> Self {
        let (mut words, mut index) = (Names::default(), AHashMap::<_, Vec<_>>::new());
        for (position, rule) in rules.iter().enumerate() {
            let subject = match &rule.drawn {
                // A diagram's reader drops the arguments of a label, and its user may have copied them.
                Drawn::Label(Spelling { text, .. }, _) if names.get(text).is_none() => {
                    Subject::Label(words.intern(text.split_once('(').map_or(text, |(name, _)| name)))
                }
                Drawn::Label(label, _) => Subject::Label(words.intern(&label.text)),
                Drawn::Lifeline(lifeline) => Subject::Lifeline(words.intern(&lifeline.text)),
                Drawn::SelfArrows(_) => Subject::SelfArrows,
            };
            rule.ends().into_iter().flatten().for_each(|end| _ = words.intern(&end.text));
            index.entry((subject, rule.protocol.as_ref().map(|it| words.intern(&it.text)))).or_default().push(position);
        }
        Self { rules, words, index, is_used: vec![false; rules.len()], conflicts: Vec::new() }
    }

    /// What the rules call this, if any has it.
    pub fn word(&self, spelling: &str) -> Option<Name> {
        self.words.get(spelling)
    }

    /// `ends` has the words for the sender and for the receiver.
    pub fn label(&mut self, label: &str, ends: [&[Name]; 2], protocol: Option<Name>) -> Option<&'a Meaning> {
        self.best(&[Subject::Label(self.word(label)?)], ends, protocol)
    }

    pub fn lifeline(&mut self, words: &[Name], protocol: Option<Name>) -> Option<&'a Meaning> {
        self.best(&Vec::from_iter(words.iter().copied().map(Subject::Lifeline)), [&[]; 2], protocol)
    }

    pub fn hides_self_arrows(&mut self, protocol: Option<Name>) -> bool {
        self.best(&[Subject::SelfArrows], [&[]; 2], protocol).is_some()
    }

    fn best(&mut self, subjects: &[Subject], ends: [&[Name]; 2], protocol: Option<Name>) -> Option<&'a Meaning> {
        let rules = self.rules;
        let keys = subjects.iter().flat_map(|&it| protocol.map(Some).into_iter().chain([None]).map(move |of| (it, of)));
        let is_at = |wanted: Option<&Spelling>, end: &[Name]| {
            wanted.is_none_or(|wanted| self.word(&wanted.text).is_some_and(|word| end.contains(&word)))
        };
        let listed = keys.filter_map(|key| self.index.get(&key)).flatten().copied();
        let found = Vec::from_iter(listed.filter(|&at| (0..2).all(|end| is_at(rules[at].ends()[end], ends[end]))));
        found.iter().for_each(|&at| self.is_used[at] = true);
        let best = *found.iter().rev().max_by_key(|&&at| rules[at].precision())?;
        let is_rival =
            |it: &Rule| it.precision() == rules[best].precision() && !it.meaning.agrees_with(&rules[best].meaning);
        self.conflicts.extend(found.iter().find(|&&at| is_rival(&rules[at])).map(|&rival| [best, rival]));
        Some(&rules[best].meaning)
    }

    pub fn conflicts(&mut self) -> impl Iterator<Item = Diagnostic> {
        self.conflicts.sort_unstable();
        self.conflicts.dedup();
        self.conflicts.iter().map(|&pair| {
            let [first, second] = pair.map(|at| &self.rules[at]);
            Diagnostic::new(format!("the {} is given two meanings", second.subject()))
                .at(second.span(), "")
                .at(first.span(), "this says otherwise")
                .help("keep one, or say with `of` which protocol each is for".to_owned())
        })
    }

    /// A note on each rule that nothing has matched. `drawn` are the references before any rule was applied.
    pub fn unused(&self, drawn: &[Reference], design: &Design) -> Vec<Diagnostic> {
        let unused = self.rules.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used).map(|(rule, _)| rule);
        let mut notes =
            Vec::from_iter(unused.clone().take(limits::ERRORS).map(|it| unmatched(it, drawn, &design.names)));
        let more = unused.count() - notes.len();
        notes.extend((more > 0).then(|| Diagnostic::new(format!("{more} more of these declarations match nothing"))));
        notes
    }
}

fn unmatched(rule: &Rule, references: &[Reference], names: &Names) -> Diagnostic {
    let near = |wanted: &Spelling, known: Vec<Name>| {
        let others = known.into_iter().filter(|&it| names.get(&wanted.text) != Some(it));
        nearest(&wanted.text, others.map(|it| (&names[it], &names[it]))).map(did_you_mean)
    };
    let note = |why: String| Diagnostic::new(format!("this declaration matches nothing: {why}"));
    let mut protocols = Vec::from_iter(references.iter().filter(|it| it.kind == ReferenceKind::Protocol));
    if let Some(wanted) = &rule.protocol {
        let all = protocols.iter().map(|it| it.name.name).collect();
        protocols.retain(|it| names.get(&wanted.text) == Some(it.name.name));
        if protocols.is_empty() {
            return note(format!("no protocol is called {}", quote(&wanted.text)))
                .at(wanted.span, "")
                .help(near(wanted, all));
        }
    }
    let arrows = protocols.iter().flat_map(|it| leaves(&it.body)).filter_map(|(entry, _)| match *entry {
        Entry::Arrow { from, to, name } => Some(([from.name, to.name], name)),
        _ => None,
    });
    let help = match &rule.drawn {
        Drawn::Label(label, _) => near(label, arrows.map(|(_, name)| name).collect()),
        Drawn::Lifeline(lifeline) => near(lifeline, arrows.flat_map(|(ends, _)| ends).collect()),
        Drawn::SelfArrows(_) => None,
    };
    let why = match &rule.protocol {
        Some(protocol) => format!("{} has no {}", quote(&protocol.text), rule.subject()),
        None => format!("there is no {}", rule.subject()),
    };
    note(why).at(rule.span(), "").help(help)
}
