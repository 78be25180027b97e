//! Designs and diagnostics as short text, for tests to compare.

use plancheck::model::{Design, Entry, Ident, Shape, Statement, Step};
use plancheck::read::{self, Input};
use plancheck::source::{Diagnostic, Sources, Span};

pub fn input(path: &str, text: &str) -> Input {
    read::text(path, text).unwrap_or_else(|bad| panic!("{bad}\nin\n{text}"))
}

/// The errors that make the whole text bad.
pub fn errors(path: &str, text: &str) -> Vec<String> {
    let bad = read::text(path, text).expect_err(text);
    diagnostics(&bad.errors, &bad.sources)
}

/// The errors of single references.
pub fn reference_errors(input: &Input) -> Vec<String> {
    input.design.references.iter().flat_map(|reference| diagnostics(&reference.errors, &input.sources)).collect()
}

pub fn notes(input: &Input) -> Vec<&str> {
    input.notes.iter().map(|note| note.message.as_str()).collect()
}

/// Each as `line:column message [help]`.
pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<String> {
    let show = |diagnostic: &Diagnostic| {
        let at = diagnostic.span().map(|span| sources.locate(span)).map(|at| format!("{}:{} ", at.line, at.column));
        let help = diagnostic.help.as_ref().map(|help| format!(" [{help}]"));
        format!("{}{}{}", at.unwrap_or_default(), diagnostic.message, help.unwrap_or_default())
    };
    diagnostics.iter().map(show).collect()
}

pub fn underlined(input: &Input, span: Span) -> &str {
    &input.sources.text(span.file)[span.range()]
}

/// One line for each declaration, and for each member of an agent.
pub fn design(design: &Design) -> Vec<String> {
    let name = |ident: &Ident| &design.names[ident.name];
    let list = |keyword: &str, idents: &[Ident]| match idents {
        [] => String::new(),
        _ => format!("{keyword} {}", idents.iter().map(name).collect::<Vec<_>>().join(", ")),
    };
    let body = |steps| block(steps, &|leaf| statement(leaf, design));
    let mut lines = vec![list("actor", &design.actors), list("percept", &design.percepts)];
    for goal in &design.goals {
        lines.push(list(&format!("goal {} = {:?}", name(&goal.name), goal.refinement), &goal.children));
    }
    for reference in &design.references {
        let repetition = reference.repetition.map(|it| format!(" {it:?}")).unwrap_or_default();
        let steps = block(&reference.body, &|leaf| entry(leaf, design));
        lines.push(format!("{:?} {}{repetition} {steps}", reference.kind, name(&reference.name)));
    }
    for agent in &design.agents {
        lines.push(format!(
            "agent {}{}{}",
            name(&agent.name),
            list(" plays", &agent.roles),
            list(" owns", &agent.owns)
        ));
        lines.extend(agent.beliefs.iter().map(|it| format!("belief {}{}", name(&it.name), list(" posts", &it.posts))));
        lines.extend(agent.starts.iter().map(|start| format!("start {}", body(&start.body))));
        for plan in &agent.plans {
            let head = list(" on", &plan.triggers) + &list(" realises", &plan.realises);
            lines.push(format!("plan {}{head} {}", name(&plan.name), body(&plan.body)));
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

pub fn block<L>(steps: &[Step<L>], leaf: &dyn Fn(&L) -> String) -> String {
    let step = |step: &Step<L>| {
        let keyword = match &step.shape {
            Shape::Leaf(it) => return leaf(it),
            Shape::Par(_) => "par",
            Shape::Alt(_) => "alt",
            Shape::Opt(_) => "opt",
            Shape::Loop(_) => "loop",
            Shape::Forever(_) => "forever",
            Shape::Derived(construct, _) => construct.keyword(),
            other => unreachable!("a block of {} regions has no keyword", other.regions().len()),
        };
        step.shape.regions().iter().fold(keyword.to_owned(), |text, region| text + &block(region, leaf))
    };
    format!("{{{}}}", steps.iter().map(step).collect::<Vec<_>>().join("; "))
}

fn statement(statement: &Statement, design: &Design) -> String {
    let names = &design.names;
    match *statement {
        Statement::Send { message, to: Some(to) } => format!("send {} to {}", &names[message], &names[to.name]),
        Statement::Send { message, to: None } => format!("send {}", &names[message]),
        Statement::Post(event) => format!("post {}", &names[event]),
        Statement::Act(action) => format!("act {}", &names[action]),
        Statement::Achieve(goal) => format!("achieve {}", &names[goal]),
        Statement::Wait(event) => format!("wait {}", &names[event]),
        Statement::Write(belief) => format!("write {}", &names[belief]),
        ref other => format!("{other:?}"),
    }
}

fn entry(entry: &Entry, design: &Design) -> String {
    let names = &design.names;
    match *entry {
        Entry::Arrow { from, to, name } => format!("{} -> {}: {}", &names[from.name], &names[to.name], &names[name]),
        Entry::Occurs { kind, name, by: Some(by) } => format!("{kind:?} {} by {}", &names[name], &names[by.name]),
        Entry::Occurs { kind, name, by: None } => format!("{kind:?} {}", &names[name]),
        Entry::Ref(other) => format!("ref {}", &names[other.name]),
        Entry::Stop => "stop".to_owned(),
    }
}
