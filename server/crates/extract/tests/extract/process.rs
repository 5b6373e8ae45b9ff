//! What keeps a bad file from harming the server.

use std::time::Duration;

use cothread_extract::{Error, MAX_FILE_BYTES, extract, extract_within};
use image::ImageFormat;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::build::{docx, gzip, image, pdf, pptx, tar, xlsx};
use crate::office::paragraph;
use crate::pdf::HELLO;
use crate::{PLACES, file, helper, read};

/// A gibibyte once unpacked, which takes a while to measure.
fn slow_file() -> std::fs::File {
    file(&gzip(&vec![b'x'; 1 << 20]).repeat(1024))
}

#[tokio::test]
async fn truncated_and_mutated_files_give_text_or_a_cause() {
    let mut random = StdRng::seed_from_u64(7);
    let sheet = xlsx("<row><c><v>1</v></c></row>");
    let archive = gzip(&tar(&[("a.xlsx", &sheet)]));
    for whole in [pdf(&[HELLO], ""), docx(&paragraph("a")), pptx(), sheet, archive, image(8, 6, ImageFormat::Jpeg)] {
        for round in 0..16 {
            let (mut bytes, at) = (whole.clone(), random.random_range(0..whole.len()));
            if round % 4 == 0 {
                bytes.truncate(at);
            } else {
                bytes[at] = random.random();
            }
            let result = read("a", bytes).await;
            assert!(!matches!(result, Err(Error::System(_) | Error::TooSlow)), "{result:?}");
        }
    }
}

#[tokio::test]
async fn limits_on_size_and_time_hold() {
    let (large, text) = (file(b""), file(b"stale"));
    large.set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(extract(helper(), "a", &large, &text).await, Err(Error::TooLarge));
    assert_eq!(extract_within(helper(), "a", &slow_file(), &text, Duration::ZERO).await, Err(Error::TooSlow));
    assert_eq!(text.metadata().unwrap().len(), 0);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_page_that_fills_memory_ends_only_the_child() {
    use flate2::{Compress, Compression, FlushCompress};

    // After a full flush a block stands alone, so it can be repeated: 2 GiB of spaces.
    let mut block = Vec::with_capacity(1 << 20);
    let mut deflate = Compress::new(Compression::default(), false);
    deflate.compress_vec(&vec![b' '; 1 << 20], &mut block, FlushCompress::Full).unwrap();
    let stream = [&[0x78, 0x9c], &block.repeat(2048)[..], &[3, 0]].concat();
    let start = format!(
        "%PDF-1.7\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj 2 0 obj << /Type /Pages /Kids [3 0 R] >> endobj
        3 0 obj << /Type /Page /Contents 4 0 R >> endobj 4 0 obj << /Filter /FlateDecode /Length {} >> stream\n",
        stream.len()
    );
    let bomb = [start.as_bytes(), &stream, b"\nendstream endobj trailer << /Root 1 0 R >>\n%%EOF"].concat();
    assert_eq!(read("a.pdf", bomb).await, Err(Error::OutOfMemory));
}

#[tokio::test]
async fn a_helper_that_is_no_extractor_is_the_servers_fault() {
    for helper in ["/nowhere", "/usr/bin/true"] {
        let task = tokio::spawn(async move { extract(helper.as_ref(), "a", &file(b"a"), &file(b"")).await });
        assert!(matches!(task.await.unwrap(), Err(Error::System(_))));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn two_confined_children_run_at_once_and_die_with_their_futures() {
    use std::fs::{read_dir, read_to_string};

    let children = || -> Vec<std::path::PathBuf> {
        let ids = read_to_string("/proc/thread-self/children").unwrap();
        let folders = ids.split_whitespace().map(|id| std::path::Path::new("/proc").join(id));
        folders.filter(|folder| read_to_string(folder.join("stat")).is_ok_and(|stat| !stat.contains(") Z"))).collect()
    };
    let limit = |child: &std::path::Path, name: &str| -> Option<u64> {
        let limits = read_to_string(child.join("limits")).ok()?;
        limits.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
    };
    let _alone = PLACES.write().await;
    let pause = || tokio::time::sleep(Duration::from_millis(2));
    let (slow, text) = (slow_file(), file(b""));
    let start = || extract(helper(), "a", &slow, &text);
    let watch = async {
        while children().iter().filter(|child| limit(child, "Max open files") == Some(0)).count() < 2 {
            pause().await;
        }
        assert_eq!(children().len(), 2);
        let child = &children()[0];
        assert_eq!(read_to_string(child.join("environ")).unwrap(), "");
        assert_eq!((limit(child, "Max data size"), limit(child, "Max cpu time")), (Some(1280 << 20), Some(60)));
        assert!(read_to_string(child.join("stat")).unwrap().split(' ').nth(18).unwrap().parse::<i32>().unwrap() >= 10);
        let open = read_dir(child.join("fd")).unwrap().map(|entry| entry.unwrap().path().read_link().unwrap());
        let open: std::collections::HashSet<_> = open.filter(|to| !to.to_string_lossy().starts_with("pipe:")).collect();
        assert_eq!(open.len(), 2, "{open:?}");
    };
    tokio::select! {
        _ = async { tokio::join!(start(), start(), start()) } => panic!("The children ended unwatched."),
        () = watch => {}
    }
    while !children().is_empty() {
        pause().await;
    }
    assert_eq!(text.metadata().unwrap().len(), 0, "A child lived on to write its listing.");
}
