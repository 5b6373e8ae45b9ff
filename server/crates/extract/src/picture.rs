//! Images: their size, and a copy that a model can take.

use std::io::{BufRead, BufReader, Cursor, Seek};

use image::codecs::gif::GifDecoder;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::Error;
use crate::limits::{MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, MAX_PIXELS};
use crate::source::{Source, all_bytes};

/// The media type and extension of a PNG, JPEG, GIF or WebP, told by its first 12 bytes.
pub fn image_type(start: &[u8]) -> Option<(&'static str, &'static str)> {
    match start {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Some(("image/png", "png")),
        [0xff, 0xd8, 0xff, ..] => Some(("image/jpeg", "jpg")),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(("image/gif", "gif")),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(("image/webp", "webp")),
        _ => None,
    }
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Limits(_)) { Self::OutOfMemory } else { Self::Damaged }
    }
}

pub(crate) fn describe(source: &mut dyn Source) -> Result<String, Error> {
    let mut source = BufReader::new(source);
    let (format, mut decoder) = open(&mut source)?;
    let (mut width, mut height) = decoder.dimensions();
    // Exif numbers the orientations that lie on their side from 5 to 8.
    if orientation(&mut decoder).to_exif() >= 5 {
        (width, height) = (height, width);
    }
    let label = if format == ImageFormat::WebP { "WebP".into() } else { format!("{format:?}").to_uppercase() };
    Ok(format!("{label} image, {width} × {height}"))
}

pub(crate) fn for_model(source: &mut dyn Source) -> Result<Vec<u8>, Error> {
    let bytes = all_bytes(source)?;
    image_type(&bytes).ok_or(Error::NotPicture)?;
    // Even a small image is decoded, since a provider refuses a whole request over a broken one.
    let (format, orientation, mut image) = decode(&bytes)?;
    let oversized = image.width().max(image.height()) > MAX_PICTURE_SIDE;
    let animated = format == ImageFormat::Gif && GifDecoder::new(Cursor::new(&bytes))?.into_frames().nth(1).is_some();
    if !oversized && !animated && orientation == Orientation::NoTransforms && bytes.len() <= MAX_PICTURE_BYTES {
        return Ok(bytes);
    }
    if oversized {
        image = image.resize(MAX_PICTURE_SIDE, MAX_PICTURE_SIDE, FilterType::Triangle);
    }
    image.apply_orientation(orientation);
    encode(&image, format != ImageFormat::Jpeg)
}

trait Buffered: BufRead + Seek {}

impl<T: BufRead + Seek> Buffered for T {}

fn open(source: &mut dyn Buffered) -> Result<(ImageFormat, impl ImageDecoder), Error> {
    let reader = ImageReader::new(source).with_guessed_format()?;
    Ok((reader.format().ok_or(Error::NotPicture)?, reader.into_decoder()?))
}

fn orientation(decoder: &mut impl ImageDecoder) -> Orientation {
    decoder.orientation().unwrap_or(Orientation::NoTransforms)
}

fn decode(bytes: &[u8]) -> Result<(ImageFormat, Orientation, DynamicImage), Error> {
    let mut source = Cursor::new(bytes);
    let (format, mut decoder) = open(&mut source)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::TooManyPixels);
    }
    Ok((format, orientation(&mut decoder), DynamicImage::from_decoder(decoder)?))
}

/// PNG keeps the text of a screenshot sharp, so it is tried first unless the image was a JPEG.
fn encode(image: &DynamicImage, lossless: bool) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    if lossless {
        image.write_with_encoder(PngEncoder::new(&mut bytes))?;
        if bytes.len() <= MAX_PICTURE_BYTES {
            return Ok(bytes);
        }
    }
    let opaque = on_white(image);
    for quality in [85, 60, 30] {
        bytes.clear();
        opaque.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality))?;
        if bytes.len() <= MAX_PICTURE_BYTES {
            break;
        }
    }
    Ok(bytes)
}

fn on_white(image: &DynamicImage) -> RgbImage {
    let image = image.to_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8))
    })
}
