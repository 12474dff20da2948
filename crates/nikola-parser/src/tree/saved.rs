//! A tree as a file. `docs/parser.md` lists its fields.

use super::{Format, Tree, malformed};
use crate::Grammar;
use fnv::FnvHasher;
use nikola_lang::Result;
use std::hash::Hasher;

const MAGIC: &[u8; 8] = b"\x89nktree\n";
const VERSION: u64 = 1;

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    hasher.finish().to_le_bytes()
}

pub fn save(grammar: &Grammar, tree: &Tree) -> Result<Vec<u8>> {
    let records = tree.records().len();
    let mut bytes = MAGIC.to_vec();
    bytes.extend(
        [VERSION, grammar.fingerprint, records as u64].map(u64::to_le_bytes).as_flattened(),
    );
    bytes.extend(Format::for_records(grammar.shape, records).pack(tree)?);
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

pub fn load(grammar: &Grammar, bytes: &[u8]) -> Result<Tree> {
    let damaged = || malformed("the saved tree is damaged or cut short");
    let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(|| {
        malformed("these bytes are not a saved tree, or have been changed as if they were text")
    })?;
    let mut number = || {
        let field;
        (field, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        Result::<_>::Ok(u64::from_le_bytes(*field))
    };
    let version = number()?;
    if version != VERSION {
        return Err(malformed(format!(
            "the saved tree has version {version}, and this nikola reads version {VERSION}"
        )));
    }
    let (fingerprint, records) = (number()?, number()?);
    let (packed, sum) = rest.split_last_chunk().ok_or_else(damaged)?;
    // A record has at least one bit.
    if *sum != checksum(&bytes[..bytes.len() - sum.len()]) || records / 8 > packed.len() as u64 {
        return Err(damaged());
    }
    if fingerprint != grammar.fingerprint {
        return Err(malformed(format!(
            "the tree was saved with other names or rules than those of {:?}",
            grammar.file
        )));
    }
    Format::for_records(grammar.shape, records as usize).unpack(packed, records as usize)
}
