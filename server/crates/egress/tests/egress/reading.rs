use cothread_egress::{Error, Page};

use crate::support::fetch_answer;

async fn read(html: impl Into<Vec<u8>>) -> Result<Page, Error> {
    fetch_answer("/docs/page", &[("content-type", "text/html")], html).await
}

#[tokio::test]
async fn an_article_becomes_markdown_without_its_surroundings() {
    let prose = "<p>The tide comes in twice a day, and the harbour master notes its height each time.</p>".repeat(10);
    let page = read(format!(
        "<title> Tides &amp;\n harbours </title><nav><a href=/shop>Shop</a></nav><script>track()</script>
        <article><h2>Heights</h2>{prose}<p>See <a href=tables>the tables</a></p><pre><code>tide --at 6</code></pre>
        </article><footer>Cookie notice</footer>"
    ));
    let page = page.await.unwrap();
    assert_eq!(page.title, "Tides & harbours");
    let link = format!("[the tables]({})", page.url.replace("/page", "/tables"));
    for kept in ["## Heights", "twice a day", &link, "```\ntide --at 6\n```"] {
        assert!(page.text.contains(kept), "{kept} in {}", page.text);
    }
    for dropped in ["Shop", "track", "Cookie"] {
        assert!(!page.text.contains(dropped), "{dropped} in {}", page.text);
    }
}

#[tokio::test]
async fn short_and_empty_pages_are_read() {
    assert_eq!(read("Closed today").await.unwrap().text, "Closed today");
    assert_eq!(read("").await.unwrap().text, "");
}

#[tokio::test]
async fn other_text_is_left_as_it_is() {
    for kind in ["text/plain", "application/json", "application/problem+json", "application/atom+xml"] {
        let page = fetch_answer("/", &[("content-type", kind)], "{\"a\":  \"<b>é\"}\n").await.unwrap();
        assert_eq!((page.text.as_str(), page.file), ("{\"a\":  \"<b>é\"}\n", None));
    }
}

#[tokio::test]
async fn the_charset_comes_from_the_header_or_else_a_meta_tag() {
    for (kind, head) in [
        ("text/plain; charset=GBK", ""),
        ("text/html; charset=\"gbk\"", "<meta charset=utf-8>"),
        ("text/html", "<script></script><meta charset=gbk>"),
        ("text/html", "<meta http-equiv=Content-Type content='text/html; charset=gb2312'>"),
    ] {
        let body = [head.as_bytes(), b"\xc4\xe3\xba\xc3"].concat();
        assert_eq!(fetch_answer("/", &[("content-type", kind)], body).await.unwrap().text, "你好", "{kind} {head}");
    }
}

#[tokio::test]
async fn html_that_costs_too_much_to_parse_is_refused() {
    let unclosed: String = (0..300).map(|n| format!("<b id={n}>")).collect();
    for html in
        ["<div>".repeat(500_000), "<table><tr><td>".repeat(100_000), format!("<p>{unclosed}{}", "<p>a".repeat(100_000))]
    {
        assert_eq!(read(html).await, Err(Error::Unreadable("its HTML is too large or too deeply nested")));
    }
}

#[tokio::test]
async fn nesting_within_the_limit_is_read() {
    for tag in ["<div>", "<blockquote>", "<ul><li>", "<table><td>", "<em>", "<template></template><span>"] {
        let html = format!("{}the bottom", tag.repeat(if tag.contains("<td>") { 95 } else { 190 }));
        assert!(read(html).await.unwrap().text.contains("the bottom"), "{tag}");
    }
}

#[tokio::test]
async fn a_page_whose_markdown_would_balloon_is_given_as_plain_text() {
    for html in [
        format!("{}<pre>{}", "<blockquote>".repeat(300), "a\n".repeat(50_000)),
        format!("<p><a href={}>{}", "a".repeat(100_000), "<p>a".repeat(10_000)),
        format!("<base href=http://site.test/{}/>{}", "a".repeat(100_000), "<a href=b>a</a> ".repeat(5000)),
        format!("<table><tr>{}{}", "<td>a".repeat(3000), "<tr><td>a".repeat(3000)),
    ] {
        let text = read(html.clone()).await.unwrap().text;
        assert!(text.contains('a') && text.len() < 2 * html.len(), "{} bytes from {}", text.len(), &html[..20]);
    }
}
