use cothread_extract::{Error, Kind};

use crate::build::pdf;
use crate::{about, read};

pub const HELLO: &str = "BT /Latin 10 Tf 50 700 Td (Hello) Tj ET";

#[tokio::test]
async fn glyphs_become_words_lines_and_rows() {
    let english = "BT /Latin 10 Tf 50 700 Td [(Ker) 30 (ned) -250 (\\256sh)] TJ
        0 -12 Td (Tea) Tj 100 0 Td (10) Tj /Latin 7 Tf 4 Ts (2) Tj 0 Ts /Latin 10 Tf
        -100 -12 Td (Bold) Tj 0.3 0 Td (Bold) Tj
        0 -12 Td /Span << /ActualText <FEFF957F> >> BDC (xy) Tj EMC ET";
    let chinese = "BT /Chinese 10 Tf 0 1 -1 0 50 50 Tm <D6D0CEC4> Tj ET";
    let (found, text) = read("scan.bin", pdf(&[english, chinese], "")).await.unwrap();
    assert_eq!((found.kind, found.about.as_str()), (Kind::Pdf, "PDF, 2 pages"));
    assert_eq!(text, "## Page 1\nKerned fish\nTea\t10^2\nBold\n长\n\n## Page 2\n中文\n");
}

#[tokio::test]
async fn missing_text_is_told() {
    let drawing = "0 0 9 9 re f";
    let (found, text) = read("a.pdf", pdf(&[drawing; 3], "")).await.unwrap();
    assert_eq!((found.about.as_str(), text.as_str()), ("PDF, 3 pages with no text (scanned?)", ""));
    assert_eq!(about("a.pdf", pdf(&[HELLO, drawing], "")).await, "PDF, 2 pages, 1 with no text (scanned?)");
    let whole = pdf(&[HELLO], "");
    assert_eq!(
        about("a.pdf", &whole[..whole.len() - 40]).await,
        "PDF, 1 page; the file ends early, so text may be missing"
    );
    assert_eq!(read("a.pdf", &whole[..40]).await, Err(Error::Damaged));
}

#[tokio::test]
async fn a_password_is_named_as_the_cause() {
    let key = "ab".repeat(32);
    let lock = format!("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>");
    assert_eq!(read("a.pdf", pdf(&[HELLO], &lock)).await, Err(Error::Encrypted));
}
