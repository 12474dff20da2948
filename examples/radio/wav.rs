//! A WAV file of 16-bit mono, which gets its header and its name only once it is whole.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

const HEADER: u32 = 44;

pub struct Wav(NamedTempFile);

impl Wav {
    /// Starts one in the folder of `path`.
    pub fn beside(path: &Path) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let mut file = Builder::new()
            .prefix("radio-")
            .suffix(".part")
            .make_in(folder, |name| File::create_new(name))?;
        file.write_all(&[0; HEADER as usize])?;
        Ok(Self(file))
    }

    /// Where the samples go.
    pub fn samples(&mut self) -> &mut File {
        self.0.as_file_mut()
    }

    /// Gives the number of samples.
    pub fn finish(mut self, path: &Path, rate: u32) -> io::Result<u32> {
        let length = u32::try_from(self.0.stream_position()?);
        let length = length.map_err(|_| io::Error::other("a WAV file holds at most 4 GiB"))?;
        // PCM and one channel; the samples and bytes in a second; a sample's bytes and bits.
        let format = [16, 1 | 1 << 16, rate, 2 * rate, 2 | 16 << 16].map(u32::to_le_bytes).concat();
        let [rest, data] = [length - 8, length - HEADER].map(u32::to_le_bytes);
        self.0.rewind()?;
        self.0.write_all(&[b"RIFF", &rest[..], b"WAVEfmt ", &format, b"data", &data].concat())?;
        self.0.persist(path)?;
        Ok((length - HEADER) / 2)
    }
}
