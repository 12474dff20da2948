//! What a top's fault numbers mean.

use crate::fault::Fault;
use crate::json::Json;
use nikola_lang::{Error, ErrorKind};

/// The rules that a filter's shell watches, by their numbers in `nk_stream_shell.v`.
pub(super) const RULES: [Rule; 4] =
    [Rule::Handshake, Rule::TooMuch, Rule::TooLittle, Rule::TakesNothing];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Handshake,
    TooMuch,
    TooLittle,
    TakesNothing,
}

pub(super) struct FilterFault {
    pub actor: usize,
    pub cause: Cause,
}

pub(super) enum Cause {
    /// With the given module that broke it, if it is no core.
    Rule {
        rule: Rule,
        module: Option<String>,
        rate: [usize; 2],
        patience: u32,
    },
    Core(Fault),
}

impl Cause {
    pub fn error(&self, details: &[i64]) -> Error {
        let (rule, module, [takes, gives], patience) = match self {
            Self::Core(fault) => return fault.error(details),
            Self::Rule { rule, module, rate, patience } => (rule, module, rate, patience),
        };
        let why = match rule {
            Rule::Handshake => {
                "broke the handshake: `m_axis_tvalid` fell or `m_axis_tdata` changed \
                                before `m_axis_tready` took the element"
                    .into()
            }
            Rule::TooMuch => {
                format!("gave too much: its rate is {gives} for each {takes} that it takes")
            }
            Rule::TooLittle => format!(
                "gave too little: it owes {} element(s), at {gives} for each {takes} that it took, \
                 and has given none for {patience} clocks",
                details[0]
            ),
            Rule::TakesNothing => {
                format!("does not answer: it has taken no element for {patience} clocks")
            }
        };
        match module {
            Some(module) => Error::new(ErrorKind::Program, format!("its module `{module}` {why}")),
            None => {
                Error::new(ErrorKind::Limit, format!("its core is stuck, or too slow, and {why}"))
            }
        }
    }

    pub fn to_json(&self, number: usize, filter: &str) -> Json {
        let mut json = match self {
            Self::Core(fault) => fault.to_json(number),
            Self::Rule { rule, .. } => {
                let cause =
                    ["handshake", "too_much", "too_little", "takes_nothing"][*rule as usize];
                Json::Object(vec![
                    ("number", Json::count(number)),
                    ("cause", Json::text(cause)),
                    ("details", Json::count((*rule == Rule::TooLittle).into())),
                ])
            }
        };
        if let Json::Object(fields) = &mut json {
            fields.insert(1, ("filter", Json::text(filter)));
        }
        json
    }
}
