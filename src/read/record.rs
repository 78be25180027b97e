//! Reads a record: an instance of a relational model in JSON, in the form that reports give instances.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ahash::AHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::decode::{self, BadBytes};
use super::errors::{did_you_mean, quote};
use super::{Input, disk};
use crate::model::Ident;
use crate::model::alloy::{Command, Model, Record};
use crate::model::problem::{Atom, FieldId, Instance, Multiplicity, Parent, Problem, SignatureId, Tuples};
use crate::source::{Diagnostic, FileId, Span, nearest};

/// Integers stay below this, so that sums and products can be told to be too large.
const INTEGER_BITS: u32 = 62;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `sigs` and `fields`")]
struct Written {
    #[serde(default)]
    sigs: BTreeMap<String, Vec<Value>>,
    #[serde(default)]
    fields: BTreeMap<String, Vec<Vec<Value>>>,
    #[serde(default, rename = "skolems")]
    _skolems: IgnoredAny,
}

/// Gives the record at `path` to the design's model, whose checks are then claims about it: the facts, and the
/// assertions. If some are `named`, predicates and `run` commands can be chosen too.
pub(crate) fn record(input: &mut Input, path: &Path, are_named: bool) -> Result<(), Diagnostic> {
    let [model] = &mut input.design.models[..] else {
        return Err(
            Diagnostic::new("`--recorded` needs exactly one relational model").help("name one .als file".to_owned())
        );
    };
    let (file, _) = decode::add(&mut input.sources, &path.to_string_lossy(), &disk::read(path)?, BadBytes::Refuse)?;
    let record = Reader {
        problem: &model.problem,
        file,
        text: input.sources.text(file),
        atoms: AHashMap::new(),
        names: Vec::new(),
    }
    .read()?;
    let name = Ident { name: input.design.names.intern_exactly("all facts"), span: record.span };
    let facts =
        Command { name, is_check: false, expects_instance: true, goal: model.facts_alone, ..model.commands[0].clone() };
    let Model { commands, paragraphs, .. } = model;
    // The same assertion at another scope is the same claim.
    let (mut names, mut goals) = (BTreeSet::new(), BTreeSet::new());
    commands.append(paragraphs);
    commands.retain(|it| {
        names.insert(&input.design.names[it.name.name]) && (are_named || it.is_check && goals.insert(it.goal))
    });
    commands.insert(0, facts);
    model.record = Some(record);
    Ok(())
}

struct Reader<'a> {
    problem: &'a Problem,
    file: FileId,
    text: &'a str,
    atoms: AHashMap<String, Atom>,
    names: Vec<String>,
}

impl Reader<'_> {
    fn read(mut self) -> Result<Record, Diagnostic> {
        let written: Written = serde_json::from_str(self.text).map_err(|error| self.malformed(&error))?;
        let problem = self.problem;
        let listed = self.signatures(&written)?;
        let mut signatures = Vec::from_iter(listed.iter().map(|atoms| BTreeSet::from_iter(atoms.iter().copied())));
        for (id, signature) in problem.signatures.iter().enumerate().rev() {
            if let Parent::Extends(parent) = signature.parent {
                let own = signatures[id].clone();
                signatures[parent.0].extend(own);
            }
        }
        let mut orderings = Vec::new();
        for ordering in &problem.orderings {
            let id = ordering.signature;
            let members = (0..listed.len()).filter(|&it| problem.signatures[it].parent == Parent::Extends(id));
            orderings.push(if ordering.is_as_declared {
                members.flat_map(|it| listed[it].clone()).collect()
            } else {
                listed[id.0].clone()
            });
            if orderings.last().map(Vec::len) != Some(signatures[id.0].len()) && !ordering.is_as_declared {
                let name = &problem[id].name;
                return Err(
                    self.at(name, format!("`{name}` is ordered, so `sigs` must list each of its atoms once, in order"))
                );
            }
        }
        let (mut fields, mut omitted) =
            (vec![Tuples::new(); problem.fields.len()], BTreeSet::from_iter((0..problem.fields.len()).map(FieldId)));
        for (name, tuples) in &written.fields {
            let id = self.position("field", name, problem.fields.iter().map(|it| &it.name[..]))?;
            omitted.remove(&FieldId(id));
            for tuple in tuples {
                let (arity, given) = (problem.fields[id].arity, tuple.len());
                if given != arity {
                    return Err(self.at(
                        name,
                        format!("each tuple of `{name}` has {arity} atoms, its owner first, but one has {given}"),
                    ));
                }
                fields[id].insert(tuple.iter().map(|atom| self.atom(atom, name, None)).collect::<Result<_, _>>()?);
            }
        }
        let instance = Instance { signatures, fields, orderings, skolems: Vec::new() };
        Ok(Record { instance, atoms: self.names, omitted, span: Span::new(self.file, 0..0) })
    }

    /// The atoms that are listed for each signature. A `one` signature that is not listed has an atom of its own name.
    fn signatures(&mut self, written: &Written) -> Result<Vec<Vec<Atom>>, Diagnostic> {
        let signatures = &self.problem.signatures;
        let mut listed = vec![None; signatures.len()];
        for (name, atoms) in &written.sigs {
            let id = self.position("signature", name, signatures.iter().map(|it| &it.name[..]))?;
            listed[id] =
                Some(atoms.iter().map(|atom| self.atom(atom, name, Some(SignatureId(id)))).collect::<Result<_, _>>()?);
        }
        let extended = BTreeSet::from_iter(signatures.iter().filter_map(|it| match it.parent {
            Parent::Extends(parent) => Some(parent.0),
            _ => None,
        }));
        for (id, signature) in signatures.iter().enumerate() {
            let has_own_atom =
                signature.multiplicity == Multiplicity::One && !matches!(signature.parent, Parent::In(_));
            if has_own_atom && listed[id].is_none() && !extended.contains(&id) {
                listed[id] = Some(vec![self.atom(&own_name(&signature.name).into(), "", Some(SignatureId(id)))?]);
            }
        }
        Ok(listed.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The atom that stands under `key`. A new one is made only for a signature.
    fn atom(&mut self, written: &Value, key: &str, signature: Option<SignatureId>) -> Result<Atom, Diagnostic> {
        let name = written.as_str();
        match (written.as_i64().or_else(|| name?.parse().ok()), name, signature) {
            (Some(number), ..) if number.unsigned_abs() >> INTEGER_BITS == 0 => Ok(Atom::Integer(number)),
            (None, Some(name), _) if let Some(&known) = self.atoms.get(name) => Ok(known),
            (None, Some(name), Some(signature)) => {
                self.names.push(name.to_owned());
                Ok(*self.atoms.entry(name.to_owned()).or_insert(Atom::Object(signature, self.names.len() - 1)))
            }
            (None, Some(name), None) => {
                let near = nearest(name, self.names.iter().map(|it| (it, &it[..]))).map(|it| did_you_mean(it));
                Err(self.at(name, format!("no signature has the atom {}", quote(name))).help(near))
            }
            _ => Err(self.at(
                key,
                format!("{} is neither a name nor an integer of {INTEGER_BITS} bits", quote(&written.to_string())),
            )),
        }
    }

    /// Of the one among `known` that is called `name`, in full or without its signature and module.
    fn position<'k>(
        &self,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Result<usize, Diagnostic> {
        let alike = Vec::from_iter(known.clone().enumerate().filter(|(_, it)| own_name(it) == name));
        match (known.clone().position(|it| it == name), &alike[..]) {
            (Some(position), _) | (None, &[(position, _)]) => Ok(position),
            (None, []) => {
                let near = nearest(own_name(name), known.map(|it| (it, own_name(it)))).map(did_you_mean);
                Err(self.at(name, format!("the model has no {what} called {}", quote(name))).help(near))
            }
            (None, [(_, first), ..]) => Err(self
                .at(name, format!("several {what}s are called `{name}`"))
                .help(format!("write it in full, as in `{first}`"))),
        }
    }

    /// The parser keeps no places, so this is where the string first stands.
    fn at(&self, string: &str, message: String) -> Diagnostic {
        let quoted = Value::from(string).to_string();
        let range = self.text.find(&quoted).map_or(0..0, |start| start..start + quoted.len());
        Diagnostic::new(message).at(Span::new(self.file, range), "")
    }

    fn malformed(&self, error: &serde_json::Error) -> Diagnostic {
        let line: usize = self.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = self.text.floor_char_boundary(line + error.column().saturating_sub(1));
        Diagnostic::new(format!("this is no record: {error}")).at(Span::new(self.file, at..at), "")
    }
}

fn own_name(full: &str) -> &str {
    full.rsplit(['/', '.']).next().unwrap_or(full)
}
