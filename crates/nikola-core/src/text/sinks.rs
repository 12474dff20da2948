//! Parses the sinks of a sweep.

use super::lexer::Kind;
use super::parser::Parser;
use crate::ir::{OpKind, RegionId, ScalarOp, Sink, Type, Values};
use nikola_lang::Result;

const WANTED: &str = "a sink: `store`, `rows`, `runs`, `reduce`, `scan`, `scan_exclusive`, `compact`, `scatter` or `bins`";

/// Its name in the text.
pub fn sink_name(sink: Sink) -> &'static str {
    match sink {
        Sink::Store => "store",
        Sink::Rows { .. } => "rows",
        Sink::Runs => "runs",
        Sink::Reduce { .. } => "reduce",
        Sink::Scan { inclusive: true, .. } => "scan",
        Sink::Scan { inclusive: false, .. } => "scan_exclusive",
        Sink::Compact { .. } => "compact",
        Sink::Scatter { .. } => "scatter",
        Sink::Bins { .. } => "bins",
    }
}

fn named(name: &str) -> Option<Sink> {
    use Sink::*;
    let (fields, scan) = (1, |inclusive| Scan { fields: 1, inclusive });
    let all = [
        Store,
        Rows { rank: 1 },
        Runs,
        Reduce { fields },
        scan(true),
        scan(false),
        Compact { fields },
        Scatter { fields },
        Bins { fields },
    ];
    all.into_iter().find(|&sink| sink_name(sink) == name)
}

impl Parser<'_> {
    /// One sink, which takes the first of the values that are `waiting`.
    pub fn sink(
        &mut self,
        waiting: &[Type],
        operands: &mut Values,
        regions: &mut Vec<RegionId>,
    ) -> Result<Sink> {
        let sink = self.lexer.read(Kind::Word, WANTED, named)?;
        match sink {
            Sink::Store => return Ok(sink),
            Sink::Compact { .. } if !self.lexer.accept("(")? => return Ok(sink),
            Sink::Compact { .. } => {
                let fields: u16 = self.lexer.whole_number("the number of fields")?;
                self.lexer.expect(")")?;
                return Ok(sink.with_fields(fields.into()));
            }
            _ => {}
        }
        let own = self.enclosed("(", ")")?;
        let own =
            self.settle_all(&own, if sink.has_operand_per_field() { waiting } else { &[] })?;
        operands.extend_from_slice(&own);
        if let Sink::Reduce { .. } | Sink::Scan { .. } | Sink::Bins { .. } = sink {
            let fields: Vec<_> =
                own.iter().map(|&operand| self.out.function.ty(operand).scalar.into()).collect();
            regions.push(self.operator(&fields)?);
        }
        Ok(if let Sink::Rows { .. } = sink {
            Sink::Rows { rank: own.len() }
        } else {
            sink.with_fields(own.len())
        })
    }

    /// `|left…, right…| { … }`, or the name of one operation.
    fn operator(&mut self, fields: &[Type]) -> Result<RegionId> {
        let (token, types) = (self.lexer.token, fields.repeat(2));
        if !self.lexer.accept("|")? {
            let op = self.lexer.read(
                Kind::Word,
                "an operation, or `|left, right| { … }`",
                ScalarOp::named,
            )?;
            let params = self.out.begin(&[], &types);
            let result = self.add(OpKind::Scalar(op), &params, &[], token)?;
            return Ok(self.out.end(&result));
        }
        let names = self.names("a parameter")?;
        self.lexer.expect("|")?;
        if names.len() != types.len() {
            return Err(self
                .lexer
                .error(token, format!("this operator needs {} parameters", types.len())));
        }
        self.block(&names, &[], &types, fields)
    }
}
