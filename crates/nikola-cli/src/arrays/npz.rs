//! `.npz` files: a zip archive with an `.npy` file for each name.

use super::header::{self, malformed};
use super::npy::{self, Check};
use flate2::read::DeflateDecoder;
use nikola::AnyArray;
use nikola_lang::table::ScalarType;
use rawzip::{
    CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder, ZipArchiveWriter,
};
use std::fs::File;
use std::io::{self, Read, Write};

pub const MAGIC: &[u8] = b"PK";

/// Any archive may expand to this many bytes, and a larger one to [`MOST_EXPANSION`] times its own.
const FREE_BYTES: u64 = 256 << 20;
const MOST_EXPANSION: u64 = 20;

pub struct Archive {
    zip: ZipArchive<FileReader>,
    members: Vec<Member>,
    /// How many more bytes may be read from it.
    allowance: u64,
}

struct Member {
    name: String,
    method: CompressionMethod,
    place: ZipArchiveEntryWayfinder,
}

fn damaged(why: rawzip::Error) -> io::Error {
    malformed(format!("this archive is cut short or damaged ({why})"))
}

impl Archive {
    /// It reads only the list of names.
    pub fn open(file: File) -> io::Result<Self> {
        let about = file.metadata()?;
        if !about.is_file() {
            return Err(malformed("an archive must be a plain file, and not a pipe"));
        }
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let zip = ZipArchive::from_file(file, &mut buffer).map_err(damaged)?;
        let (mut entries, mut members) = (zip.entries(&mut buffer), Vec::new());
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let path = entry.file_path();
            if let Some(name) = String::from_utf8_lossy(path.as_ref()).strip_suffix(".npy") {
                let (method, place) = (entry.compression_method(), entry.wayfinder());
                members.push(Member { name: name.into(), method, place });
            }
        }
        let allowance = about.len().saturating_mul(MOST_EXPANSION).max(FREE_BYTES);
        Ok(Self { zip, members, allowance })
    }

    pub fn names(&self) -> Vec<String> {
        self.members.iter().map(|member| member.name.clone()).collect()
    }

    pub fn read(&mut self, number: usize, check: Check) -> io::Result<AnyArray> {
        let Member { method, place, .. } = self.members[number];
        let bytes = place.uncompressed_size_hint();
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(|| {
            malformed(format!(
                "it claims {bytes} bytes, and an archive may expand to {} MiB, or to \
                 {MOST_EXPANSION} times its size; save so regular an array with `numpy.savez`",
                FREE_BYTES >> 20
            ))
        })?;
        let entry = self.zip.get_entry(place).map_err(damaged)?;
        let reader: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            other => return Err(malformed(format!("it is packed by {other}, and not deflated"))),
        };
        npy::read(&mut entry.verifying_reader(reader), Some(bytes), check)
    }
}

/// An array that is to be written.
pub struct Entry<'a> {
    pub name: &'a str,
    pub ty: ScalarType,
    pub shape: &'a [usize],
    pub bytes: &'a [u8],
}

/// Stores the arrays as they are, and gives the aligned offset of each one's elements in the file.
pub fn write(out: &mut dyn Write, entries: &[Entry]) -> io::Result<Vec<u64>> {
    let mut zip = ZipArchiveWriter::new(out);
    let mut offsets = Vec::new();
    for Entry { name, ty, shape, bytes } in entries {
        let name = format!("{name}.npy");
        let (mut member, settings) = zip.new_file(&*name).start().map_err(io::Error::other)?;
        let start = member.stream_offset();
        let header = header::encode(*ty, shape, start);
        offsets.push(start + header.len() as u64);
        let mut writer = settings.wrap(&mut member);
        writer.write_all(&header)?;
        writer.write_all(bytes)?;
        let (_, sums) = writer.finish().map_err(io::Error::other)?;
        member.finish(sums).map_err(io::Error::other)?;
    }
    zip.finish().map_err(io::Error::other)?;
    Ok(offsets)
}
