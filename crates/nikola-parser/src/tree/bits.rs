//! Fields of any width in bytes: bit k of the stream is bit k mod 8 of byte k div 8.

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// The bits of the last byte that are still free.
    spare: usize,
}

impl Writer {
    /// `value` fits in `width` bits, of which there are at most 64.
    pub fn put(&mut self, value: usize, width: usize) {
        let used = (8 - self.spare) % 8;
        let partial = if used == 0 { None } else { self.bytes.pop() };
        let joined = (value as u128) << used | u128::from(partial.unwrap_or(0));
        self.bytes.extend(&joined.to_le_bytes()[..(used + width).div_ceil(8)]);
        self.spare = (used + width).wrapping_neg() % 8;
    }
}

pub struct Reader<'a> {
    rest: &'a [u8],
    /// The bits of the first byte that have been taken.
    used: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, used: 0 }
    }

    /// `None` if the bytes end too soon.
    pub fn take(&mut self, width: usize) -> Option<usize> {
        let end = self.used + width;
        let bytes = self.rest.get(..end.div_ceil(8))?;
        let joined = bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
        let value = (joined & ((1 << end) - 1)) >> self.used;
        (self.rest, self.used) = (&self.rest[end / 8..], end % 8);
        Some(value as usize)
    }

    pub fn has_only_zeros(&self) -> bool {
        let is_zero = |(first, others): (&u8, &[u8])| {
            first >> self.used == 0 && others.iter().all(|&byte| byte == 0)
        };
        self.rest.split_first().is_none_or(is_zero)
    }
}
