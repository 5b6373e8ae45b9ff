//! Small files of each kind.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use image::{ImageFormat, Rgb, RgbImage};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Overwrites a field of a zip's last directory record.
pub fn patched(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    let record = memchr::memmem::rfind(&zip, b"PK\x01\x02").unwrap();
    zip[record + offset..][..value.len()].copy_from_slice(value);
    zip
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

pub fn tar_header(path: &str, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_path(path).unwrap();
    header.set_size(size);
    header.set_cksum();
    header
}

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        tar.append(&tar_header(path, bytes.len() as u64), *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

/// Red on the left and blue on the right.
pub fn image(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let image = RgbImage::from_fn(width, height, |x, _| Rgb(if x < width / 2 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A page for each list of instructions. `/Latin` and `/Chinese` are fonts that the file names but does not hold.
pub fn pdf(pages: &[&str], trailer: &str) -> Vec<u8> {
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 4 + page * 2)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{}] /Count {} /MediaBox [0 0 600 800] >>", kids.join(" "), pages.len()),
        "<< /Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
            /Chinese << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /GBK-EUC-H /DescendantFonts [
              << /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
                 /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >>
                 /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >> >>"
            .to_owned(),
    ];
    for page in pages {
        let contents = objects.len() + 2;
        objects.push(format!("<< /Type /Page /Parent 2 0 R /Resources << /Font 3 0 R >> /Contents {contents} 0 R >>"));
        objects.push(format!("<< /Length {} >>\nstream\n{page}\nendstream", page.len()));
    }
    let size = objects.len() + 1;
    let (mut file, mut index) = ("%PDF-1.7\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{index}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n", file.len()).into()
}

/// Each link's id is its target.
fn links(links: &[(&str, &str)]) -> String {
    let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |(role, to): &(&str, &str)| format!(r#"<Relationship Id="{to}" Type="{types}/{role}" Target="{to}"/>"#);
    format!("<Relationships>{}</Relationships>", links.iter().map(link).collect::<String>())
}

pub fn docx(body: &str) -> Vec<u8> {
    let styles = r#"<w:styles><w:style w:styleId="2"><w:name w:val="heading 2"/></w:style></w:styles>"#;
    let notes = r#"<w:footnotes><w:footnote w:id="0"><w:p/></w:footnote>
        <w:footnote w:id="1"><w:p><w:r><w:t>Before tax</w:t></w:r></w:p></w:footnote></w:footnotes>"#;
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "word/document.xml")])),
        ("word/_rels/document.xml.rels", links(&[("styles", "styles.xml"), ("footnotes", "footnotes.xml")])),
        ("word/styles.xml", styles.into()),
        ("word/footnotes.xml", notes.into()),
        ("word/document.xml", format!("<w:document><w:body>{body}</w:body></w:document>")),
    ])
}

/// Styles 1 to 5 are a date, a percentage, money, a date with a time, and two decimals.
pub fn xlsx(rows: &str) -> Vec<u8> {
    let styles = r##"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;¥&quot;#,##0.00"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="2"/>
        </cellXfs></styleSheet>"##;
    let workbook = r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
        <sheets><sheet name="销售" sheetId="1" r:id="worksheets/sheet1.xml"/></sheets></workbook>"#;
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", links(&[("worksheet", "worksheets/sheet1.xml")])),
        ("xl/workbook.xml", workbook.into()),
        ("xl/styles.xml", styles.into()),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

/// Its slides are shown in the opposite order to their names.
pub fn pptx() -> Vec<u8> {
    let slide = |text: &str| {
        let number = r#"<a:p><a:fld type="slidenum"><a:t>7</a:t></a:fld></a:p>"#;
        format!("<p:sld><a:p><a:r><a:t>{text}</a:t></a:r></a:p>{number}</p:sld>")
    };
    let order = r#"<p:presentation><p:sldId id="256" r:id="slides/2.xml"/><p:sldId id="257" r:id="slides/1.xml"/>
        <p14:section><p14:sldId id="256"/></p14:section></p:presentation>"#;
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "/ppt/presentation.xml")])),
        ("ppt/presentation.xml", order.into()),
        ("ppt/_rels/presentation.xml.rels", links(&[("slide", "slides/1.xml"), ("slide", "slides/2.xml")])),
        ("ppt/slides/1.xml", slide("Thanks")),
        ("ppt/slides/2.xml", slide("计划")),
        ("ppt/slides/_rels/2.xml.rels", links(&[("notesSlide", "../notes/1.xml")])),
        ("ppt/notes/1.xml", slide("Pause here")),
    ])
}
