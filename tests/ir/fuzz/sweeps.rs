//! The writer's sweeps and sinks.

use super::writer::Writer;
use nikola_lang::table::{ScalarType, Type};

/// The text of a sweep's sinks, what its body must yield to them, and what they give.
#[derive(Default)]
struct Sinks {
    texts: Vec<String>,
    takes: Vec<Type>,
    gives: Vec<Type>,
}

impl Writer<'_> {
    /// A sweep whose first result is a `first`.
    pub fn sweep(&mut self, first: Type) -> String {
        let rank = match first.rank() {
            0 => self.rng.choice([1, 1, 1, 2, 3]).unwrap(),
            most => self.rng.usize(1..=most).max(self.rng.usize(1..=most)),
        };
        let mut sinks = Sinks::default();
        if (rank, first.rank()) == (2, 2) && self.rng.u8(..8) == 0 {
            self.update(true, &[first.scalar.into()], 2, &mut sinks);
        } else {
            self.sink(rank, first, &mut sinks);
            while self.rng.u8(..4) == 0 {
                let result_rank = self.rng.choice([0, rank, rank, (rank + 1).min(6)]).unwrap();
                let result = Type::new(self.scalar(), result_rank);
                self.sink(rank, result, &mut sinks);
            }
        }
        let extents: Vec<_> = (0..rank).map(|_| self.extent()).collect();
        let sweep = self.scoped(|this| {
            let bind = |extent| format!("{} in {extent}", this.define(&[Type::INDEX]));
            let ranges = extents.iter().map(bind).collect::<Vec<_>>().join(", ");
            let body = this.block("yield", &sinks.takes);
            format!("sweep {ranges} {body} -> {}", sinks.texts.join(", "))
        });
        self.emit(&sinks.gives, sweep)
    }

    /// Adds a sink, to a sweep of `rank`, whose first result is a `first`.
    fn sink(&mut self, rank: usize, first: Type, sinks: &mut Sinks) {
        let mut fields: Vec<Type> = self.some(2, |this| this.scalar().into());
        fields[0] = first.scalar.into();
        let kind = if first.rank() == 1 { self.rng.u8(..12) } else { u8::MAX };
        let (text, takes) = match kind {
            0 | 1 => return self.update(kind == 0, &fields, 1, sinks),
            2 => (format!("compact({})", fields.len()), [&[Type::BOOL], &fields[..]].concat()),
            3 => (self.fold("scan", &fields), fields.clone()),
            4 => (self.fold("scan_exclusive", &fields), fields.clone()),
            _ if !first.is_array() => (self.fold("reduce", &fields), fields.clone()),
            _ => {
                fields.truncate(1);
                let inner = if kind == 5 { 1 } else { first.rank() - rank };
                let extents: Vec<_> = (0..inner).map(|_| self.extent()).collect();
                let text = match (kind, inner) {
                    (5, _) => format!("runs({})", self.value(Type::new(ScalarType::I64, 1))),
                    (_, 0) => "store".into(),
                    _ => format!("rows({})", extents.join(", ")),
                };
                (text, vec![Type::new(first.scalar, inner)])
            }
        };
        sinks.texts.push(text);
        sinks.takes.extend(takes);
        sinks.gives.extend(fields.iter().map(|field| Type::new(field.scalar, first.rank())));
    }

    fn fold(&mut self, name: &str, fields: &[Type]) -> String {
        format!("{name}({}) {}", self.values(fields), self.operator(fields))
    }

    fn update(&mut self, combines: bool, fields: &[Type], rank: usize, sinks: &mut Sinks) {
        let arrays: Vec<_> = fields.iter().map(|field| Type::new(field.scalar, rank)).collect();
        let names = self.values(&arrays);
        sinks.texts.push(match combines {
            true => format!("bins({names}) {}", self.operator(fields)),
            false => format!("scatter({names})"),
        });
        sinks.takes.extend([&[Type::INDEX], fields].concat());
        sinks.gives.extend(arrays);
    }

    fn operator(&mut self, fields: &[Type]) -> String {
        if fields.len() == 1 && self.rng.u8(..4) > 0 {
            let names = match fields[0] {
                Type::BOOL => &["and", "or", "xor", "lt"][..],
                _ => &["add", "add", "add", "max", "min", "mul", "div"],
            };
            return self.rng.choice(names).unwrap().to_string();
        }
        self.scoped(|this| {
            format!("|{}| {}", this.define(&fields.repeat(2)), this.block("yield", fields))
        })
    }
}
