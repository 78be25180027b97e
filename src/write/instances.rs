//! An instance as tables, and what is said of a command, in every report that has prose.

use ahash::{AHashMap, AHashSet};

use super::phrases::{capitalised, subject};
use super::words::number_of;
use crate::outcome::{Analysis, CheckKind, Instance, Outcome};

/// A signature's atoms, with their fields.
pub(super) struct Table<'i> {
    /// The signature, and then its fields.
    pub heads: Vec<&'i str>,
    /// For each atom and each head, the tuples.
    pub rows: Vec<Vec<Vec<String>>>,
}

/// One for each signature that has atoms and fields.
pub(super) fn tables(instance: &Instance) -> Vec<Table<'_>> {
    let mut owned = AHashMap::<_, Vec<_>>::new();
    instance.fields.iter().for_each(|field| owned.entry(field.owner_and_name().0).or_default().push(field));
    let tables = instance.signatures.iter().map(|signature| {
        let fields = owned.get(&signature.name[..]).map_or(&[][..], Vec::as_slice);
        let mut cells = AHashMap::<_, Vec<_>>::new();
        for (column, field) in fields.iter().enumerate() {
            field.tuples.iter().for_each(|it| cells.entry((&it[0], column)).or_default().push(it[1..].join(" -> ")));
        }
        let rows = signature.atoms.iter().map(|atom| {
            let values = (0..fields.len()).map(|column| cells.remove(&(atom, column)).unwrap_or_default());
            [vec![atom.clone()]].into_iter().chain(values).collect()
        });
        let heads = [&signature.name[..]].into_iter().chain(fields.iter().map(|it| it.owner_and_name().1));
        Table { heads: heads.collect(), rows: rows.collect() }
    });
    tables.filter(|table| table.heads.len() > 1 && !table.rows.is_empty()).collect()
}

/// What the tables do not show, each as `name = a, b`: the variables, and then the other signatures that have atoms.
pub(super) fn equations(instance: &Instance) -> Vec<String> {
    let tabled = AHashSet::from_iter(instance.fields.iter().map(|it| it.owner_and_name().0));
    let variables = instance.skolems.iter().map(|it| (&it.name, it.tuples.iter().map(|it| it.join(" -> ")).collect()));
    // An atom that is alone in a signature says so by its name, if a parent shows it.
    let mut shown = AHashSet::new();
    let others = instance.signatures.iter().filter(|it| {
        let is_told = matches!(&it.atoms[..], [only] if *only == format!("{}$0", it.name) && shown.contains(only));
        shown.extend(&it.atoms);
        !is_told && !it.atoms.is_empty() && !tabled.contains(&it.name[..])
    });
    let equation = |(name, tuples): (&String, Vec<String>)| match tuples.is_empty() {
        true => format!("{name} = none"),
        false => format!("{name} = {}", tuples.join(", ")),
    };
    variables.chain(others.map(|it| (&it.name, it.atoms.clone()))).map(equation).collect()
}

/// What an instance of a command of this kind is called.
fn instance_noun(kind: CheckKind) -> &'static str {
    if kind == CheckKind::Check { "counterexample" } else { "instance" }
}

/// The noun, with the instance's number if there are several.
pub(super) fn instance_title(kind: CheckKind, position: usize, instances: usize) -> String {
    if instances > 1 { format!("{} {}", instance_noun(kind), position + 1) } else { instance_noun(kind).to_owned() }
}

pub(crate) fn instance_picture_title(kind: CheckKind, name: &str, position: usize, instances: usize) -> String {
    format!("{} of {}", capitalised(&instance_title(kind, position, instances)), subject(kind, name, &[]))
}

/// How a command stands once it has a verdict, or a record with a claim.
pub(super) fn standing(outcome: &Outcome) -> String {
    let is_faultless = outcome.faults.is_empty() && outcome.allowed.is_empty();
    let Some(analysis) = &outcome.analysis else {
        return if is_faultless { "it holds in the record" } else { "it does not hold in the record" }.to_owned();
    };
    let noun = instance_noun(outcome.kind);
    let found = match analysis.instances.len() {
        0 => format!("no {noun} within the scope"),
        count => format!("{} found", number_of(count, noun)),
    };
    let is_turned_round = analysis.instances.is_empty() == (outcome.kind == CheckKind::Run);
    if is_faultless && is_turned_round { format!("{found}, as expected") } else { found }
}

/// As a command would write it.
pub(super) fn scope(analysis: &Analysis) -> String {
    let signatures = analysis.scope.iter().filter(|it| !it.is_implied);
    let signatures =
        signatures.map(|it| format!("{}{} {}", if it.is_exact { "exactly " } else { "" }, it.atoms, it.name));
    let all = Vec::from_iter(signatures.chain([format!("{} Int", analysis.bit_width)]));
    format!("scope: {}", all.join(", "))
}
