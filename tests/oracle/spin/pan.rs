//! Builds and runs SPIN's verifier for a model.

use std::process::Command;

use tempfile::TempDir;

/// In seconds. SPIN can take hours to translate a formula of a few operators.
const PATIENCE: &str = "10";

/// The error for a model that SPIN did not get through in that time.
pub const TOO_SLOW: &str = "SPIN takes too long";

pub struct Pan {
    folder: TempDir,
}

impl Pan {
    /// `flags` go to `spin`. The variable `SPIN_CC` names another compiler: `tcc` takes a tenth of the time.
    pub fn new(model: &str, flags: &[&str]) -> Result<Self, String> {
        let pan = Self::translate(model, flags)?;
        let compiler = std::env::var("SPIN_CC").unwrap_or_else(|_| "cc".to_owned());
        pan.call(&compiler, &["-O0", "-w", "-DVECTORSZ=4096", "-o", "pan", "pan.c"])?;
        Ok(pan)
    }

    /// Only writes the verifier's source.
    pub fn translate(model: &str, flags: &[&str]) -> Result<Self, String> {
        let pan = Self { folder: TempDir::new().unwrap() };
        std::fs::write(pan.folder.path().join("model.pml"), model).unwrap();
        let said = pan.call("timeout", &[&[PATIENCE, "spin"], flags, &["-a", "model.pml"]].concat())?;
        if said.contains("rror") {
            return Err(format!("spin says: {said}"));
        }
        Ok(pan)
    }

    /// The errors that a search with these flags reports, each as its line.
    pub fn errors(&self, flags: &[&str]) -> Result<Vec<String>, String> {
        let said = self.call("./pan", &[flags, &["-n", "-w16", "-m200000"]].concat())?;
        let errors = Vec::from_iter(said.lines().filter(|line| line.starts_with("pan:") && line.contains("(at depth")));
        let verdicts = ["invalid end state", "assertion violated", "acceptance cycle", "end state in claim"];
        let is_verdict = |line: &&str| verdicts.iter().any(|it| line.contains(it)) && !line.contains("array index");
        let is_complete = said.contains("errors: 0") && !said.contains("too small") && !said.contains("not completed");
        if errors.iter().all(is_verdict) && (is_complete || !errors.is_empty()) {
            return Ok(errors.into_iter().map(str::to_owned).collect());
        }
        Err(format!("pan {flags:?} gives no verdict: {said}"))
    }

    pub fn fails(&self, flags: &[&str]) -> Result<bool, String> {
        self.errors(flags).map(|errors| !errors.is_empty())
    }

    fn call(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new(program).args(arguments).current_dir(&self.folder).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run `{program}`: {error}"));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.code() {
            Some(0) => Ok(said),
            Some(124) => Err(TOO_SLOW.to_owned()),
            _ => Err(format!("`{program}` failed: {said}")),
        }
    }
}
