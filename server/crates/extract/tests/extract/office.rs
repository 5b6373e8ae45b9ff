use std::io::Cursor;

use cothread_extract::{Error, Kind};

use crate::build::{docx, patched, pptx, xlsx};
use crate::{about, read};

pub fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

#[tokio::test]
async fn a_document_keeps_headings_lists_tables_and_notes() {
    let [wide, last, a, b, c, boxed] = ["wide", "x|y", "a", "b", "c", "In a box"].map(paragraph);
    let body = format!(
        r#"<w:p><w:pPr><w:pStyle w:val="2"/><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr><w:r><w:t>结论</w:t></w:r></w:p>
        <w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:tabs><w:tab/></w:tabs></w:pPr>
          <w:r><w:t>R&amp;D&#x20;10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>
          <w:del><w:r><w:tab/><w:delText>old</w:delText></w:r></w:del><w:r><w:footnoteReference w:id="1"/></w:r></w:p>
        <w:p><mc:Choice>{boxed}</mc:Choice><mc:Fallback>{boxed}</mc:Fallback></w:p>
        <w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{wide}</w:tc><w:tc>{last}</w:tc></w:tr>
          <w:tr><w:tc>{a}{b}</w:tc><w:tc><w:p/></w:tc>
            <w:tc><w:tbl><w:tr><w:tc>{b}</w:tc><w:tc>{c}</w:tc></w:tr></w:tbl></w:tc></w:tr></w:tbl>"#
    );
    let (found, text) = read("report.zip", docx(&body)).await.unwrap();
    assert_eq!((found.kind, found.about.as_str()), (Kind::Document, "Word document, 8 lines"));
    let table = "| wide |  | x\\|y |\n| a b |  | b, c; |";
    assert_eq!(text, format!("## 结论\n- R&D 10^2[^1]\nIn a box\n{table}\n\n## Footnotes\n[^1]: Before tax\n"));
}

#[tokio::test]
async fn slides_come_in_the_order_shown_with_their_notes() {
    let (found, text) = read("talk.pptx", pptx()).await.unwrap();
    assert_eq!((found.kind, found.about.as_str()), (Kind::Slides, "PowerPoint, 2 slides"));
    assert_eq!(text, "## Slide 1\n计划\n\n### Speaker notes\nPause here\n\n## Slide 2\nThanks\n");
}

#[tokio::test]
async fn cells_read_as_they_are_shown() {
    let words = |words: &[&str]| -> String {
        words.iter().map(|word| format!(r#"<c t="inlineStr"><is><t>{word}</t></is></c>"#)).collect()
    };
    let rows = format!(
        r#"<row r="1">{}</row><row r="3">{}</row>
        <row r="4"><c s="1"><v>45293</v></c><c s="2"><v>0.125</v></c><c s="3"><v>1234.5</v></c></row>
        <row r="5"><c s="4"><v>45293.5</v></c><c r="C5"><v>0.30000000000000004</v></c></row>
        <row r="6"><c r="A6"><f>A4+1</f><v/></c><c r="B6" s="5"><f>X1</f><v>1.005</v></c><c s="5"><v>1e20</v></c></row>"#,
        words(&["Sales"]),
        words(&["day", "share", "amount"]),
    );
    let (found, text) = read("a.xlsx", xlsx(&rows)).await.unwrap();
    assert_eq!(found.kind, Kind::Sheet);
    assert_eq!(found.about, "Excel workbook, 1 sheet, 3 rows; columns: day, share, amount");
    let rows = "2024-01-02,12.50%,\"¥1,234.50\"\n2024-01-02 12:00:00,,0.3\n=A4+1,1.01,100000000000000000000\n";
    assert_eq!(text, format!("## Sheet: 销售\nSales\nday,share,amount\n{rows}"));
}

#[tokio::test]
async fn bad_office_files_name_their_cause() {
    let compound = |stream: &str| {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream(stream).unwrap();
        file.into_inner().into_inner()
    };
    assert_eq!(read("a.docx", compound("EncryptedPackage")).await, Err(Error::Encrypted));
    assert!(about("a.doc", compound("WordDocument")).await.starts_with("older Office file"));
    assert_eq!(read("a.docx", docx(&paragraph("&custom;"))).await, Err(Error::Damaged));
    assert_eq!(read("a.docx", docx("<w:p>")).await, Err(Error::Damaged));
    assert_eq!(read("a.xlsx", patched(xlsx(""), 24, &(2_u32 << 30).to_le_bytes())).await, Err(Error::UnpacksTooLarge));
}
