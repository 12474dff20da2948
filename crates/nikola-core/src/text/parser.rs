//! Parses a function: its header, statements, branches, loops and sweeps.

use super::VERSION;
use super::expression::is_reserved;
use super::lexer::{Kind, Lexer, Token};
use crate::ir::{
    Builder, Function, MAX_DEPTH, MAX_RANK, MAX_VALUES, Map, OpKind, RegionId, ScalarType, Site,
    SiteId, Sites, Type, ValueId, Values,
};
use nikola_lang::{Error, ErrorKind, Result};
use std::collections::HashMap;
use std::sync::Arc;

/// Room for the branches that the math functions add to a program at the limit.
const MAX_BLOCK_DEPTH: usize = MAX_DEPTH + 8;

/// Finding a result's sink, or the fields that feed it, takes time for each of the others.
const MAX_SWEEP_YIELDS: usize = 4096;

/// Reads IR text. Errors, now and when it runs, are placed in `file`.
pub fn parse(text: &str, file: &str) -> Result<Function> {
    parse_with_names(text, file).map(|(function, _)| function)
}

/// The same, and the names of the function's parameters.
pub fn parse_with_names(text: &str, file: &str) -> Result<(Function, Vec<String>)> {
    let lexer = Lexer::new(text, file)?;
    let mut parser = Parser {
        sites: vec![lexer.site(lexer.token)],
        lexer,
        out: Builder::new(Function::new(Arc::default())),
        scopes: Vec::new(),
        expression_depth: 0,
    };
    parser.header()?;
    let names = parser.function()?.iter().map(|name| name.text.into()).collect();
    if parser.lexer.token.kind != Kind::End {
        return Err(parser.lexer.unexpected("the end of the text"));
    }
    let mut function = parser.out.function;
    function.sites = Arc::new(Sites { places: parser.sites, unguarded: Default::default() });
    Ok((function, names))
}

pub(super) struct Parser<'t> {
    pub lexer: Lexer<'t>,
    pub out: Builder,
    sites: Vec<Site>,
    /// The names of each open block. A name may be given again, which hides the earlier value.
    scopes: Vec<HashMap<&'t str, ValueId>>,
    expression_depth: usize,
}

type Names<'t> = Vec<Token<'t>>;

impl<'t> Parser<'t> {
    fn header(&mut self) -> Result<()> {
        if !self.lexer.accept("nikola")? {
            return Err(self.lexer.unexpected(&format!("the header `nikola {VERSION}`")));
        }
        let token = self.lexer.token;
        let version: u32 = self.lexer.whole_number("the version of the format")?;
        if !(1..=VERSION).contains(&version) {
            let message = format!(
                "this text has version {version}; this nikola reads versions 1 to {VERSION}"
            );
            return Err(self.lexer.error(token, message));
        }
        Ok(())
    }

    fn function(&mut self) -> Result<Names<'t>> {
        self.lexer.expect("fn")?;
        self.lexer.expect("(")?;
        let (mut names, mut types) = (Vec::new(), Vec::new());
        while !self.lexer.is(")") {
            names.push(self.name("a parameter")?);
            self.lexer.expect(":")?;
            types.push(self.ty()?);
            if !self.lexer.accept(",")? {
                break;
            }
        }
        self.lexer.expect(")")?;
        self.block(&names, &[], &types, &[]).map(|_| names)
    }

    pub fn scalar_type(&mut self) -> Result<ScalarType> {
        self.lexer.read(Kind::Word, "a scalar type", ScalarType::named)
    }

    fn ty(&mut self) -> Result<Type> {
        let (scalar, mut rank) = (self.scalar_type()?, 0);
        while self.lexer.is("[") {
            if rank == MAX_RANK {
                return Err(self.limit(format!("arrays have rank 1 to {MAX_RANK}")));
            }
            self.lexer.advance()?;
            self.lexer.expect("]")?;
            rank += 1;
        }
        Ok(Type::new(scalar, rank))
    }

    fn limit(&self, message: String) -> Error {
        Error::new(ErrorKind::Limit, message).at(self.lexer.site(self.lexer.token))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.expression_depth == MAX_DEPTH {
            return Err(self.limit(format!("this expression nests more than {MAX_DEPTH} deep")));
        }
        self.expression_depth += 1;
        let parsed = parse(self);
        self.expression_depth -= 1;
        parsed
    }

    pub fn name(&mut self, wanted: &str) -> Result<Token<'t>> {
        let is_name = self.lexer.token.kind == Kind::Word && !is_reserved(self.lexer.token);
        if is_name { self.lexer.advance() } else { Err(self.lexer.unexpected(wanted)) }
    }

    pub fn names(&mut self, wanted: &str) -> Result<Names<'t>> {
        let mut names = vec![self.name(wanted)?];
        while self.lexer.accept(",")? {
            names.push(self.name(wanted)?);
        }
        Ok(names)
    }

    pub fn look_up(&self, name: Token) -> Result<ValueId> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(name.text));
        found.copied().ok_or_else(|| self.lexer.error(name, format!("{name} is not defined here")))
    }

    fn define(&mut self, names: &[Token<'t>], values: &[ValueId]) -> Result<()> {
        let mut seen = Map::default();
        for (&name, &value) in names.iter().zip(values) {
            if seen.insert(name.text, value).is_some() && name.text != "_" {
                return Err(self.lexer.error(name, format!("{name} names two values at once")));
            }
        }
        self.scopes.last_mut().expect("a block is open").extend(seen);
        Ok(())
    }

    pub fn add(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
        token: Token,
    ) -> Result<Values> {
        if self.out.function.value_count() > MAX_VALUES {
            return Err(self.limit(format!("the program has over {MAX_VALUES} values")));
        }
        let site = SiteId::new(self.sites.len());
        self.sites.push(self.lexer.site(token));
        let op = self.out.function.try_add_op(kind, operands, regions, site);
        Ok(self.out.append(op.map_err(|why| self.lexer.error(token, why))?))
    }

    /// `{ statements… yield values }`, with these parameters. Yielded literals take types `wanted`.
    pub fn block(
        &mut self,
        names: &[Token<'t>],
        extents: &[ValueId],
        others: &[Type],
        wanted: &[Type],
    ) -> Result<RegionId> {
        if self.out.depth() > MAX_BLOCK_DEPTH {
            return Err(self.limit(format!("blocks nest more than {MAX_BLOCK_DEPTH} deep")));
        }
        let ending = if self.out.depth() == 0 { "return" } else { "yield" };
        self.lexer.expect("{")?;
        let params = self.out.begin(extents, others);
        self.scopes.push(HashMap::new());
        self.define(names, &params)?;
        while !self.lexer.accept(ending)? {
            self.statement(ending)?;
        }
        let yields = if self.lexer.is(";") { Vec::new() } else { self.terms("}")? };
        let yields = self.settle_all(&yields, wanted)?;
        self.lexer.accept(";")?;
        self.lexer.expect("}")?;
        self.scopes.pop();
        Ok(self.out.end(&yields))
    }

    fn statement(&mut self, ending: &str) -> Result<()> {
        let first = self.lexer.token;
        let mut names = Names::new();
        if !["if", "for", "while"].contains(&first.text) {
            names = self.names(&format!("a name to define, or `{ending}`"))?;
            self.lexer.expect("=")?;
        }
        let first_site = self.sites.len();
        let values = match self.lexer.token.text {
            "if" => self.conditional()?,
            "for" => self.for_loop()?,
            "while" => self.while_loop()?,
            "sweep" => self.sweep()?,
            _ => Values::from_slice(&[self.value(None)?]),
        };
        if names.len() != values.len() {
            let message = format!("{} name(s) stand for {} result(s)", names.len(), values.len());
            return Err(self.lexer.error(first, message));
        }
        if self.lexer.accept("@")? {
            let site = self.site()?;
            if let Some(own) = self.sites[first_site..].last_mut() {
                *own = site;
            }
        }
        self.lexer.accept(";")?;
        self.define(&names, &values)
    }

    fn site(&mut self) -> Result<Site> {
        let file = self.lexer.text("a file's name in quotes")?.into();
        self.lexer.expect(":")?;
        let line = self.lexer.whole_number("a line")?;
        self.lexer.expect(":")?;
        Ok(Site { file, line, column: self.lexer.whole_number("a column")? })
    }

    fn extent(&mut self) -> Result<ValueId> {
        let (start, extent) = (self.lexer.token, self.value(Some(Type::INDEX))?);
        if self.lexer.is("..") {
            return Err(self.lexer.error(start, "an index always starts at 0: write `i in n`"));
        }
        Ok(extent)
    }

    /// `name link value, …`
    fn bindings(&mut self, link: &str) -> Result<(Names<'t>, Values)> {
        let (mut names, mut values) = (Names::new(), Values::new());
        while !self.lexer.is("{") && (names.is_empty() || self.lexer.accept(",")?) {
            names.push(self.name("a name")?);
            self.lexer.expect(link)?;
            values.push(if link == "in" { self.extent()? } else { self.value(None)? });
        }
        Ok((names, values))
    }

    fn conditional(&mut self) -> Result<Values> {
        let token = self.lexer.advance()?;
        let condition = self.value(None)?;
        let yes = self.block(&[], &[], &[], &[])?;
        self.lexer.expect("else")?;
        let no = self.block(&[], &[], &[], &self.out.function.signature(yes).yields)?;
        self.add(OpKind::If, &[condition], &[yes, no], token)
    }

    fn for_loop(&mut self) -> Result<Values> {
        let token = self.lexer.advance()?;
        let index = self.name("the loop's index")?;
        self.lexer.expect("in")?;
        let count = self.extent()?;
        let (names, state) =
            if self.lexer.accept("with")? { self.bindings("=")? } else { Default::default() };
        let types = self.out.function.types(&state);
        let body = self.block(&[&[index], &names[..]].concat(), &[count], &types, &types)?;
        self.add(OpKind::For, &[&[count], &state[..]].concat(), &[body], token)
    }

    fn while_loop(&mut self) -> Result<Values> {
        let token = self.lexer.advance()?;
        let (names, state) = self.bindings("=")?;
        let types = self.out.function.types(&state);
        let test = self.block(&names, &[], &types, &[])?;
        self.lexer.expect("do")?;
        let body = self.block(&names, &[], &types, &types)?;
        self.add(OpKind::While, &state, &[test, body], token)
    }

    fn sweep(&mut self) -> Result<Values> {
        let token = self.lexer.advance()?;
        let (names, mut operands) = self.bindings("in")?;
        let mut regions = vec![self.block(&names, &operands, &[], &[])?];
        let yields = self.out.function.signature(regions[0]).yields;
        if yields.len() > MAX_SWEEP_YIELDS {
            let message = format!("a sweep yields at most {MAX_SWEEP_YIELDS} values");
            return Err(Error::new(ErrorKind::Limit, message).at(self.lexer.site(token)));
        }
        let (mut sinks, mut waiting) = (Vec::new(), &yields[..]);
        self.lexer.expect("->")?;
        while sinks.is_empty() || self.lexer.accept(",")? {
            let sink = self.sink(waiting, &mut operands, &mut regions)?;
            waiting = waiting.get(sink.value_count()..).unwrap_or_default();
            sinks.push(sink);
        }
        self.add(
            OpKind::Sweep { rank: names.len(), sinks: sinks.into() },
            &operands,
            &regions,
            token,
        )
    }
}
