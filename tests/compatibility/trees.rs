//! A saved parse tree.

use crate::saved_path;
use nikola::Result;
use nikola::parser::Child::{Record, Terminal};
use nikola::parser::{Grammar, Tree};
use std::fs;

pub fn sums() -> Result<Grammar> {
    Grammar::new("sum.y", "%token N\n%%\nsum: N | sum '+' N;")
}

#[test]
fn a_tree_opens_whole_and_is_saved_the_same() -> Result<()> {
    let bytes = fs::read(saved_path("sum.tree")).unwrap();
    let plus = |left| (0, vec![Record(left), Terminal(1), Terminal(0)]);
    let tree = Tree::new([(0, vec![Terminal(0)]), plus(0), plus(1)])?;
    assert_eq!(sums()?.tree_from_bytes(&bytes)?, tree);
    assert_eq!(sums()?.tree_to_bytes(&tree)?, bytes);
    Ok(())
}
