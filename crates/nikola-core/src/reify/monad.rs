//! The control half of the R monad: delimited, multi-shot continuations.
//!
//! A continuation is an immutable list of frames in an arena. Capturing one copies a pointer, so it
//! can be resumed any number of times; running one is a loop, so the stack never grows; and
//! dropping the arena frees them all without recursion.

use typed_arena::Arena;

pub struct Link<'a, F> {
    frame: F,
    rest: Continuation<'a, F>,
}

/// What is left to do up to the nearest [`reset`](Control::reset), innermost first.
pub struct Continuation<'a, F>(Option<&'a Link<'a, F>>);

impl<F> Clone for Continuation<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Continuation<'_, F> {}

pub struct Control<'a, F> {
    arena: &'a Arena<Link<'a, F>>,
    current: Continuation<'a, F>,
    /// What waits outside each open `reset`.
    outside: Vec<Continuation<'a, F>>,
}

impl<'a, F> Control<'a, F> {
    pub fn new(arena: &'a Arena<Link<'a, F>>) -> Self {
        Self { arena, current: Continuation(None), outside: Vec::new() }
    }

    /// Monadic bind: `frame` will receive the result of what runs next.
    pub fn then(&mut self, frame: F) {
        self.current = Continuation(Some(self.arena.alloc(Link { frame, rest: self.current })));
    }

    /// Delimits what runs next: a `shift` in it captures no further than here.
    pub fn reset(&mut self) {
        self.outside.push(self.current);
        self.current = Continuation(None);
    }

    /// Takes the continuation up to the nearest `reset`. What runs next answers for that `reset`.
    pub fn shift(&mut self) -> Continuation<'a, F> {
        std::mem::replace(&mut self.current, Continuation(None))
    }

    /// Sends the result of what runs next to `continuation`, under a `reset` of its own.
    pub fn resume(&mut self, continuation: Continuation<'a, F>) {
        self.reset();
        self.current = continuation;
    }

    /// The frame that receives a result. `None` when the outermost computation has ended.
    pub fn pop(&mut self) -> Option<&'a F> {
        loop {
            match self.current.0 {
                Some(link) => {
                    self.current = link.rest;
                    return Some(&link.frame);
                }
                None => self.current = self.outside.pop()?,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    enum Frame<'a> {
        Add(i32),
        Times(i32),
        Resume(Continuation<'a, Frame<'a>>),
    }

    /// `1 + reset(10 * shift(k => k(k(2))))`
    #[test]
    fn a_continuation_is_delimited_and_runs_twice() {
        let arena = Arena::new();
        let mut control = Control::new(&arena);
        control.then(Frame::Add(1));
        control.reset();
        control.then(Frame::Times(10));
        let k = control.shift();
        control.then(Frame::Resume(k));
        control.resume(k);
        let mut value = 2;
        while let Some(frame) = control.pop() {
            match *frame {
                Frame::Add(n) => value += n,
                Frame::Times(n) => value *= n,
                Frame::Resume(k) => control.resume(k),
            }
        }
        assert_eq!(value, 201);
    }
}
