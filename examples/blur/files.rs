//! Reading and writing pictures.

use crate::common::Result;
use crate::gaussian::Pixel;
use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};
use nikola::Tensor;
use std::fs;
use std::io::Cursor;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// A small file can claim any size, and blurring takes tens of bytes for each pixel.
const MOST_PIXELS: u64 = 120_000_000;

pub struct Picture {
    pub pixels: Tensor<Pixel, 2>,
    /// The ICC profile, which says what the colours mean.
    pub profile: Option<Vec<u8>>,
}

/// Reads a PNG or a JPEG of any depth and colour type, and turns it upright.
pub fn read(path: &Path) -> Result<Picture> {
    let bytes = fs::read(path)?;
    let format = match image::guess_format(&bytes) {
        Ok(ImageFormat::Jpeg) if !reaches_its_end(&bytes) => Err("the JPEG is cut short")?,
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        _ => Err("it is not a PNG or JPEG picture")?,
    };
    let damaged = |why| format!("the picture is damaged or cut short ({why})");
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        Err(format!("{width}x{height} is over the limit of {MOST_PIXELS} pixels"))?;
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    // A profile for grey or for inks would not describe what is written.
    let is_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
    let profile = decoder.icc_profile().map_err(damaged)?.filter(is_rgb);

    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let shape = [image.height() as usize, image.width() as usize];
    let pixels = Tensor::new(shape, image.into_rgba8().as_chunks().0.to_vec())?;
    Ok(Picture { pixels, profile })
}

/// Whether a JPEG has its end marker. The decoder would fill in a missing part without a word.
fn reaches_its_end(mut jpeg: &[u8]) -> bool {
    loop {
        let skip = match *jpeg {
            [] => return false,
            [0xFF, 0xD9, ..] => return true,
            // A segment is skipped whole, since it may hold a thumbnail with an end of its own.
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            _ => 1,
        };
        jpeg = jpeg.get(skip..).unwrap_or_default();
    }
}

/// Writes an 8-bit PNG with alpha.
pub fn write(path: &Path, Picture { pixels, profile }: Picture) -> Result<()> {
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile)?;
    }
    let [height, width] = pixels.shape().map(|extent| extent as u32);
    encoder.write_image(
        pixels.as_slice().as_flattened(),
        width,
        height,
        ExtendedColorType::Rgba8,
    )?;
    Ok(fs::write(path, png)?)
}

/// Whether two paths lead to one file, by whatever spelling or link.
pub fn are_same(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}
