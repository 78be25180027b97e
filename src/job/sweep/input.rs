//! What the points of a sweep run on, and how to tell that it is still the same.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ahash::AHashSet;
use twox_hash::XxHash3_128;

use super::SweepError;
use crate::generate::{BadSize, Recipe};
use crate::job::{Job, pool};
use crate::outcome::sweep::Point;
use crate::read;

/// Where generated designs are kept, so that a row's command can be run again.
const DESIGNS_FOLDER: &str = "designs";

#[derive(Clone, Debug)]
pub(super) enum Input {
    Path(PathBuf),
    Generated(Recipe),
}

/// What stands for an input's content.
#[derive(PartialEq, Eq)]
pub(super) struct Content {
    pub digest: String,
    pub bytes: u64,
}

impl Input {
    pub fn is_net(&self) -> bool {
        matches!(self, Input::Path(path) if read::is_net(path))
    }

    pub fn within_limits(&self) -> Result<(), SweepError> {
        match self {
            // Rows name their input in text, in which two such paths could look the same.
            Input::Path(path) if path.to_str().is_none() => {
                Err(SweepError::new(format!("the path {self} is not valid Unicode")))
            }
            Input::Path(_) => Ok(()),
            Input::Generated(recipe) => recipe.within_limits().map_err(|why| self.cannot_generate(why)),
        }
    }

    pub fn point(&self, engine: &str, reduce: Option<&str>, threads: usize, flags: &[String]) -> Point {
        let recipe = if let Input::Generated(recipe) = self { Some(recipe) } else { None };
        Point {
            input: self.to_string(),
            family: recipe.map(|recipe| recipe.family.name().to_owned()),
            breadth: recipe.map(|recipe| recipe.breadth),
            depth: recipe.map(|recipe| recipe.depth),
            irrelevant: recipe.and_then(Recipe::irrelevant_in_effect),
            mutate: recipe.map(|recipe| recipe.mutations),
            seed: recipe.and_then(Recipe::seed_in_effect),
            engine: engine.to_owned(),
            reduce: reduce.map(str::to_owned),
            threads,
            flags: flags.to_vec(),
        }
    }

    /// All arguments but the path. The last is `--`, so that no path is taken for a flag.
    pub fn arguments(&self, point: &Point) -> Vec<String> {
        let command = [if self.is_net() { "explore" } else { "check" }, "--format", "json"].map(str::to_owned);
        // The search for fixes would count towards the time and the memory of a design that fails.
        let no_fixes = Some("--no-fixes".to_owned()).filter(|flag| !self.is_net() && !point.flags.contains(flag));
        [&command[..], no_fixes.as_slice(), &point.cost_flags(), &point.flags, &["--".to_owned()]].concat()
    }

    pub fn content(&self) -> Result<Content, SweepError> {
        match self {
            Input::Path(path) => Content::at(path),
            Input::Generated(recipe) => {
                let text = recipe.design().map_err(|why| self.cannot_generate(why))?;
                Ok(Content::new(XxHash3_128::oneshot(text.as_bytes()), text.len() as u64))
            }
        }
    }

    /// The path that the program reads. A generated design is first written below `folder`.
    pub fn place(&self, folder: &Path) -> Result<PathBuf, SweepError> {
        match self {
            Input::Path(path) => Ok(path.clone()),
            Input::Generated(recipe) => {
                let text = recipe.design().map_err(|why| self.cannot_generate(why))?;
                let designs = folder.join(DESIGNS_FOLDER);
                let path = designs.join(recipe.to_string().replace(" --", "-").replace(' ', "-") + ".mas");
                fs::create_dir_all(&designs).map_err(SweepError::cannot("create", &designs))?;
                fs::write(&path, text).map_err(SweepError::cannot("write", &path))?;
                Ok(path)
            }
        }
    }

    fn cannot_generate(&self, why: BadSize) -> SweepError {
        SweepError::new(format!("cannot generate `{self}`: {why}"))
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Input::Path(path) => path.display().fmt(f),
            Input::Generated(recipe) => recipe.fmt(f),
        }
    }
}

impl Content {
    /// That of a file, or of the design files below a folder, and of the files that those include.
    pub fn at(path: &Path) -> Result<Self, SweepError> {
        path.metadata().map_err(SweepError::cannot("read", path))?;
        let (mut hasher, mut bytes) = (XxHash3_128::new(), 0);
        let files = read::files_at(path);
        for file in &files {
            // A file's name is part of a design: it picks the format, and may name a protocol.
            let below = file.strip_prefix(path).unwrap_or(file);
            for part in below {
                hasher.write(part.as_encoded_bytes());
                hasher.write(b"\0");
            }
            bytes += feed(&mut hasher, file).map_err(SweepError::cannot("read", file))?;
        }
        let mut content = Self::new(hasher.finish_128(), bytes);
        let mut seen = AHashSet::from_iter(files.iter().filter_map(|file| file.canonicalize().ok()));
        for file in Job::files([path]).included_files() {
            if file.is_file() && file.canonicalize().is_ok_and(|file| seen.insert(file)) {
                content.bytes += feed(&mut hasher, &file).map_err(SweepError::cannot("read", &file))?;
            }
        }
        content.digest.extend((content.bytes > bytes).then(|| format!("+{:032x}", hasher.finish_128())));
        Ok(content)
    }

    /// Whether a row with this digest is of this content. One with no second hash says nothing of included files.
    pub fn fits(&self, digest: &str) -> bool {
        digest == self.digest || self.digest.split_once('+').is_some_and(|(own, _)| own == digest)
    }

    fn new(hash: u128, bytes: u64) -> Self {
        Self { digest: format!("xxh128:{hash:032x}"), bytes }
    }
}

fn feed(hasher: &mut XxHash3_128, path: &Path) -> io::Result<u64> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("a sweep reads its inputs many times, so they must be regular files"));
    }
    let (mut reader, mut bytes) = (BufReader::new(File::open(path)?), 0);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        let length = chunk.len();
        hasher.write(chunk);
        reader.consume(length);
        bytes += length as u64;
    }
    Ok(bytes)
}

/// The number of plans in the design at `path`, if there is one.
pub(super) fn plans(path: &Path) -> Option<usize> {
    let count = || Some(read::files(&[path]).ok()?.design.agents.iter().map(|agent| agent.plans.len()).sum());
    // Reading recurses, and the pool's thread has the stack for it.
    pool::start(Some(NonZeroUsize::MIN)).ok()?.install(count)
}
