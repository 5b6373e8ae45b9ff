use cothread_extract::{Error, Kind, image_type, picture_for_model};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ImageEncoder, ImageFormat, RgbaImage};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::build::image;
use crate::{PLACES, about, file, helper, read};

async fn for_model(bytes: &[u8]) -> Result<(&'static str, Vec<u8>), Error> {
    let _shared = PLACES.read().await;
    picture_for_model(helper(), &file(bytes)).await
}

#[tokio::test]
async fn a_small_image_is_described_and_goes_as_it_is() {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    for (format, label) in [(Png, "PNG"), (Jpeg, "JPEG"), (Gif, "GIF"), (WebP, "WebP")] {
        let bytes = image(8, 6, format);
        assert_eq!(image_type(&bytes[..12]), Some((format.to_mime_type(), format.extensions_str()[0])));
        let (found, text) = read("a.txt", &bytes).await.unwrap();
        assert_eq!((found.kind, found.about, text), (Kind::Image, format!("{label} image, 8 × 6"), String::new()));
        assert_eq!(for_model(&bytes).await, Ok((format.to_mime_type(), bytes)));
    }
}

#[tokio::test]
async fn a_large_photo_is_scaled_and_turned_upright() {
    let turn_right = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut photo = Vec::new();
    let mut encoder = JpegEncoder::new(&mut photo);
    encoder.set_exif_metadata(turn_right.into()).unwrap();
    image::load_from_memory(&image(3136, 32, ImageFormat::Png)).unwrap().write_with_encoder(encoder).unwrap();
    assert_eq!(about("a.jpg", &photo).await, "JPEG image, 32 × 3136");
    let (media_type, bytes) = for_model(&photo).await.unwrap();
    let upright = image::load_from_memory(&bytes).unwrap().into_rgb8();
    assert_eq!((media_type, upright.dimensions()), ("image/jpeg", (16, 1568)));
    assert!(upright[(8, 8)][0] > 200 && upright[(8, 1560)][2] > 200);
}

#[tokio::test]
async fn a_heavy_image_becomes_a_jpeg_on_white() {
    let mut noise = vec![0_u8; 1000 * 1000 * 4];
    StdRng::seed_from_u64(1).fill(&mut noise[1000 * 16 * 4..]);
    let mut png = Vec::new();
    RgbaImage::from_raw(1000, 1000, noise).unwrap().write_with_encoder(PngEncoder::new(&mut png)).unwrap();
    let (media_type, bytes) = for_model(&png).await.unwrap();
    assert!(png.len() > 3_500_000 && bytes.len() <= 3_500_000 && media_type == "image/jpeg");
    assert!(image::load_from_memory(&bytes).unwrap().into_rgb8()[(4, 4)][0] > 250);
}

#[tokio::test]
async fn bad_images_are_refused() {
    assert_eq!(for_model(b"<svg/>").await, Err(Error::NotPicture));
    let png = image(80, 60, ImageFormat::Png);
    assert_eq!(for_model(&png[..png.len() / 2]).await, Err(Error::Damaged));
    let mut gif = image(8, 6, ImageFormat::Gif);
    gif[6..10].fill(0x7f);
    assert_eq!(for_model(&gif).await, Err(Error::TooManyPixels));
}
