//! Reads a record: an instance of a relational model in JSON, in the form that reports give instances.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use ahash::AHashMap;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::decode::{self, BadBytes};
use super::errors::quote;
use super::{Input, disk};
use crate::model::Ident;
use crate::model::alloy::{Command, Model, Record};
use crate::model::problem::{Atom, Column, FieldId, Instance, Multiplicity, Parent, Problem, SignatureId, Tuples};
use crate::source::{Diagnostic, FileId, Span, did_you_mean, nearest, suggest};

/// Integers stay below this, so that sums and products can be told to be too large.
const INTEGER_BITS: u32 = 62;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `sigs` and `fields`")]
struct Written {
    #[serde(default)]
    sigs: Entries<Vec<Value>>,
    #[serde(default)]
    fields: Entries<Vec<Vec<Value>>>,
    #[serde(default, rename = "skolems")]
    _skolems: IgnoredAny,
}

/// Those of an object. A map would keep only the last of a name that is given twice.
#[derive(Default)]
struct Entries<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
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
    let mut claims = BTreeSet::new();
    commands.append(paragraphs);
    commands.retain(|it| {
        let name = are_named.then(|| &input.design.names[it.name.name]);
        (are_named || it.is_check) && claims.insert((name, it.is_check.then_some(it.goal)))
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
        // serde would take a list for an object's fields.
        let written =
            serde_json::from_str::<Entries<IgnoredAny>>(self.text).and_then(|_| serde_json::from_str(self.text));
        let (written, problem): (Written, _) = (written.map_err(|error| self.malformed(&error))?, self.problem);
        let given = self.signatures(&written)?;
        let listed = Vec::from_iter(given.iter().map(|atoms| atoms.as_deref().unwrap_or_default()));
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
                members.flat_map(|it| listed[it]).copied().collect()
            } else {
                listed[id.0].to_vec()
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
        for (name, tuples) in &written.fields.0 {
            let id = self.position("field", name, problem.fields.iter().map(|it| &it.name[..]))?;
            if !omitted.remove(&FieldId(id)) {
                return Err(self.given_twice(name));
            }
            for tuple in tuples {
                let (arity, given) = (problem.fields[id].arity, tuple.len());
                if given != arity {
                    return Err(self.at(
                        name,
                        format!("each tuple of `{name}` has {arity} atoms, its owner first, but one has {given}"),
                    ));
                }
                let atoms = tuple.iter().enumerate().map(|(column, atom)| {
                    let mut columns = problem.fields[id].products.iter().map(|product| product[column]);
                    self.atom(atom, name, columns.any(|it| has_integers(problem, it)), None)
                });
                fields[id].insert(atoms.collect::<Result<_, _>>()?);
            }
        }
        let unlisted = (0..given.len()).filter(|&id| given[id].is_none() && signatures[id].is_empty());
        let unlisted = unlisted.map(SignatureId).collect();
        let instance = Instance { signatures, fields, orderings, skolems: Vec::new() };
        Ok(Record { instance, atoms: self.names, omitted, unlisted, span: Span::new(self.file, 0..0) })
    }

    /// The atoms that are listed for each signature. A `one` signature that is not listed has an atom of its own name.
    fn signatures(&mut self, written: &Written) -> Result<Vec<Option<Vec<Atom>>>, Diagnostic> {
        let signatures = &self.problem.signatures;
        let mut listed = vec![None; signatures.len()];
        for (name, atoms) in &written.sigs.0 {
            let id = self.position("signature", name, signatures.iter().map(|it| &it.name[..]))?;
            let has_integers = has_integers(self.problem, Column::Signature(SignatureId(id)));
            let atoms = atoms.iter().map(|atom| self.atom(atom, name, has_integers, Some(SignatureId(id))));
            if listed[id].replace(atoms.collect::<Result<_, _>>()?).is_some() {
                return Err(self.given_twice(name));
            }
        }
        let extended = BTreeSet::from_iter(signatures.iter().filter_map(|it| match it.parent {
            Parent::Extends(parent) => Some(parent.0),
            _ => None,
        }));
        for (id, signature) in signatures.iter().enumerate() {
            let has_own_atom =
                signature.multiplicity == Multiplicity::One && !matches!(signature.parent, Parent::In(_));
            if has_own_atom && listed[id].is_none() && !extended.contains(&id) {
                listed[id] =
                    Some(vec![self.atom(&own_name(&signature.name).into(), "", false, Some(SignatureId(id)))?]);
            }
        }
        Ok(listed)
    }

    /// The atom that stands under `key`. A new one is made only for a signature. Where no integer can stand, digits are
    /// a name, as a log's numbered visits are.
    fn atom(
        &mut self,
        written: &Value,
        key: &str,
        has_integers: bool,
        signature: Option<SignatureId>,
    ) -> Result<Atom, Diagnostic> {
        let digits = written.as_i64().map(|number| number.to_string());
        let name = written.as_str().or(digits.as_deref());
        match (name.filter(|_| has_integers).and_then(|name| name.parse::<i64>().ok()), name, signature) {
            (Some(number), ..) if number.unsigned_abs() >> INTEGER_BITS == 0 => Ok(Atom::Integer(number)),
            (None, Some(name), _) if let Some(&known) = self.atoms.get(name) => Ok(known),
            (None, Some(name), Some(signature)) => {
                self.names.push(name.to_owned());
                Ok(*self.atoms.entry(name.to_owned()).or_insert(Atom::Object(signature, self.names.len() - 1)))
            }
            (None, Some(name), None) => {
                let near = suggest(name, self.names.iter().map(String::as_str));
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

    fn given_twice(&self, name: &str) -> Diagnostic {
        self.at(name, format!("`{name}` is given twice")).help("put all that it has into one list".to_owned())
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
        let cause = error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
        Diagnostic::new(format!("this is no record: {cause}")).at(Span::new(self.file, at..at), "")
    }
}

fn has_integers(problem: &Problem, column: Column) -> bool {
    let (mut waiting, mut seen) = (vec![column], BTreeSet::new());
    while let Some(column) = waiting.pop() {
        let Column::Signature(id) = column else { return true };
        if let (Parent::In(parents), true) = (&problem[id].parent, seen.insert(id)) {
            waiting.extend(parents);
        }
    }
    false
}

fn own_name(full: &str) -> &str {
    full.rsplit(['/', '.']).next().unwrap_or(full)
}
