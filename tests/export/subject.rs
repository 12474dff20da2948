//! A program that is both exported and interpreted.

use crate::common::caller::Signature;
use crate::common::data::{Data, first_difference};
use crate::common::engine::{Engine, Loaded, THREADS};
use crate::common::exported::{Cc, Project};
use nikola::prelude::*;
use nikola::{Export, Exported, Program, Result};
use nikola_core::reify::reify;
use std::panic::Location;

pub struct Subject {
    pub signature: Signature,
    pub exported: Exported,
    pub interpreter: Loaded,
}

impl Subject {
    #[track_caller]
    pub fn new<Args>(name: &str, program: impl Program<Cpu, Args> + Copy) -> Self {
        Self::with(name, |export| export, program)
    }

    #[track_caller]
    pub fn with<Args>(
        name: &str,
        settings: impl FnOnce(Export) -> Export,
        program: impl Program<Cpu, Args> + Copy,
    ) -> Self {
        let function = reify(&program.trace(Location::caller().into()).unwrap());
        Self {
            signature: Signature::of(name, &function),
            exported: settings(Export::new(name)).c(program).unwrap(),
            interpreter: Engine::interpreter().build(&function).unwrap().load(&THREADS[0]).unwrap(),
        }
    }
}

pub fn build<'s>(cc: Cc, subjects: impl IntoIterator<Item = &'s Subject> + Clone) -> Project {
    let signatures = subjects.clone().into_iter().map(|subject| subject.signature.clone());
    Project::new(cc, signatures.collect(), |folder| {
        subjects.into_iter().for_each(|subject| subject.exported.write_to(folder).unwrap())
    })
}

/// The same bits, or the same kind of error with the same place and words.
#[track_caller]
pub fn assert_same(found: &Result<Vec<Data>>, wanted: &Result<Vec<Data>>, what: &str) {
    match (found, wanted) {
        (Ok(found), Ok(wanted)) => assert_eq!(first_difference(found, wanted), None, "{what}"),
        (Err(found), Err(wanted)) => {
            let [found, wanted] = [found, wanted].map(|error| (error.kind(), error.to_string()));
            assert_eq!(found, wanted, "{what}");
        }
        _ => panic!("{what}: it gives {found:?}, not {wanted:?}"),
    }
}
