//! AgentSpeak as it is written.

use crate::source::Span;

#[derive(Clone)]
pub(super) struct Term {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone)]
pub(super) enum Node {
    Literal(Literal),
    Number(f64),
    /// A string, with the event that it spells if it does.
    Text(String, Option<Box<Trigger>>),
    /// The items, and what follows a `|`.
    List(Vec<Term>, Option<Box<Term>>),
    /// An operator with its operands. A run of one operator is one node.
    Operation(&'static str, Vec<Term>),
    /// A plan, a rule or a body in braces, with the event that it begins with if it does.
    Braces(Option<Box<Trigger>>),
}

/// An atom, a structure or a variable.
#[derive(Clone)]
pub(super) struct Literal {
    pub space: Space,
    /// It begins with `~` if the literal is strongly negated.
    pub name: String,
    pub is_variable: bool,
    pub arguments: Vec<Term>,
    pub annotations: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) enum Space {
    #[default]
    Default,
    Named(String),
    Variable(String),
}

/// The kinds of event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sort {
    Goal,
    Addition,
    Test,
    Removal,
    /// `-!g` or `-?g`
    Failure,
    /// `^!g`
    GoalState,
}

impl Sort {
    pub fn is_of_belief(self) -> bool {
        matches!(self, Self::Addition | Self::Removal)
    }
}

/// A functor and an arity.
pub(super) type Key = (String, usize);

#[derive(Clone)]
pub(super) struct Trigger {
    pub sort: Sort,
    pub literal: Literal,
}

pub(super) struct Plan {
    pub trigger: Trigger,
    pub context: Option<Term>,
    /// What follows `<:`.
    pub goal_condition: Option<Term>,
    pub body: Body,
    pub is_atomic: bool,
    pub sub_plans: Vec<Plan>,
    /// The trigger and the context.
    pub head: Span,
    pub span: Span,
}

pub(super) type Body = Vec<(Deed, Span)>;

pub(super) enum Deed {
    /// `!g`, or `!!g`, which does not wait.
    Achieve {
        goal: Literal,
        waits: bool,
    },
    Test(Term),
    /// It waits for the plan on its event, unless it is `++b` or `--b`.
    Change {
        edit: Edit,
        belief: Literal,
        waits: bool,
    },
    /// An action, an internal action or a comparison.
    Do(Term),
    /// `+{...}` or `-{...}`
    EditPlans(Term),
    If(Term, Body, Body),
    For(Term, Body),
    While(Term, Body),
    /// `|&|` waits for all its branches, and `|||` for the first.
    Fork {
        waits_for_all: bool,
        branches: Vec<Body>,
    },
}

/// `+b`, `-b` or `-+b`
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Add,
    Remove,
    Replace,
}

/// What a file consists of.
pub(super) enum Item {
    /// A belief, or with a body a rule.
    Belief(Literal, Option<Term>),
    Goal(Literal),
    Plan(Box<Plan>),
    /// `{ d }`, or `{ begin d }` with the items up to `{ end }`.
    Directive(Literal, Vec<Item>),
}

impl Term {
    pub fn literal(&self) -> Option<&Literal> {
        if let Node::Literal(literal) = &self.node { Some(literal) } else { None }
    }

    /// The letters of an atom or a string.
    pub fn word(&self) -> Option<&str> {
        match &self.node {
            Node::Text(text, _) => Some(text),
            Node::Literal(it) if !it.is_variable && it.arguments.is_empty() => Some(&it.name),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&str> {
        self.literal().filter(|it| it.is_variable).map(|it| it.name.as_str())
    }

    /// The event that it stands for, as in `.wait({+b})`.
    pub fn event(&self) -> Option<&Trigger> {
        if let Node::Text(_, trigger) | Node::Braces(trigger) = &self.node { trigger.as_deref() } else { None }
    }

    /// The terms directly inside.
    pub fn parts(&self) -> Vec<&Term> {
        match &self.node {
            Node::Literal(it) => it.arguments.iter().chain(&it.annotations).collect(),
            Node::List(items, tail) => items.iter().chain(tail.as_deref()).collect(),
            Node::Operation(_, operands) => operands.iter().collect(),
            Node::Number(_) | Node::Text(..) | Node::Braces(_) => Vec::new(),
        }
    }

    /// Each occurrence of a variable, but for `_`.
    pub fn variables(&self) -> Vec<&str> {
        let own = self.variable().filter(|&name| name != "_");
        own.into_iter().chain(self.parts().into_iter().flat_map(Term::variables)).collect()
    }

    /// Its variables, with those of namespaces and of events in braces.
    fn names(&self) -> Vec<&str> {
        match self.literal().or(self.event().map(|it| &it.literal)) {
            Some(literal) => literal.names(),
            None => self.parts().into_iter().flat_map(Term::names).collect(),
        }
    }
}

impl Deed {
    fn bodies(&self) -> Vec<&Body> {
        match self {
            Deed::If(_, then, otherwise) => vec![then, otherwise],
            Deed::For(_, body) | Deed::While(_, body) => vec![body],
            Deed::Fork { branches, .. } => branches.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that it may read or bind, at any depth.
    pub fn names(&self) -> Vec<&str> {
        let mut names = match self {
            Deed::Achieve { goal: literal, .. } | Deed::Change { belief: literal, .. } => literal.names(),
            Deed::Test(term) | Deed::Do(term) | Deed::EditPlans(term) => term.names(),
            Deed::If(term, ..) | Deed::For(term, _) | Deed::While(term, _) => term.names(),
            Deed::Fork { .. } => Vec::new(),
        };
        names.extend(self.bodies().into_iter().flatten().flat_map(|(deed, _)| deed.names()));
        names
    }
}

impl From<Literal> for Term {
    fn from(literal: Literal) -> Self {
        Self { span: literal.span, node: Node::Literal(literal) }
    }
}

impl Literal {
    pub fn key(&self) -> Key {
        (self.name.clone(), self.arguments.len())
    }

    fn names(&self) -> Vec<&str> {
        let space = if let Space::Variable(name) = &self.space { Some(name) } else { None };
        let own = self.is_variable.then_some(&self.name).into_iter().chain(space).map(String::as_str);
        own.chain(self.arguments.iter().chain(&self.annotations).flat_map(Term::names)).collect()
    }

    pub fn is_internal_action(&self) -> bool {
        !self.is_variable && self.name.contains('.')
    }

    /// The `X` of `[source(X)]`.
    pub fn source(&self) -> Option<&Term> {
        let mut annotations = self.annotations.iter().filter_map(Term::literal);
        annotations.find(|it| it.name == "source").and_then(|it| it.arguments.first())
    }

    /// The annotations other than the source.
    pub fn remarks(&self) -> impl Iterator<Item = &Term> {
        self.annotations.iter().filter(|it| it.literal().is_none_or(|it| it.name != "source"))
    }

    /// Whether its annotations say that it comes from the environment or from an organisation.
    pub fn is_from_outside(&self) -> bool {
        const MARKS: [&str; 5] = ["artifact_name", "artifact_id", "percept_type", "workspace", "scheme"];
        self.source().and_then(Term::word) == Some("percept")
            || self.remarks().filter_map(Term::literal).any(|it| MARKS.contains(&it.name.as_str()))
    }
}

/// Every deed of `body`, at any depth.
pub(super) fn deeds(body: &Body) -> Vec<&Deed> {
    body.iter().flat_map(|(deed, _)| [deed].into_iter().chain(deed.bodies().into_iter().flat_map(deeds))).collect()
}

/// The actions and internal actions of `body`, at any depth.
pub(super) fn calls(body: &Body) -> impl Iterator<Item = &Literal> {
    deeds(body).into_iter().filter_map(|deed| if let Deed::Do(term) = deed { term.literal() } else { None })
}
