//! The start of an `.npy` file: a Python dictionary with the element type, the order and the shape.

use nikola_lang::table::{MAX_RANK, ScalarType};
use std::io::{self, Read};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own reader stops at 10,000.
const LONGEST: usize = 1 << 16;
/// Elements start at a multiple of this in a file that nikola writes.
const ALIGNMENT: u64 = 64;

pub struct Header {
    pub ty: ScalarType,
    pub shape: Vec<usize>,
    pub is_fortran: bool,
    /// Whether its bytes are in the other order than this machine's.
    pub is_swapped: bool,
    /// Its own length in the file.
    pub bytes: u64,
}

pub fn malformed(why: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.into())
}

/// As in `f4`.
fn type_code(ty: ScalarType) -> String {
    let kind = if ty == ScalarType::Bool { "b" } else { &ty.name()[..1] };
    format!("{kind}{}", ty.size())
}

/// As in `float32`.
pub fn numpy_name(ty: ScalarType) -> String {
    match &ty.name()[..1] {
        "f" => format!("float{}", ty.bits()),
        "i" => format!("int{}", ty.bits()),
        "u" => format!("uint{}", ty.bits()),
        _ => "bool".into(),
    }
}

fn take(reader: &mut dyn Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(count as u64).read_to_end(&mut bytes)?;
    if bytes.len() < count { Err(malformed("it is cut short, in its header")) } else { Ok(bytes) }
}

impl Header {
    pub fn read(reader: &mut dyn Read) -> io::Result<Self> {
        let start = take(reader, MAGIC.len() + 2)?;
        let width = match start.strip_prefix(MAGIC) {
            None => return Err(malformed("it is not an array as `numpy.save` writes them")),
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some(version) => {
                let (major, minor) = (version[0], version[1]);
                return Err(malformed(format!("it has version {major}.{minor}, not 1.0 to 3.0")));
            }
        };
        let length = take(reader, width)?.iter().rfold(0, |high, &low| high << 8 | low as usize);
        if length > LONGEST {
            return Err(malformed(format!("its header claims {length} bytes; the most is 65536")));
        }
        let text = take(reader, length)?;
        Self::parse(&String::from_utf8_lossy(&text), (start.len() + width + length) as u64)
    }

    fn parse(text: &str, bytes: u64) -> io::Result<Self> {
        let text: String = text.split_whitespace().collect::<String>().replace('"', "'");
        let unreadable = |key: &str| malformed(format!("its header has no readable `{key}`"));
        let value = |key: &str, open: &str, ends: &[char]| {
            let [_, rest] = text.split(&format!("'{key}':")).collect::<Vec<_>>()[..] else {
                return Err(unreadable(key));
            };
            let value = rest.strip_prefix(open).and_then(|rest| rest.split_once(ends));
            value.map(|(value, _)| value).ok_or_else(|| unreadable(key))
        };
        if text.contains("'descr':[") {
            return Err(malformed("its elements are records; save each field as its own array"));
        }
        let description = value("descr", "'", &['\''])?;
        let code = description.strip_prefix(['<', '>', '|', '=']).unwrap_or(description);
        let ty =
            ScalarType::ALL.into_iter().find(|&ty| type_code(ty) == code).ok_or_else(|| {
                malformed(format!(
                    "its dtype is `{description:.20}`; nikola has bool, integers of 8 to 64 bits, \
                 float32 and float64"
                ))
            })?;
        let is_fortran = match value("fortran_order", "", &[',', '}'])? {
            "True" => true,
            "False" => false,
            _ => return Err(unreadable("fortran_order")),
        };
        // Python 2 ended its long integers with `L`.
        let extent = |digits: &str| digits.trim_end_matches('L').parse().ok();
        let shape: Option<Vec<usize>> =
            value("shape", "(", &[')'])?.split_terminator(',').map(extent).collect();
        let shape = shape.ok_or_else(|| unreadable("shape"))?;
        if shape.len() > MAX_RANK {
            return Err(malformed(format!("it has rank {}; the most is {MAX_RANK}", shape.len())));
        }
        let other_order = if cfg!(target_endian = "little") { '>' } else { '<' };
        Ok(Self { ty, shape, is_fortran, is_swapped: description.starts_with(other_order), bytes })
    }

    /// The bytes of its elements, if they can be counted.
    pub fn data_bytes(&self) -> Option<u64> {
        let times = |bytes: u64, &extent: &usize| bytes.checked_mul(extent as u64);
        self.shape.iter().try_fold(self.ty.size() as u64, times)
    }
}

/// The header of an array that starts at byte `offset` of its file.
pub fn encode(ty: ScalarType, shape: &[usize], offset: u64) -> Vec<u8> {
    let order = match ty.size() {
        1 => '|',
        _ if cfg!(target_endian = "little") => '<',
        _ => '>',
    };
    let extents = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let mut text = format!(
        "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({extents}{comma}), }}",
        type_code(ty)
    );
    let end = offset + (MAGIC.len() + 4 + text.len() + 1) as u64;
    text += &" ".repeat((end.next_multiple_of(ALIGNMENT) - end) as usize);
    text.push('\n');
    [MAGIC, &[1, 0], &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat()
}
