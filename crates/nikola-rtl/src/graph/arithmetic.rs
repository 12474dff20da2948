//! Exact arithmetic on nodes. Each works out its range, and makes nothing that the ranges decide.

use super::{Graph, NodeId, Op, Range};
use crate::operators::Operator;

/// The signed bits that one DSP multiplies.
const DSP_BITS: u32 = 18;

impl Graph {
    fn ranges(&self, a: NodeId, b: NodeId) -> (Range, Range) {
        (self[a].range, self[b].range)
    }

    /// `node` as another and a constant.
    fn offset(&self, node: NodeId) -> (NodeId, i128) {
        let constant =
            (self[node].op == Op::Add).then(|| self.value_of(self[node].args[1])).flatten();
        constant.map_or((node, 0), |constant| (self[node].args[0], constant))
    }

    pub fn plus(&mut self, a: NodeId, constant: i128) -> NodeId {
        let (base, offset) = self.offset(a);
        let (sum, Range(least, most)) = (offset + constant, self[base].range);
        let addend = self.constant(sum);
        if sum == 0 {
            base
        } else {
            self.node(Op::Add, &[base, addend], Range(least + sum, most + sum))
        }
    }

    pub fn add(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.value_of(a), self.value_of(b), self.ranges(a, b)) {
            (_, Some(constant), _) => self.plus(a, constant),
            (Some(constant), ..) => self.plus(b, constant),
            (.., (x, y)) => self.node(Op::Add, &[a, b], Range(x.0 + y.0, x.1 + y.1)),
        }
    }

    /// Adds the two that come first, again and again, so that the sum comes as early as it can.
    pub fn sum(&mut self, mut terms: Vec<NodeId>) -> NodeId {
        while terms.len() > 1 {
            terms.sort_by_key(|&term| {
                std::cmp::Reverse((!self.is_steady(term), self[term].clock, self[term].arrival))
            });
            let pair = terms.split_off(terms.len() - 2);
            terms.push(self.add(pair[0], pair[1]));
        }
        terms.pop().unwrap_or_else(|| self.constant(0))
    }

    pub fn sub(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.value_of(b), self.offset(a), self.offset(b), self.ranges(a, b)) {
            (Some(constant), ..) => self.plus(a, -constant),
            (_, (x, more), (y, less), _) if x == y => self.constant(more - less),
            (.., (x, y)) => self.node(Op::Sub, &[a, b], Range(x.0 - y.1, x.1 - y.0)),
        }
    }

    pub fn negate(&mut self, a: NodeId) -> NodeId {
        let zero = self.constant(0);
        self.sub(zero, a)
    }

    /// A number that equals the product in its low `bits`, which is the product itself if that fits.
    pub fn mul(&mut self, a: NodeId, b: NodeId, bits: u32) -> NodeId {
        for (factor, other) in [(a, b), (b, a)] {
            match self.value_of(factor) {
                Some(0) => return factor,
                Some(power) if power.unsigned_abs().is_power_of_two() => {
                    let shifted = self.shift(other, power.trailing_zeros() as i32);
                    return if power > 0 { shifted } else { self.negate(shifted) };
                }
                _ => {}
            }
        }
        let (left, right) = (self.digits(a), self.digits(b));
        let mut terms = Vec::new();
        for (&(x, x_place), &(y, y_place)) in
            left.iter().flat_map(|x| right.iter().map(move |y| (x, y)))
        {
            if x_place + y_place < bits {
                let product = self.node(Op::Mul, &[x, y], self[x].range.times(self[y].range));
                terms.push(self.shift(product, (x_place + y_place) as i32));
            }
        }
        let (product, (x, y)) = (self.sum(terms), self.ranges(a, b));
        let exact =
            (x.bits() + y.bits() <= 120).then(|| x.times(y)).filter(|exact| exact.bits() <= bits);
        exact.map_or(product, |exact| self.assume(product, exact))
    }

    /// The pieces of `node` that each fit a DSP, with their places.
    fn digits(&mut self, mut node: NodeId) -> Vec<(NodeId, u32)> {
        let mut digits = Vec::new();
        loop {
            let place = digits.len() as u32 * (DSP_BITS - 1);
            if Range::of_bits(DSP_BITS, true).holds(self[node].range) {
                digits.push((node, place));
                return digits;
            }
            digits.push((self.bits(node, 0, DSP_BITS - 1), place));
            node = self.shift(node, 1 - DSP_BITS as i32);
        }
    }

    /// `a * 2^by`, rounded down.
    pub fn shift(&mut self, a: NodeId, by: i32) -> NodeId {
        let moved = |value: i128| if by > 0 { value << by } else { value >> -by };
        let range = Range(moved(self[a].range.0), moved(self[a].range.1));
        if by == 0 { a } else { self.node(Op::Shift(by), &[a], range) }
    }

    /// The low bits of `a`, read as those of `whole`.
    pub fn wrap(&mut self, a: NodeId, whole: Range) -> NodeId {
        match self.value_of(a) {
            _ if whole.holds(self[a].range) => a,
            Some(value) => {
                self.constant((value - whole.0).rem_euclid(whole.1 - whole.0 + 1) + whole.0)
            }
            None => self.node(Op::Narrow, &[a], whole),
        }
    }

    /// `a`, where it is known to be in `range`. Elsewhere it is junk.
    pub fn assume(&mut self, a: NodeId, range: Range) -> NodeId {
        let own = self[a].range;
        let both = Range(own.0.clamp(range.0, range.1), own.1.clamp(range.0, range.1));
        if both == own { a } else { self.node(Op::Narrow, &[a], both) }
    }

    pub fn bits(&mut self, a: NodeId, low: u32, count: u32) -> NodeId {
        let shifted = self.shift(a, -(low as i32));
        self.wrap(shifted, Range::of_bits(count, false))
    }

    /// `&`, `|` or `^`.
    pub fn bitwise(&mut self, symbol: &'static str, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = if self.value_of(a).is_some() { (b, a) } else { (a, b) };
        let (x, y) = self.ranges(a, b);
        match (symbol, self.value_of(a), self.value_of(b)) {
            ("&", Some(x), Some(y)) => return self.constant(x & y),
            ("|", Some(x), Some(y)) => return self.constant(x | y),
            ("^", Some(x), Some(y)) => return self.constant(x ^ y),
            ("&" | "|", ..) if a == b => return a,
            ("|" | "^", _, Some(0)) => return a,
            ("|", _, Some(1)) if x == Range::BIT => return b,
            ("&", _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                return self.wrap(a, Range(0, mask));
            }
            _ => {}
        }
        let masks = [x, y].into_iter().filter(|range| symbol == "&" && !range.is_signed());
        let range = masks.map(|mask| mask.1).min().map_or(x.or(y).filled(), |most| Range(0, most));
        self.node(Op::Bitwise(symbol), &[a, b], range)
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.bitwise("&", a, b)
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.bitwise("|", a, b)
    }

    pub fn flip(&mut self, a: NodeId, mask: i128) -> NodeId {
        let mask = self.constant(mask);
        match (&self[a].op, &self[a].args[..]) {
            (Op::Bitwise("^"), &[inner, same]) if same == mask => inner,
            _ => self.bitwise("^", a, mask),
        }
    }

    pub fn not(&mut self, a: NodeId) -> NodeId {
        self.flip(a, 1)
    }

    pub fn all(&mut self, conditions: &[NodeId]) -> NodeId {
        self.tree(conditions, &mut Self::and).unwrap_or_else(|| self.constant(1))
    }

    pub fn any(&mut self, conditions: &[NodeId]) -> NodeId {
        self.tree(conditions, &mut Self::or).unwrap_or_else(|| self.constant(0))
    }

    /// Combines neighbours, and then their results.
    pub fn tree<T: Clone>(
        &mut self,
        items: &[T],
        combine: &mut impl FnMut(&mut Self, T, T) -> T,
    ) -> Option<T> {
        if items.len() <= 1 {
            return items.first().cloned();
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (left, right) = (self.tree(left, combine)?, self.tree(right, combine)?);
        Some(combine(self, left, right))
    }

    pub fn less(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (x, y) = self.ranges(a, b);
        match (self.value_of(a), self.value_of(b)) {
            _ if x.1 < y.0 || x.0 >= y.1 || a == b => self.constant((x.1 < y.0).into()),
            (_, Some(limit)) => self.is_below(a, limit),
            (Some(limit), _) => self.is_at_least(b, limit + 1),
            _ => self.node(Op::Less, &[a, b], Range::BIT),
        }
    }

    pub fn is_below(&mut self, a: NodeId, limit: i128) -> NodeId {
        let (base, offset) = self.offset(a);
        let (limit, range) = (limit - offset, self[base].range);
        match limit {
            _ if range.1 < limit || range.0 >= limit => self.constant((range.1 < limit).into()),
            0 => self.bits(base, range.bits() - 1, 1),
            // The tests of one counter against many small limits then share most of their logic.
            1..=255 if !range.is_signed() && range.bits() > 8 => {
                let level = if limit < 16 { 4 } else { 8 };
                let (high, low) = (self.shift(base, -level), self.bits(base, 0, level as u32));
                let (is_small, is_below) = (self.is(high, 0), self.is_below(low, limit));
                self.and(is_small, is_below)
            }
            _ => {
                let limit = self.constant(limit);
                self.node(Op::Less, &[base, limit], Range::BIT)
            }
        }
    }

    pub fn is_at_least(&mut self, a: NodeId, limit: i128) -> NodeId {
        let is_below = self.is_below(a, limit);
        self.not(is_below)
    }

    pub fn equal(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match self.ranges(a, b) {
            (x, y) if a == b || x.1 < y.0 || y.1 < x.0 => self.constant((a == b).into()),
            _ => self.node(Op::Equal, &[a.min(b), a.max(b)], Range::BIT),
        }
    }

    pub fn is(&mut self, a: NodeId, value: i128) -> NodeId {
        let value = self.constant(value);
        self.equal(a, value)
    }

    pub fn choose(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        match self.value_of(condition) {
            Some(0) => no,
            None if self.value_of(no) == Some(0) && self.is_zero_unless(yes, condition, 6) => yes,
            None if yes != no => {
                self.node(Op::Choose, &[condition, yes, no], self[yes].range.or(self[no].range))
            }
            _ => yes,
        }
    }

    /// Whether `node` is zero wherever `condition` fails, as a tap before a stream's start is.
    fn is_zero_unless(&self, node: NodeId, condition: NodeId, depth: usize) -> bool {
        let is_zero = |&arg: &NodeId| depth > 0 && self.is_zero_unless(arg, condition, depth - 1);
        self[node].range.holds(Range(0, 0))
            && match self[node].op {
                Op::Constant => true,
                Op::Mul => self[node].args.iter().any(is_zero),
                Op::Add | Op::Sub | Op::Shift(_) | Op::Narrow => {
                    self[node].args.iter().all(is_zero)
                }
                _ => self.zero_unless.contains(&[node, condition]),
            }
    }

    pub fn choose_each(&mut self, condition: NodeId, yes: &[NodeId], no: &[NodeId]) -> Vec<NodeId> {
        yes.iter().zip(no).map(|(&yes, &no)| self.choose(condition, yes, no)).collect()
    }

    /// `items[index]`, or any of them if there is no such item.
    pub fn pick(&mut self, index: NodeId, items: &[NodeId]) -> NodeId {
        if let [item] = items {
            return *item;
        }
        let level = (items.len() - 1).ilog2();
        let (low, high) = items.split_at(1 << level);
        let (is_high, low, high) =
            (self.bits(index, level, 1), self.pick(index, low), self.pick(index, high));
        self.choose(is_high, high, low)
    }

    pub fn least(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (is_b, (x, y)) = (self.less(b, a), self.ranges(a, b));
        let least = self.choose(is_b, b, a);
        self.assume(least, Range(x.0.min(y.0), x.1.min(y.1)))
    }

    pub fn greatest(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (is_b, (x, y)) = (self.less(a, b), self.ranges(a, b));
        let greatest = self.choose(is_b, b, a);
        self.assume(greatest, Range(x.0.max(y.0), x.1.max(y.1)))
    }

    /// `value` in the last beat before this one for which `when` held.
    pub fn held(&mut self, value: NodeId, when: NodeId) -> NodeId {
        self.node(Op::Held, &[value, when], self[value].range)
    }

    pub fn operate(
        &mut self,
        operator: Operator,
        operands: &[(NodeId, u32)],
        range: Range,
    ) -> NodeId {
        let (args, widths): (Vec<_>, _) = operands.iter().copied().unzip();
        self.node(Op::Operator(operator.into(), widths), &args, range)
    }
}
