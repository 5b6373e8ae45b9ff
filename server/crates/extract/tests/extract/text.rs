use cothread_extract::{Error, Kind};

use crate::{about, read};

#[tokio::test]
async fn text_comes_out_as_utf8_with_plain_line_ends() {
    // Eleven bytes a line, so that pieces end inside a character and inside a CRLF.
    let text = "\u{feff}".to_owned() + &"先补数\r\n".repeat(70_000) + "a\0b\rend";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let (found, text) = read("notes.md", bytes).await.unwrap();
        assert!(text == "先补数\n".repeat(70_000) + "a b\nend");
        assert_eq!((found.kind, found.about.as_str(), found.cut), (Kind::Text, "Markdown, 70,002 lines", false));
    }
}

#[tokio::test]
async fn other_encodings_are_refused_with_the_line() {
    let error = read("a.csv", b"name\ntea\ncaf\xe9\n").await.unwrap_err();
    assert_eq!(error.to_string(), "The file is not UTF-8 text (see line 3). Save it as UTF-8 and attach it again.");
    assert_eq!(read("a.txt", b"h\0e\0l\0l\0o\0").await, Err(Error::Encoding { line: 1 }));
}

#[tokio::test]
async fn content_outranks_the_name() {
    for (name, content, expected) in [
        ("a.csv", "[{\"a\": 1,\n\"b\": 2}]", "JSON, 2 lines"),
        ("a.json", "{\"a\": 1,}", "text that is not valid JSON, 1 line"),
        ("a.png", "<?xml version=\"1.0\"?><svg/>", "XML, 1 line"),
        ("export", "a\tb\n1\t2\n3\t4\n", "TSV, 2 rows; columns: a, b"),
        ("a.txt", "Well, yes\nOh, no\nAh, well\n", "text, 3 lines"),
        ("a.YML", "a: 1\n", "YAML, 1 line"),
        ("a.\0 b", "x", "text, 1 line"),
        ("a.pdf", "", "empty file"),
        ("a.out", "\x7fELF\x02\x01\x01\0\0\0", "binary file, not read"),
    ] {
        assert_eq!(about(name, content).await, expected);
    }
}

#[tokio::test]
async fn a_table_names_its_real_columns_or_none() {
    let plain = "CSV, 2 rows; columns: item, price, day";
    for (content, expected) in [
        ("item,price,day\ntea,1.5,Mon\n\"a,\nb\",2,Tue", plain),
        ("Sales, 2024\n\nitem,price,day\ntea,1.5,Mon\nrice,2,Tue\n", "CSV, 4 rows"),
        ("Sales\n\nitem,price,day\ntea,1.5,Mon\nrice,2,Tue\n", plain),
        ("Sales,,\n,,\nitem,price,day\n,,\ntea,1.5,Mon\n\nrice,2,Tue\n,,\n", plain),
        (",item,price,day,\r\n,tea,1.5,Mon,\r\n,rice,2,Tue,\r\n", plain),
        ("sep=;\nitem;price, net\ntea;1,5\nrice;2,0\n", "CSV with semicolons, 2 rows; columns: item, \"price, net\""),
        (",price\n0,1.5\n1,2\n", "CSV, 3 rows"),
        ("price\n1.5\n2\n", "CSV, 2 rows; columns: price"),
        ("Sales\nprice\n1.5\n2\n3\n", "CSV, 5 rows"),
        ("tea,1.5\nrice,2\n", "CSV, 2 rows"),
        ("tea,green\nrice,white\n", "CSV, 2 rows counting the first: tea, green"),
        ("item,price\n\"tea,1\nrice,2\n", "CSV, 3 lines"),
    ] {
        let (found, text) = read("a.csv", content).await.unwrap();
        assert_eq!((found.kind, found.about.as_str()), (Kind::Table, expected), "{content}");
        assert_eq!(text, content.replace('\r', ""));
    }
}

#[tokio::test]
async fn a_table_past_the_limit_of_other_kinds_is_written_whole() {
    let content = "id,note\n".to_owned() + &format!("1,{}\n", "x".repeat(997)).repeat(68_000);
    let (found, text) = read("big.csv", &content).await.unwrap();
    assert_eq!((found.about.as_str(), found.cut), ("CSV, 68,000 rows; columns: id, note", false));
    assert!(text == content);
}
