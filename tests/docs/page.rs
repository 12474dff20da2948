//! The manual's pages, in the little of Markdown that they use.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    /// From the repository's root.
    pub path: PathBuf,
    /// What follows each opening fence, and the code.
    pub blocks: Vec<(String, String)>,
    /// All that is outside those.
    pub prose: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The README, and then all of `docs`.
pub fn manual() -> Vec<Page> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = names.map(|name| Path::new("docs").join(name));
    let pages = pages.filter(|path| path.extension().is_some_and(|end| end == "md"));
    ["README.md".into()].into_iter().chain(pages).map(Page::open).collect()
}

impl Page {
    pub fn open(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let text = fs::read_to_string(root().join(&path)).unwrap();
        let parts: Vec<_> = text.split("```").collect();
        assert!(parts.len() % 2 == 1, "{path:?} leaves a fence open");
        let blocks = parts.iter().skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        Self {
            path,
            blocks: blocks.map(|(marks, code)| (marks.into(), code.into())).collect(),
            prose: parts.iter().copied().step_by(2).collect(),
        }
    }

    /// Where each link and image leads.
    pub fn links(&self) -> Vec<&str> {
        let outside_code = self.prose.split('`').step_by(2);
        let rests = outside_code.flat_map(|text| text.split("](").skip(1));
        rests.map(|rest| rest.split_once(')').unwrap().0).collect()
    }

    /// Whether GitHub gives one of its headings this anchor.
    pub fn has_anchor(&self, anchor: &str) -> bool {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        let is_kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
        headings
            .map(|line| line.replace(|c| !is_kept(c), ""))
            .any(|words| words.trim_start().to_lowercase().replace(' ', "-") == anchor)
    }

    /// The cells of each row of each table.
    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.prose.lines().filter_map(|line| line.strip_prefix('|')).map(|row| {
            let row = row.replace("\\|", "\0");
            row.split_terminator('|').map(|cell| cell.trim().replace('\0', "|")).collect()
        })
    }
}
