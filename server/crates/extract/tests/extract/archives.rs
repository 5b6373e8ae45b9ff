use cothread_extract::{Error, Kind};
use image::ImageFormat;

use crate::build::{gzip, image, patched, pdf, tar, tar_header, zip};
use crate::pdf::HELLO;
use crate::{about, read};

#[tokio::test]
async fn an_archive_gives_its_listing_and_then_each_text() {
    let (report, logo) = (pdf(&[HELLO], ""), image(2, 2, ImageFormat::Png));
    let files: [(&str, &[u8]); 4] =
        [("文档/a\nb.txt", b"one"), ("old.txt", b"fine\ncaf\xe9"), ("logo.png", &logo), ("report.pdf", &report)];
    let expected = format!(
        "- 文档/a b.txt (3 bytes)\n- old.txt (9 bytes)\n- logo.png ({} bytes)\n- report.pdf ({} bytes)\n\n\
         # File: 文档/a b.txt\none\n\n# File: old.txt\n[Not read. {}]\n\n# File: report.pdf\n\n## Page 1\nHello\n",
        logo.len(),
        report.len(),
        Error::Encoding { line: 2 },
    );
    for (bytes, label) in [(zip(&files), "zip"), (gzip(&tar(&files)), "tar.gz"), (tar(&files), "tar")] {
        let (found, text) = read("files", bytes).await.unwrap();
        assert_eq!((found.kind, found.about), (Kind::Archive, format!("{label}, 4 files")));
        assert_eq!(text, expected);
    }
    assert!(read("log.gz", gzip(b"started")).await.unwrap().1.ends_with("\nstarted"));
    assert_eq!(about("empty.zip", zip(&[("", ""); 0])).await, "zip, 0 files");
}

#[tokio::test]
async fn only_one_level_of_nesting_is_opened() {
    let inner = gzip(&tar(&[("near.txt", b"reached"), ("deep.zip", &zip(&[("far.txt", "buried")]))]));
    let (_, text) = read("a.zip", zip(&[("inner.tgz", inner)])).await.unwrap();
    assert!(text.contains("# File: inner.tgz/near.txt\nreached\n"), "{text}");
    assert!(text.ends_with("# File: inner.tgz/deep.zip\n[archive nested too deep, not opened]\n"), "{text}");
}

#[tokio::test]
async fn bombs_are_refused_by_their_stated_sizes() {
    let stating = |bytes: u32| patched(zip(&[("a.txt", "x".repeat(9000))]), 24, &bytes.to_le_bytes());
    let huge_tar = gzip(tar_header("a.txt", 5 << 30).as_bytes());
    let two_halves = zip(&[("a.zip", stating(600 << 20)), ("b.zip", stating(600 << 20))]);
    for bomb in [stating(2 << 30), huge_tar, two_halves] {
        assert_eq!(read("bomb", bomb).await, Err(Error::UnpacksTooLarge));
    }
    let (_, text) = read("lie.zip", stating(10)).await.unwrap();
    assert!(text.ends_with(&format!("[Not read. {}]\n", Error::Damaged)), "{text}");
    assert_eq!(read("many.tar", tar(&vec![("a", &b""[..]); 10_001])).await, Err(Error::TooManyEntries));
}

#[tokio::test]
async fn text_is_cut_at_the_limit_between_characters() {
    let (found, text) =
        read("a.tar", tar(&[("a.txt", "补".repeat(23 << 20).as_bytes()), ("b.txt", b"late")])).await.unwrap();
    assert!(found.cut && (64 << 20) - found.text_bytes < 3);
    assert!(text.starts_with("- a.txt (72,351,744 bytes)\n- b.txt (4 bytes)\n") && text.ends_with('补'));
}

#[tokio::test]
async fn unreadable_archives_name_their_cause() {
    let whole = zip(&[("a.txt", "one")]);
    assert_eq!(read("a.zip", patched(whole.clone(), 8, &[1])).await, Err(Error::Encrypted));
    assert!(
        read("a.zip", patched(whole.clone(), 10, &[12])).await.unwrap().1.contains(&Error::Compression.to_string())
    );
    assert_eq!(read("a.zip", &whole[..whole.len() - 30]).await, Err(Error::Damaged));
    let whole = gzip(&tar(&[("a.txt", b"one")]));
    assert_eq!(read("a.tgz", &whole[..whole.len() - 4]).await, Err(Error::Damaged));
}
