//! What the readers refuse, so that no input exhausts the stack, the memory or the user's patience.

/// The size of one file.
pub const FILE_BYTES: usize = 64 << 20;

/// Blocks inside one another, the outermost included. Later stages may recurse over blocks.
pub const BLOCK_DEPTH: usize = 200;

/// Levels of an expression or a formula: brackets inside one another, operators in a row, or members of a set. Later
/// stages recurse over them.
pub const EXPRESSION_DEPTH: usize = 200;

/// Characters in a name. Looking for a misspelling takes time quadratic in this.
pub const NAME_LENGTH: usize = 1000;

/// Steps that all files together may multiply out to beyond those written, as `send A, B to X, Y` does.
pub const COPIED_STEPS: usize = 2_000_000;

/// Terms and blocks inside one another in a Jason program. One level there may be several in the design.
pub const JASON_DEPTH: usize = 60;

/// The agents of a Jason project, with all their instances.
pub const JASON_AGENTS: usize = 10_000;

/// Places where paths part or meet, in an AUML protocol that has a `goto`.
pub const JUMP_JUNCTIONS: usize = 500;

/// Steps that an AUML protocol may grow by when its jumps are turned into blocks.
pub const JUMP_STEPS: usize = 20_000;

/// Elements, comments and pieces of text in one XML file. Nothing recurses over their depth, so that has no limit.
pub const XML_NODES: u32 = 8_000_000;

/// Files that include one another in a row.
pub const INCLUDE_DEPTH: usize = 50;

/// Includes that one diagram, agent or model may make, repeats counted. Together they may have [`FILE_BYTES`].
pub const INCLUDES: usize = 5000;

/// Characters that the macros and loops of one PlantUML diagram may read and write, beyond a share for its own text.
pub const MACRO_WORK: usize = 4_000_000;

/// Terms of a relational model, once every call and `let` is written out.
pub const RELATIONAL_TERMS: usize = 2_000_000;

/// Levels of such a term. Solving and evaluating recurse over them.
pub const RELATIONAL_DEPTH: usize = 1000;

/// Errors reported in one go.
pub const ERRORS: usize = 20;

pub(crate) fn too_many_copies(span: crate::source::Span) -> crate::source::Diagnostic {
    let message = format!("the design multiplies out to more than the limit of {COPIED_STEPS} steps");
    crate::source::Diagnostic::new(message).at(span, "the limit is passed here")
}
