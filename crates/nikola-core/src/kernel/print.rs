//! Writes the kernel IR as C. A dialect's header defines the types and helpers that this names.

use super::{Block, Expr, Kind, LoopId, Routine, Stmt, Var};
use crate::ir::{Constant, ScalarOp, ScalarType, Set};
use std::fmt::{self, Display, Formatter, Write};

/// One C function.
pub struct Piece {
    /// The struct that holds its variables.
    pub frame: String,
    pub signature: String,
    pub definition: String,
}

/// `routines`, and then the entry point with the body `main`.
pub fn print(routines: &[Routine], main: &Block) -> Vec<Piece> {
    let mut printer = Printer { routines, ..Printer::default() };
    let mut pieces: Vec<_> = routines.iter().map(|routine| printer.routine(routine)).collect();
    let signature =
        String::from("NK_ENTRY int nk_main(nk_worker *w, const nk_argument *arguments)");
    printer.open(&signature);
    printer.line("w->arguments = arguments;");
    printer.block(main);
    printer.line("return 0;");
    printer.close("");
    pieces.push(Piece { frame: "\n".into(), signature, definition: printer.text });
    pieces
}

/// `block` alone, indented `depth` times.
pub fn print_block(block: &[Stmt], depth: usize) -> String {
    let mut printer = Printer { depth, ..Printer::default() };
    printer.block(block);
    printer.text
}

/// `text` as it may stand in a `//` comment: one line of printable ASCII that no backslash or
/// trigraph can continue.
pub fn comment_text(text: &str) -> String {
    let plain = |c: char| match c {
        '\\' => "/".into(),
        '?' => "<3f>".into(),
        ' '..='~' => c.to_string(),
        _ => format!("<{:x}>", c as u32),
    };
    text.chars().map(plain).collect()
}

#[derive(Default)]
struct Printer<'r> {
    routines: &'r [Routine],
    text: String,
    depth: usize,
    /// The C loops that are open, with `None` for a `for`.
    loops: Vec<Option<LoopId>>,
    /// The loops that are left by a `goto`.
    labels: Set<LoopId>,
}

impl Printer<'_> {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.depth).expect("a string takes any text");
    }

    fn open(&mut self, head: impl Display) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
    }

    fn close(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(format_args!("}}{tail}"));
    }

    fn routine(&mut self, Routine { name, inputs, outputs, task, body }: &Routine) -> Piece {
        self.line("");
        let comments = body.iter().take_while(|stmt| matches!(stmt, Stmt::Comment(_))).count();
        self.block(&body[..comments]);
        self.open(format_args!("struct {name}"));
        let fresh = outputs
            .iter()
            .filter(|var| inputs.binary_search_by_key(&var.id, |input| input.id).is_err());
        inputs.iter().chain(fresh).for_each(|var| self.line(format_args!("{};", Declared(*var))));
        if inputs.is_empty() && outputs.is_empty() {
            self.line("char nothing;");
        }
        self.close(";");
        let task = task.map_or(String::new(), |task| format!(", NK_UNUSED {}", Declared(task)));
        let frame = std::mem::take(&mut self.text);
        let signature =
            format!("NK_PART int {name}(NK_UNUSED nk_worker *w, NK_UNUSED void *shared{task})");
        self.open(&signature);
        if !inputs.is_empty() || !outputs.is_empty() {
            self.line(format_args!("struct {name} *frame = shared;"));
        }
        inputs.iter().for_each(|var| self.line(format_args!("{} = frame->{var};", Declared(*var))));
        self.block(&body[comments..]);
        outputs.iter().for_each(|var| self.line(format_args!("frame->{var} = {var};")));
        self.line("return 0;");
        self.close("");
        Piece { frame, signature, definition: std::mem::take(&mut self.text) }
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Comment(text) => self.line(format_args!("// {}", comment_text(text))),
            Stmt::Declare(var, value) => self.line(format_args!("{} = {value};", Declared(*var))),
            Stmt::Local(var, length) => self.line(format_args!(
                "NK_UNUSED {} {var}[{length}];",
                Kind::Scalar(var.kind.scalar())
            )),
            Stmt::Assign(var, value) => self.line(format_args!("{var} = {value};")),
            Stmt::Store { pointer, index, value } => {
                self.line(format_args!("{pointer}[{index}] = {value};"))
            }
            Stmt::Do(call) => self.line(format_args!("{call};")),
            Stmt::Try(call) => self.line(format_args!("if (nk_unlikely({call})) return 1;")),
            Stmt::If(condition, yes, no) => {
                self.open(format_args!("if ({condition})"));
                self.block(yes);
                if !no.is_empty() {
                    self.close(" else {");
                    self.depth += 1;
                    self.block(no);
                }
                self.close("");
            }
            Stmt::Scope(body) => {
                self.line("{");
                self.depth += 1;
                self.block(body);
                self.close("");
            }
            Stmt::For { index, from, to, body } => {
                self.open(format_args!(
                    "for (i64 {index} = {from}; {index} < {}; {index}++)",
                    Operand(to)
                ));
                self.loop_body(None, body);
            }
            Stmt::Loop(id, body) => {
                self.open("for (;;)");
                self.loop_body(Some(*id), body);
                if self.labels.contains(id) {
                    self.line(format_args!("after_loop{}:;", id.0));
                }
            }
            Stmt::Break(id, condition) if self.loops.last() == Some(&Some(*id)) => {
                self.line(format_args!("if ({condition}) break;"));
            }
            Stmt::Break(id, condition) => {
                self.labels.insert(*id);
                self.line(format_args!("if ({condition}) goto after_loop{};", id.0));
            }
            Stmt::Call { routine, inputs, outputs, tasks } => {
                self.call(&self.routines[*routine], inputs, outputs, *tasks)
            }
            Stmt::Closure { name, params, body, is_inlined } => {
                let params: Vec<_> = params.iter().map(|&var| Declared(var).to_string()).collect();
                let linkage = if *is_inlined { "NK_INLINED" } else { "NK_CALLED" };
                self.open(format_args!("auto {name} = [&]({}) {linkage}", params.join(", ")));
                self.block(body);
                self.line("return 0;");
                self.close(";");
            }
            Stmt::Unroll(wanted) => self.line(if *wanted { "NK_UNROLL" } else { "NK_NO_UNROLL" }),
            Stmt::Launch { .. } => unreachable!("launches are outlined before printing"),
        }
    }

    fn loop_body(&mut self, id: Option<LoopId>, body: &Block) {
        self.loops.push(id);
        self.block(body);
        self.loops.pop();
        self.close("");
    }

    fn call(&mut self, routine: &Routine, inputs: &[Var], outputs: &[Var], tasks: Option<Var>) {
        let name = &routine.name;
        // Equal kernels share a routine, so one block may call it twice.
        self.line("{");
        self.depth += 1;
        self.line(format_args!("struct {name} {name}_frame;"));
        if outputs.last().is_some_and(|last| !inputs.contains(last)) {
            // The routine sets them all, but compilers warn as if it might not.
            self.line(format_args!("__builtin_memset(&{name}_frame, 0, sizeof {name}_frame);"));
        }
        for (field, var) in routine.inputs.iter().zip(inputs) {
            self.line(format_args!("{name}_frame.{field} = {var};"));
        }
        match tasks {
            Some(tasks) => self
                .line(format_args!("if (nk_launch(w, {name}, &{name}_frame, {tasks})) return 1;")),
            None => self.line(format_args!("if ({name}(w, &{name}_frame)) return 1;")),
        }
        for (field, var) in routine.outputs.iter().zip(outputs) {
            self.line(format_args!("{var} = {name}_frame.{field};"));
        }
        self.close("");
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Scalar(ScalarType::Bool) => f.write_str("u8"),
            Self::Scalar(ty) => write!(f, "{ty}"),
            Self::Vector(ty) => write!(f, "v{}", Self::Scalar(*ty)),
            Self::Pointer(ty) => write!(f, "{} *", Self::Scalar(*ty)),
            Self::Owner => f.write_str("nk_owner *"),
            Self::Inferred => f.write_str("auto"),
            Self::Reference => f.write_str("auto &"),
        }
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.role, self.id)
    }
}

struct Declared(Var);

impl Display for Declared {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let gap = if matches!(self.0.kind, Kind::Pointer(_) | Kind::Owner | Kind::Reference) {
            ""
        } else {
            " "
        };
        write!(f, "{}{gap}{}", self.0.kind, self.0)
    }
}

/// An expression, in parentheses unless it binds tightly by itself.
struct Operand<'e>(&'e Expr);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Expr::Apply(op, kind, _) if spelling(*op, *kind).is_none() => write!(f, "{}", self.0),
            Expr::Infix(..) | Expr::Apply(..) | Expr::Cast(..) | Expr::Not(_) => {
                write!(f, "({})", self.0)
            }
            tight => write!(f, "{tight}"),
        }
    }
}

/// The C operator that has exactly the meaning of `op`, if one has.
fn spelling(op: ScalarOp, kind: Kind) -> Option<&'static str> {
    let is_float = kind.scalar().is_float();
    Some(match op {
        ScalarOp::Add if is_float => "+",
        ScalarOp::Sub if is_float => "-",
        ScalarOp::Mul if is_float => "*",
        ScalarOp::Div if is_float => "/",
        ScalarOp::And => "&",
        ScalarOp::Or => "|",
        _ => return None,
    })
}

fn list<T: Display>(f: &mut Formatter, items: &[T]) -> fmt::Result {
    items
        .iter()
        .enumerate()
        .try_for_each(|(k, item)| write!(f, "{}{item}", if k > 0 { ", " } else { "" }))
}

fn literal(f: &mut Formatter, constant: Constant) -> fmt::Result {
    let (ty, value) = (constant.ty(), constant.as_float());
    let suffix = match ty {
        ScalarType::F32 => "f",
        ScalarType::U32 => "u",
        ScalarType::U64 => "ull",
        _ => "",
    };
    match ty {
        _ if value.is_nan() => write!(f, "__builtin_nan{suffix}(\"\")"),
        _ if value == f64::INFINITY => write!(f, "__builtin_inf{suffix}()"),
        _ if value == f64::NEG_INFINITY => write!(f, "(-__builtin_inf{suffix}())"),
        ScalarType::I32 | ScalarType::I64 if constant.is(ty.range().0) => {
            write!(f, "INT{}_MIN", ty.bits())
        }
        ScalarType::Bool => write!(f, "{}", constant.bits()),
        _ if value.is_sign_negative() => write!(f, "({constant}{suffix})"),
        _ => write!(f, "{constant}{suffix}"),
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let arguments = |f: &mut Formatter, items: &[Self]| {
            f.write_str("(")?;
            list(f, items)?;
            f.write_str(")")
        };
        match self {
            Self::Var(var) => write!(f, "{var}"),
            Self::Constant(constant) => literal(f, *constant),
            Self::Null => f.write_str("NULL"),
            Self::Worker => f.write_str("w"),
            Self::Infix(symbol, pair) => {
                write!(f, "{} {symbol} {}", Operand(&pair[0]), Operand(&pair[1]))
            }
            Self::Not(operand) => write!(f, "!{}", Operand(operand)),
            Self::Apply(op, kind, operands) => match spelling(*op, *kind) {
                Some(symbol) => {
                    write!(f, "{} {symbol} {}", Operand(&operands[0]), Operand(&operands[1]))
                }
                None => write!(f, "nk_{}_{kind}", op.name()).and_then(|()| arguments(f, operands)),
            },
            Self::Call(name, kinds, operands) => {
                write!(f, "nk_{name}")?;
                kinds.iter().try_for_each(|kind| write!(f, "_{kind}"))?;
                arguments(f, operands)
            }
            Self::Instance(name, parameters, operands) => {
                let (kinds, sizes) = &**parameters;
                let parameters =
                    kinds.iter().map(Kind::to_string).chain(sizes.iter().map(usize::to_string));
                write!(f, "nk_{name}<{}>", parameters.collect::<Vec<_>>().join(", "))?;
                arguments(f, operands)
            }
            Self::Cast(kind, operand) => write!(f, "({kind}){}", Operand(operand)),
            Self::Index(pair) => write!(f, "{}[{}]", Operand(&pair[0]), pair[1]),
            Self::List(kind, items) => {
                match kind {
                    Kind::Pointer(ty) => write!(f, "(const {}[]){{", Kind::Scalar(*ty))?,
                    _ => write!(f, "({kind}){{")?,
                }
                list(f, items)?;
                f.write_str("}")
            }
            Self::Shuffle(ty, pair, lanes) => {
                write!(f, "NK_SHUFFLE({}, {}, {}, ", Kind::Vector(ty.signed()), pair[0], pair[1])?;
                list(f, lanes)?;
                f.write_str(")")
            }
        }
    }
}
