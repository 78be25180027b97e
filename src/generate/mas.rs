//! Lays out `.mas` text.

use std::ops::Range;

/// Text that is written line by line, indented by the blocks that are open.
#[derive(Default)]
pub(super) struct Mas {
    text: String,
    open_blocks: usize,
    sites: Vec<Site>,
}

/// A statement that some execution reaches, and whose token no other statement makes and no passing run has twice.
pub(super) struct Step {
    pub statement: String,
    /// Whether a run that lacks the token fails, whichever other required tokens it lacks.
    pub is_required: bool,
    /// A statement of the same agent whose token the reference allows only after this one's.
    pub later: Option<String>,
}

/// A step, and the bytes of the text that its statement takes. No line has two.
pub(super) struct Site {
    pub step: Step,
    pub bytes: Range<usize>,
}

impl Mas {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("  ", self.open_blocks));
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    pub fn step(&mut self, step: Step) {
        self.step_between("", step, "");
    }

    pub fn step_between(&mut self, before: &str, step: Step, after: &str) {
        self.line(format!("{before}{}{after}", step.statement));
        let end = self.text.len() - "\n".len() - after.len();
        self.sites.push(Site { bytes: end - step.statement.len()..end, step });
    }

    /// A block at the top level, set apart by an empty line.
    pub fn declaration(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        self.text.push('\n');
        self.block(head, body);
    }

    pub fn block(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        self.line(format!("{head} {{"));
        self.indented(body);
        self.line("}");
    }

    pub fn par(&mut self, regions: u32, region: impl Fn(&mut Self, u32)) {
        self.regions("par", "} and {", regions, region);
    }

    pub fn alt(&mut self, regions: u32, region: impl Fn(&mut Self, u32)) {
        self.regions("alt", "} or {", regions, region);
    }

    pub fn finish(self) -> (String, Vec<Site>) {
        (self.text, self.sites)
    }

    fn regions(&mut self, keyword: &str, separator: &str, regions: u32, region: impl Fn(&mut Self, u32)) {
        if regions == 1 {
            return region(self, 0);
        }
        let opening = format!("{keyword} {{");
        for index in 0..regions {
            self.line(if index == 0 { &opening } else { separator });
            self.indented(|mas| region(mas, index));
        }
        self.line("}");
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.open_blocks += 1;
        body(self);
        self.open_blocks -= 1;
    }
}
