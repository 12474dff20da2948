//! The examples that make pictures.

use crate::run;
use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, ImageBuffer, ImageEncoder, Luma, Rgb, RgbImage, RgbaImage};
use std::fs;
use tempfile::TempDir;

#[test]
fn mandelbrot_draws_the_set() {
    let folder = TempDir::new().unwrap();
    run("mandelbrot", &folder, &[]).unwrap();
    let picture = image::open(folder.path().join("mandelbrot.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (1200, 900));
    assert!(picture == image::imageops::flip_vertical(&picture), "the set is symmetric");
    // The set's area is about 1.507, and the picture is 3.2 wide.
    let black = picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
    let area = black as f64 * (3.2f64 / 1200.0).powi(2);
    assert!((1.50..1.53).contains(&area), "the black area is {area}");

    let error = run("mandelbrot", &folder, &["absent/set.png"]).unwrap_err();
    assert!(error.starts_with("error: cannot write absent/set.png: "), "{error}");
}

/// Blurs the folder's file `name` with a sigma of 1.
fn blur(folder: &TempDir, name: &str) -> RgbaImage {
    run("blur", folder, &[name, "out.png", "--sigma", "1"]).unwrap();
    image::open(folder.path().join("out.png")).unwrap().into_rgba8()
}

/// A JPEG that is white on the left and black on the right, and whose EXIF says to turn it clockwise.
fn sideways_jpeg() -> Vec<u8> {
    let picture = RgbImage::from_fn(64, 32, |x, _| Rgb([if x < 32 { 255 } else { 0 }; 3]));
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    // One entry, orientation 6. It ends as a thumbnail would, with a JPEG's end marker.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0\xFF\xD9";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    picture.write_with_encoder(encoder).unwrap();
    jpeg
}

#[test]
fn blur_softens_its_test_picture_without_the_hidden_colour() {
    let folder = TempDir::new().unwrap();
    run("blur", &folder, &[]).unwrap();
    let picture = image::open(folder.path().join("blurred.png")).unwrap().into_rgba8();
    let rim = picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count();
    assert!(rim > 10_000, "{rim} pixels are partly transparent");
    assert!(picture.pixels().all(|pixel| pixel[3] == 0 || pixel[1] == 40), "green has bled in");
}

#[test]
fn blur_spreads_a_point_into_a_gaussian_at_any_depth() {
    let folder = TempDir::new().unwrap();
    let is_lit = |x, y| (x, y) == (5, 4);
    let grey = GrayImage::from_fn(11, 9, |x, y| Luma([u8::from(is_lit(x, y)) * u8::MAX]));
    let deep = ImageBuffer::from_fn(11, 9, |x, y| Rgb([u16::from(is_lit(x, y)) * u16::MAX; 3]));
    grey.save(folder.path().join("grey.png")).unwrap();
    deep.save(folder.path().join("deep.png")).unwrap();
    for name in ["grey.png", "deep.png"] {
        let picture = blur(&folder, name);
        assert_eq!(picture.dimensions(), (11, 9));
        for (x, y, pixel) in picture.enumerate_pixels() {
            let squared = f64::from(x.abs_diff(5).pow(2) + y.abs_diff(4).pow(2));
            let level = (255.0 * (-0.5 * squared).exp() / std::f64::consts::TAU).round() as u8;
            assert_eq!(pixel.0, [level, level, level, 255], "{name} at {x}, {y}");
        }
    }
}

#[test]
fn blur_reads_a_palette_with_transparency() {
    let folder = TempDir::new().unwrap();
    // Two pixels: transparent green, and opaque red. Each keeps 70% of its own alpha.
    fs::write(folder.path().join("in.png"), include_bytes!("palette.png")).unwrap();
    assert_eq!(blur(&folder, "in.png").into_raw(), [200, 10, 30, 77, 200, 10, 30, 178]);
}

#[test]
fn blur_turns_a_photograph_upright() {
    let folder = TempDir::new().unwrap();
    // The contents decide the format, whatever the name says.
    fs::write(folder.path().join("photo.png"), sideways_jpeg()).unwrap();
    let picture = blur(&folder, "photo.png");
    assert_eq!(picture.dimensions(), (32, 64));
    assert!(picture[(16, 8)][0] > 250 && picture[(16, 56)][0] < 5);
}

#[test]
fn blur_refuses_what_it_cannot_read_and_spares_its_input() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    let (png, jpeg) = (include_bytes!("palette.png"), sideways_jpeg());
    fs::write(path("in.png"), png).unwrap();
    fs::write(path("short.png"), &png[..png.len() - 22]).unwrap();
    fs::write(path("short.jpg"), &jpeg[..jpeg.len() - 20]).unwrap();
    fs::write(path("text.png"), "not a picture").unwrap();
    fs::hard_link(path("in.png"), path("blurred.png")).unwrap();
    let cases = [
        ("absent.png out.png", "cannot read absent.png: No such file"),
        ("short.png out.png", "cannot read short.png: the picture is damaged or cut short"),
        ("short.jpg out.png", "cannot read short.jpg: the JPEG is cut short"),
        ("text.png out.png", "cannot read text.png: it is not a PNG or JPEG"),
        ("in.png ./in.png", "would overwrite the input"),
        ("in.png", "writing blurred.png would overwrite the input"),
        ("in.png out.jpg", "must end in .png"),
        ("in.png absent/out.png --sigma 1", "cannot write absent/out.png: "),
        ("in.png out.png more.png", "unexpected argument `more.png`"),
    ];
    for (line, message) in cases {
        let error = run("blur", &folder, &line.split(' ').collect::<Vec<_>>()).unwrap_err();
        assert!(error.contains(message), "{line}: {error}");
    }
    assert_eq!(fs::read(path("in.png")).unwrap(), png);
    assert!(!path("out.png").exists());
}
