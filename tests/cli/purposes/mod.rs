//! Environments and purposes.

mod commands;
mod language;
mod plans;
mod programs;

use crate::*;

const DOG: [(&str, &str); 2] =
    [("dog.mas", include_str!("../../../datasets/dog.mas")), ("dog.py", include_str!("../../../datasets/dog.py"))];

const SCHOOL: &str = include_str!("../../../datasets/school.mas");

/// Each food gets a bark or a growl.
pub const KENNEL: &str = "
    environment Kennel {
      member Dog senses Food, Bell does Bark, Growl
      behaviour { forever { alt { stimulate Dog.Food } or { stimulate Dog.Bell } } }
    }
    agent Dog { plan Loud on Food { act Bark } plan Low on Food { act Growl } }
";

/// One purpose with each way to end, in the kennel.
pub const PURPOSES: &str = "
    purpose Barks in Kennel is feasible { state Q { emit Dog.Bark -> success; other -> Q } }
    purpose Quiet in Kennel is not feasible { state Q { emit Dog.Bark -> success; other -> Q } }
    purpose Stuck in Kennel is certain { state Q { beginning Dog.Food -> R } state R }
    purpose Round in Kennel is certain { state Q { emit Dog.Bark -> success; other -> Q } }
    purpose MayNot in Kennel is not certain { state Q { emit Dog.Bark -> success; other -> Q } }
    purpose Fasting in Kennel is feasible {
      state Q { beginning Dog.Food -> skip; emit Dog.Bark -> R; other -> Q }
      state R { any -> success }
    }
";

/// The one check of a design.
#[track_caller]
fn only_check(design: &str, flags: &str) -> Value {
    check(design, &format!("--format json {flags}")).checks().remove(0)
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[track_caller]
fn has_error(check: &Value, parts: &[&str]) {
    let errors = check["errors"].to_string();
    assert!(check["verdict"] == "error" && parts.iter().all(|part| errors.contains(part)), "no {parts:?} in {check}");
}
