//! The fields of the JSON report that are `null` but for a `run` or a `check` of a relational model.

use serde::{Serialize, Serializer};

use crate::outcome::{self, Analysis, Relation};

#[derive(Serialize)]
pub(super) struct AnalysisFields<'a> {
    satisfiable: Option<bool>,
    scope: Option<Object<'a, usize>>,
    instances: Option<Vec<Instance<'a>>>,
}

impl<'a> AnalysisFields<'a> {
    pub fn new(analysis: Option<&'a Analysis>) -> Self {
        let scope = |analysis: &'a Analysis| {
            let signatures = analysis.scope.iter().map(|it| (&it.name[..], it.atoms));
            Object(signatures.chain([("Int", analysis.bit_width as usize)]).collect())
        };
        Self {
            satisfiable: analysis.and_then(|it| it.satisfiable),
            scope: analysis.map(scope),
            instances: analysis.map(|it| it.instances.iter().map(Instance::new).collect()),
        }
    }
}

#[derive(Serialize)]
struct Instance<'a> {
    sigs: Object<'a, &'a [String]>,
    fields: Object<'a, &'a [Vec<String>]>,
    skolems: Object<'a, &'a [Vec<String>]>,
}

impl<'a> Instance<'a> {
    fn new(instance: &'a outcome::Instance) -> Self {
        let relations = |all: &'a [Relation]| Object(all.iter().map(|it| (&it.name[..], &it.tuples[..])).collect());
        let sigs = Object(instance.signatures.iter().map(|it| (&it.name[..], &it.atoms[..])).collect());
        Self { sigs, fields: relations(&instance.fields), skolems: relations(&instance.skolems) }
    }
}

/// Its members stay in the order of the model.
struct Object<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
