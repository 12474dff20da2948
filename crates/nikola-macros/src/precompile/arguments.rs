//! What stands in the attribute's parentheses.

use nikola_core::Math;
use nikola_core::ahead::USUAL_ARCHITECTURE;
use nikola_core::backend::{AheadOfTime, Options};
use nikola_core::cpu::{CpuBackend, Isa};
use proc_macro2::{Ident, Span};
use std::fmt::Display;
use std::str::FromStr;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitInt, LitStr, Path, Result, Token};

const CHOICES: &str = "`cpu`, `cuda`, `fpga`, `math = Exact`, `math = Fast`, `architecture = 90`, \
                       `lanes = 4`, `max_width = 1920` or `max_length = 4096`";

pub struct Arguments {
    pub targets: Vec<Target>,
    pub options: Options,
    architecture: u32,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Cpu,
    Cuda,
    Fpga,
}

impl Target {
    pub fn tag(&self) -> Ident {
        Ident::new(&format!("{:?}", self.kind), Span::call_site())
    }

    pub fn module(&self) -> Ident {
        Ident::new(&self.tag().to_string().to_lowercase(), Span::call_site())
    }

    pub fn backend(&self, arguments: &Arguments) -> nikola_lang::Result<Box<dyn AheadOfTime>> {
        match self.kind {
            Kind::Cpu => Ok(Box::new(CpuBackend::new(Isa::native()))),
            #[cfg(feature = "cuda")]
            Kind::Cuda => Ok(Box::new(nikola_cuda::CudaBackend::offline(arguments.architecture)?)),
            #[cfg(not(feature = "cuda"))]
            Kind::Cuda => Err(nikola_lang::Error::new(
                nikola_lang::ErrorKind::Unavailable,
                format!(
                    "code for sm_{} needs the `cuda` feature of nikola",
                    arguments.architecture
                ),
            )),
            #[cfg(feature = "fpga")]
            Kind::Fpga => Ok(Box::new(nikola_rtl::RtlBackend::default())),
            #[cfg(not(feature = "fpga"))]
            Kind::Fpga => Err(nikola_lang::Error::new(
                nikola_lang::ErrorKind::Unavailable,
                "an FPGA design needs the `fpga` feature of nikola",
            )),
        }
    }
}

/// `Fast`, `Math::Fast` or `"fast"`, in any letter case.
fn math(input: ParseStream) -> Result<Math> {
    let expected = |span| Error::new(span, "the math mode is `Exact` or `Fast`");
    let (word, span) = match (input.span(), input.parse::<Option<LitStr>>()?) {
        (_, Some(text)) => (text.value(), text.span()),
        (span, None) => {
            let path = input.parse::<Path>().map_err(|_| expected(span))?;
            let last = &path.segments.last().expect("a path has a segment").ident;
            (last.to_string(), last.span())
        }
    };
    match &*word.to_lowercase() {
        "exact" => Ok(Math::Exact),
        "fast" => Ok(Math::Fast),
        _ => Err(expected(span)),
    }
}

/// `= 4`.
fn number<N: FromStr<Err: Display>>(input: ParseStream) -> Result<N> {
    input.parse::<Token![=]>()?;
    input.parse::<LitInt>()?.base10_parse()
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut parsed = Self {
            targets: Vec::new(),
            options: Options::default(),
            architecture: USUAL_ARCHITECTURE,
        };
        let mut names = Vec::new();
        while !input.is_empty() {
            let unknown = |span| Error::new(span, format!("`precompile` takes {CHOICES}"));
            let name = Ident::parse_any(input).map_err(|error| unknown(error.span()))?;
            let (word, span) = (name.to_string().to_lowercase(), name.span());
            match &*word {
                _ if names.contains(&word) => {
                    return Err(Error::new(span, format!("`{word}` is given twice")));
                }
                "cpu" => parsed.targets.push(Target { kind: Kind::Cpu, span }),
                "cuda" => parsed.targets.push(Target { kind: Kind::Cuda, span }),
                "fpga" => parsed.targets.push(Target { kind: Kind::Fpga, span }),
                "math" => {
                    parsed.options.math = input.parse::<Token![=]>().and_then(|_| math(input))?
                }
                "architecture" => parsed.architecture = number(input)?,
                "lanes" => parsed.options.lanes = number(input)?,
                "max_width" => parsed.options.max_width = Some(number(input)?),
                "max_length" => parsed.options.max_length = Some(number(input)?),
                _ => return Err(unknown(span)),
            }
            names.push(word);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if parsed.targets.is_empty() {
            let message = "name the targets, as in `#[nikola::precompile(cpu, cuda)]`";
            return Err(Error::new(Span::call_site(), message));
        }
        Ok(parsed)
    }
}
