//! Which reductions a check uses.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{Events, Fuse, Order, Plans, Reduction, Shortcuts, Slice, Split, Symmetry};

/// A list of reductions. It parses from what `--reduce` takes, and displays as that.
#[derive(Clone)]
pub struct Reductions {
    list: Vec<Arc<dyn Reduction>>,
    /// Whether they were chosen one by one.
    are_named: bool,
}

/// A name that no built-in reduction has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownReduction(String);

impl Reductions {
    /// Every built-in reduction. Only [`Engine::Auto`](crate::Engine::Auto) then uses those that leave states out.
    pub fn all() -> Self {
        Self {
            list: vec![
                Arc::new(Plans),
                Arc::new(Events),
                Arc::new(Slice),
                Arc::new(Fuse),
                Arc::new(Split),
                Arc::new(Order),
                Arc::new(Symmetry),
            ],
            are_named: false,
        }
    }

    /// No reduction.
    pub fn none() -> Self {
        Self { list: Vec::new(), are_named: true }
    }

    /// These, and then one more.
    #[must_use]
    pub fn with(mut self, reduction: impl Reduction + 'static) -> Self {
        self.list.push(Arc::new(reduction));
        self
    }

    /// The first `count` of them, as if they were named.
    #[must_use]
    pub fn first(&self, count: usize) -> Self {
        Self { list: self.list.iter().take(count).cloned().collect(), are_named: true }
    }

    /// In the order in which they apply within a stage.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &dyn Reduction> {
        self.list.iter().map(|reduction| &**reduction)
    }

    /// What they allow a search to leave out.
    pub(crate) fn shortcuts(&self) -> Shortcuts {
        let mut shortcuts = Shortcuts::default();
        self.iter().for_each(|reduction| reduction.allow(&mut shortcuts));
        shortcuts
    }

    /// Whether they were chosen one by one, and not as `all`.
    pub fn are_named(&self) -> bool {
        self.are_named
    }
}

impl Default for Reductions {
    fn default() -> Self {
        Self::all()
    }
}

impl FromStr for Reductions {
    type Err = UnknownReduction;

    /// Takes `all`, `none`, or names with commas between them. Their order and letter case do not matter.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let names = Vec::from_iter(text.split(',').map(str::trim));
        let mut list = Self::all().list;
        match names[..] {
            ["all"] => return Ok(Self::all()),
            ["none"] => return Ok(Self::none()),
            _ => list.retain(|reduction| names.contains(&reduction.name())),
        }
        match names.into_iter().find(|&name| list.iter().all(|reduction| reduction.name() != name)) {
            Some(unknown) => Err(UnknownReduction(unknown.to_owned())),
            None => Ok(Self { list, are_named: true }),
        }
    }
}

impl fmt::Display for Reductions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.iter().map(Reduction::name));
        match names[..] {
            [] => f.pad("none"),
            _ if !self.are_named && names.len() == Self::all().list.len() => f.pad("all"),
            _ => f.pad(&names.join(",")),
        }
    }
}

impl fmt::Debug for Reductions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for UnknownReduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = Reductions::all();
        let known = Vec::from_iter(all.iter().map(Reduction::name)).join(", ");
        write!(f, "`{}` is no reduction; give `all` or `none` alone, or a list of: {known}", self.0.escape_debug())
    }
}

impl std::error::Error for UnknownReduction {}
