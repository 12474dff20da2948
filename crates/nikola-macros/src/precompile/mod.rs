//! `#[precompile]`. A macro cannot run the function that it is given, so this prints the module as a
//! `listing`, builds that into a `helper` which traces each entry, runs the back ends on the traces,
//! and adds `loaders` that hold what they stored.

mod arguments;
mod entries;
mod failure;
mod hazards;
mod helper;
mod listing;
mod loaders;
mod rustc;

use arguments::{Arguments, Target};
use entries::Entry;
use failure::Failure;
use listing::Listing;
use nikola_core::reify::reify;
use nikola_core::{ahead, cache};
use nikola_lang::packing::{Packer, Unpacker};
use nikola_lang::trace::Trace;
use proc_macro2::TokenStream;
use rustc::Rustc;
use syn::{Error, ItemMod, Result};

/// One entry for one target.
struct Job<'a> {
    target: Target,
    entry: &'a Entry,
}

/// What each job stored, or `None` if a `cfg` left its entry out.
type Stored = Vec<Option<&'static [u8]>>;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let parse = || -> Result<(Arguments, ItemMod)> {
        let module =
            syn::parse2(item.clone()).map_err(|error| match syn::parse2(item.clone()) {
                Ok(syn::Item::Mod(_)) | Err(_) => error,
                Ok(_) => Error::new(
                    error.span(),
                    "`precompile` goes on a module: put this in `mod kernels { … }`",
                ),
            })?;
        Ok((syn::parse2(arguments)?, module))
    };
    let (arguments, module) = match parse() {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error().into_iter().chain(item).collect(),
    };
    let (entries, mistake) = entries::find(&module);
    let jobs_of = |&target| entries.iter().map(move |entry| Job { target, entry });
    let jobs: Vec<_> = arguments.targets.iter().flat_map(jobs_of).collect();
    let stored = match mistake {
        Some(mistake) => Err(mistake.into()),
        None if rustc::is_only_reading() => Ok(vec![Some(&[][..]); jobs.len()]),
        None => build(&arguments, &module, &item, &jobs),
    };
    // After a mistake the loaders are empty, so that their callers add no errors of their own.
    let (stored, error) = match stored {
        Ok(stored) => (stored, None),
        Err(failure) => (vec![Some(&[][..]); jobs.len()], Some(failure.into_item())),
    };
    let module = loaders::add(item, &arguments.targets, &entries, &jobs, &stored);
    error.into_iter().chain([module]).collect()
}

/// There are three caches, so that little is done again. An unchanged module is found whole. One
/// that has moved has its traces and its machine code. An entry that is unchanged has its code.
fn build(
    arguments: &Arguments,
    module: &ItemMod,
    item: &TokenStream,
    jobs: &[Job],
) -> std::result::Result<Stored, Failure> {
    let at_module = |why: String| Error::new(module.ident.span(), why);
    let rustc = Rustc::find().map_err(at_module)?;
    hazards::refuse(module, item)?;
    let listing = helper::listing(item, &module.ident, jobs);
    let mut settings = vec![format!("{:?}", arguments.options), rustc.macros_stamp.clone()];
    for target in &arguments.targets {
        let toolchain = target.backend(arguments).and_then(|backend| backend.toolchain());
        settings.push(toolchain.map_err(|why| Error::new(target.span, why.message()))?);
    }
    let key =
        cache::key("", &[&listing.text, &listing.places(), &rustc.identity, &settings.join("\n")]);
    let bytes = cache::get_or_build(&key, || {
        let mut packer = Packer::default();
        for (job, trace) in jobs.iter().zip(helper::traces(&rustc, &listing, jobs)?) {
            packer.put(&trace.is_some());
            let stored = trace.map(|trace| store(arguments, &listing, job, trace)).transpose()?;
            stored.inspect(|stored| packer.put_bytes(stored));
        }
        Ok::<_, Failure>(packer.bytes)
    })?;
    let mut unpacker = Unpacker::new(bytes.leak());
    Ok(jobs.iter().map(|_| unpacker.take::<bool>().then(|| unpacker.take_bytes())).collect())
}

fn store(arguments: &Arguments, listing: &Listing, job: &Job, mut trace: Trace) -> Result<Vec<u8>> {
    let entry = job.entry.name.span();
    let spans: Vec<_> =
        trace.sites.iter().map(|site| listing.span_of(site).unwrap_or(entry)).collect();
    trace.sites = spans.iter().map(|&span| listing::site(span)).collect();
    let backend = job.target.backend(arguments);
    backend.and_then(|backend| ahead::store(&*backend, reify(&trace), &arguments.options)).map_err(
        |error| {
            let site = trace.sites.iter().position(|site| Some(site) == error.site());
            Error::new(site.map_or(entry, |site| spans[site]), error.message())
        },
    )
}
