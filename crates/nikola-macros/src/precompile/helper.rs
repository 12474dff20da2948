//! The program that runs the user's module, and writes the trace of an entry.

use super::Job;
use super::failure::Failure;
use super::listing::{FILE, Listing};
use super::rustc::{Refusal, Rustc};
use nikola_core::cache;
use nikola_lang::packing::Unpacker;
use nikola_lang::trace::Trace;
use nikola_lang::trace::helper::{MISTAKE, Mistake};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};
use syn::Error;

/// The processor time that tracing one entry may take, unless `NIKOLA_TRACE_SECONDS` says.
const SECONDS: u32 = 20;
/// One that only waits is given this many times as long, since a busy machine makes others wait too.
const PATIENCE: u32 = 10;
const MEMORY: u64 = 8 << 30;

/// rustc's codes for a name that it cannot find.
const UNRESOLVED: &[&str] =
    &["E0405", "E0412", "E0422", "E0423", "E0425", "E0432", "E0433", "E0463", "E0531"];
const WHAT_IT_SEES: &str = "A precompiled module is built by itself: it sees only its own items, `std`, and the \
    language of `nikola`, which it must `use`. Move this into the module and name it from there, or use `nikola::build`";

pub fn listing(item: &TokenStream, module: &Ident, jobs: &[Job]) -> Listing {
    let arms = jobs.iter().enumerate().map(|(number, Job { target, entry })| {
        let (number, tag, conditions) = (number.to_string(), target.tag(), &entry.conditions);
        let function = entry.instance(&tag);
        // rustc then blames the entry for a program of the wrong type.
        let module = Ident::new_raw(module.to_string().trim_start_matches("r#"), entry.name.span());
        quote_spanned! {entry.name.span()=>
            #(#conditions)*
            #number => Some(::nikola::__private::helper::trace(None::<::nikola::#tag>, outside::#module::#function)),
        }
    });
    // The attributes outside the module may name other crates, and cannot change what it means.
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "mod");
    let bare: TokenStream =
        item.clone().into_iter().skip_while(|token| !is_keyword(token)).collect();
    let mut listing = Listing::default();
    listing.append(quote! {
        mod outside { pub #bare }

        fn main() {
            ::nikola::__private::helper::main(|name| match name { #(#arms)* _ => None })
        }
    });
    listing
}

/// The trace of each job, whose sites are lines of `listing`, or `None` if a `cfg` left it out.
pub fn traces(
    rustc: &Rustc,
    listing: &Listing,
    jobs: &[Job],
) -> Result<Vec<Option<Trace>>, Failure> {
    let build_and_run = |folder: &Path| {
        fs::write(folder.join(FILE), &listing.text)?;
        if let Err(refusal) = rustc.build(folder, FILE)? {
            return Ok(Err(first_error(&refusal, listing)));
        }
        let mut traces = Vec::new();
        for (number, job) in jobs.iter().enumerate() {
            match run(folder, number, listing, job)? {
                Ok(trace) => traces.extend(trace),
                Err(mistake) => return Ok(Err(mistake.into())),
            }
        }
        Ok(Ok(traces))
    };
    let bytes =
        cache::get_or_build(&cache::key("", &["traces", &listing.text, &rustc.identity]), || {
            cache::in_scratch_folder(build_and_run).unwrap_or_else(|why| {
                let message = format!(
                    "`precompile` cannot build and run this module in a temporary folder: {why}"
                );
                Err(Error::new(Span::call_site(), message).into())
            })
        })?;
    let mut unpacker = Unpacker::new(bytes.leak());
    Ok(jobs.iter().map(|_| unpacker.take()).collect())
}

/// Later errors are often its echoes, and the crate's own build gives those that are not ours.
fn first_error(Refusal(said): &Refusal, listing: &Listing) -> Failure {
    let placed = said.lines().find_map(|line| {
        let (place, error) = line.strip_prefix(FILE)?.split_once(": error")?;
        let (code, message) = error.split_once(": ")?;
        let is_unresolved = UNRESOLVED.iter().any(|known| code.contains(known))
            || message.starts_with("cannot find");
        // What follows the first colon only says it again.
        let headline = message.split_once(": ").map_or(message, |(headline, _)| headline);
        let message =
            if is_unresolved { format!("{headline}. {WHAT_IT_SEES}") } else { message.into() };
        let error = Error::new(listing.span_at(place.split(':').nth(1)?.parse().ok()?)?, message);
        // The listing's own `compile_error!` has no code.
        Some(if is_unresolved || code.is_empty() {
            Failure::Own(error)
        } else {
            Failure::Echoed(error)
        })
    });
    placed.unwrap_or_else(|| {
        Error::new(
            Span::call_site(),
            format!("rustc cannot build this module by itself: {said:.2000}"),
        )
        .into()
    })
}

fn run(
    folder: &Path,
    number: usize,
    listing: &Listing,
    job: &Job,
) -> io::Result<Result<Vec<u8>, Error>> {
    let given = env::var("NIKOLA_TRACE_SECONDS").ok().filter(|seconds| !seconds.is_empty());
    let Some(seconds) = given
        .map_or(Some(SECONDS), |given| given.trim().parse().ok().filter(|&seconds| seconds > 0))
    else {
        return Ok(Err(Error::new(
            Span::call_site(),
            "NIKOLA_TRACE_SECONDS must be a whole number above 0",
        )));
    };
    let (answer, empty) =
        (folder.join(format!("answer{number}")), folder.join(format!("empty{number}")));
    fs::create_dir(&empty)?;
    let mut helper = Command::new(folder.join("helper"));
    // What the cache cannot see, the module should not either.
    helper.arg(number.to_string()).arg(&answer).env_clear().current_dir(empty);
    helper.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: it only makes system calls.
    unsafe { helper.pre_exec(move || limit(seconds)) };
    let status = helper.status()?;

    let (name, entry) = (&job.entry.name, job.entry.name.span());
    let (span, message) = match (status.code(), status.signal(), fs::read(answer)) {
        (Some(0), _, Ok(trace)) => return Ok(Ok(trace)),
        (Some(MISTAKE), _, Ok(bytes)) => {
            let Mistake { message, site } = Unpacker::new(bytes.leak()).take();
            let span = site.and_then(|site| listing.span_of(&site));
            (span.unwrap_or(entry), format!("while tracing `{name}`, {message}"))
        }
        (_, Some(libc::SIGXCPU | libc::SIGALRM), _) => (
            entry,
            format!(
                "tracing `{name}` did not end within {seconds} s. A Rust loop runs while tracing, and \
             cannot see staged values: use `while_loop` or `for_loop`. NIKOLA_TRACE_SECONDS sets the limit"
            ),
        ),
        (_, Some(_), _) => (
            entry,
            format!(
                "tracing `{name}` crashed ({status}): it may recurse without end, or need over {} GiB",
                MEMORY >> 30
            ),
        ),
        _ => (entry, format!("tracing `{name}` ended its process ({status}), and gave no program")),
    };
    Ok(Err(Error::new(span, message)))
}

/// Limits this process. A limit that is lower already stays.
fn limit(seconds: u32) -> io::Result<()> {
    for (resource, most) in
        [(libc::RLIMIT_CPU, seconds.into()), (libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CORE, 0)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: each call is given a whole `rlimit`.
        unsafe {
            if libc::getrlimit(resource, &mut limit) == 0 {
                limit.rlim_cur = limit.rlim_cur.min(most as libc::rlim_t);
                libc::setrlimit(resource, &limit);
            }
        }
    }
    // SAFETY: it takes any number.
    unsafe { libc::alarm(seconds.saturating_mul(PATIENCE)) };
    Ok(())
}
