use cothread_redact::{Error, MARK, Masks};

use crate::{hide, masks};

/// Each case is a mask, a text, and what is left of the text.
fn check(cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().map(|case| (case, hide(&[case.0], case.1))).filter(|(case, hidden)| case.2 != hidden);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
    for (mask, text, expected) in cases {
        assert_eq!(masks(&[mask]).found_in(text).is_empty(), text == expected, "{mask} in {text}");
    }
}

#[test]
fn any_case_or_unicode_form() {
    check(&[
        ("secret", "A SECRET, a Secret.", "A ¤, a ¤."),
        ("Straße", "STRASSE STRAẞE", "¤ ¤"),
        ("οδός", "ΟΔΌΣ", "¤"),
        ("İzmir", "izmir IZMIR i\u{307}zmir", "¤ ¤ ¤"),
        ("Diyarbakır", "DİYARBAKIR", "¤"),
        ("Việt", "Vie\u{323}\u{302}t Viê\u{323}t", "¤ ¤"),
        ("file2", "ﬁle² ｆｉｌｅ２ 𝐟𝐢𝐥𝐞2", "¤ ¤ ¤"),
        ("ガス", "ｶﾞｽ", "¤"),
        ("secret", "s\u{200b}e\u{ad}c\u{fe0f}r\u{e0041}et", "¤"),
        ("se\u{200d}cret", "secret", "¤"),
        ("Ann Lee", "Ann \t\u{a0}Lee, Ann\r\nLee, AnnLee", "¤, ¤, ¤"),
        ("张三", "我是张 三。", "我是¤。"),
        ("0123456789abcdef", "x01234567\n89abcdefy", "x¤y"),
    ]);
}

#[test]
fn split_by_markdown() {
    check(&[
        ("secret", "a sec**ret** b", "a ¤ b"),
        ("secret", "a `sec`ret ~~se~~***cret***", "a ¤ ¤"),
        ("secret", "[sec](https://x)ret", "¤"),
        ("secret", "[a sec](https://x)ret", "[a ¤](https://x)¤"),
        ("secret", "sec**ret and more**", "¤**¤ and more**"),
        ("secret", "[sec][1]ret\n\n[1]: https://x", "¤\n\n[1]: https://x"),
        ("secret", "sec[](ret)", "¤"),
        ("secret", "&#115;ecre&#x74;", "¤"),
        ("a.b&c", r"a\.b&amp;c", "¤"),
        ("secret", "se<b>cr<!-- x -->et", "¤"),
        ("secret", "sec<br>ret", "¤"),
        ("secret", r"$\text{sec}ret$", r"$\text{¤}¤$"),
        ("secret", r"$\color{red}{s}e\color{blue}{c}$ret", "¤"),
        ("sk_live", r"$sk\_live$", "$¤$"),
        ("𝛼−𝛽", r"$1 + \alpha-\beta$", "$1 + ¤$"),
        ("big plan", "> a big\n> plan b", "> a ¤ b"),
        ("big plan", "- a big\n  plan b", "- a ¤ b"),
        ("big plan", "[r]: /x\na **big** plan b", "[r]: /x\na ¤ b"),
    ]);
}

#[test]
fn where_the_page_shows_no_text() {
    check(&[
        ("a@b.co", "[x](https://x/?to=a%40b.co&u=a%2540b.co)", "[x](https://x/?to=¤&u=¤)"),
        ("张三", r"https://x/%E5%BC%A0%E4%B8%89 \u5f20\u4e09", "https://x/¤ ¤"),
        ("Ann Lee", "<https://x/?q=Ann+Lee>", "<https://x/?q=¤>"),
        ("secret", "[x](/c/1 \"a s&#101;cret\")", "[x](/c/1 \"a ¤\")"),
        ("http://www.corp.test", "See www.corp.test now", "See ¤ now"),
        ("secret", "```secret\nx\n```", "```¤\nx\n```"),
        ("secret", "[unused]: https://x/secret", "[unused]: https://x/¤"),
    ]);
}

#[test]
fn selected_on_the_page_or_copied_from_the_source() {
    check(&[
        ("one\n\ntwo", "# a one\n\n*two* b", "# a ¤\n\n¤ b"),
        ("one\ntwo", "1. one\n2. two\n3. three", "1. ¤\n2. ¤\n3. three"),
        ("one\n☑ two", "- [ ] one\n- [x] two", "- [ ] ¤\n- [x] ¤"),
        ("b\nc\td", "| a | b |\n|---|---|\n| c | d |", "| a | ¤ |\n|---|---|\n| ¤ | ¤ |"),
        ("run:\nls -l", "run:\n```sh\nls -l\npwd\n```", "¤\n```sh\n¤\npwd\n```"),
        ("one\ntwo", "> ```\n> one\n> two\n> ```", "> ```\n> ¤\n> ```"),
        ("**Acme** Corp", "**Acme** Corp, Acme Corp", "¤, ¤"),
        ("sec**ret", "sec**ret** secret", "¤ ¤"),
        ("[Acme](https://acme.test)", "[Acme](https://acme.test) Acme", "¤ ¤"),
        ("1. one\n2. two", "1. one\n2. two", "1. ¤\n2. ¤"),
        ("p*a*ss", "`p*a*ss` p*a*ss", "`¤` ¤"),
    ]);
}

#[test]
fn cut_off_before_an_ellipsis() {
    check(&[
        ("sk-live-abcdef", "Use sk-live-ab…", "Use ¤…"),
        ("sk-live-abcdef", "SK-LIV... or sk-li…", "¤... or sk-li…"),
        ("Ann Leeson", "Ann Le …", "¤ …"),
        ("sk-live-abcdef", "sk-live-ab", "sk-live-ab"),
    ]);
}

#[test]
fn little_else_changes() {
    check(&[
        ("Tom", "to make auto_mode", "to make auto_mode"),
        ("C++", "C and C#", "C and C#"),
        ("$50", "50 of 150", "50 of 150"),
        ("Lê", "le", "le"),
        ("이수", "이순 이수", "이순 ¤"),
        ("secret", "a\r\n\t*b*  &amp; \0 %zz \\", "a\r\n\t*b*  &amp; \0 %zz \\"),
        ("secret", "**secret** `secret` [secret](/c/1)", "**¤** `¤` [¤](/c/1)"),
        ("secret", "top**secret**ly", "top¤ly"),
    ]);
}

#[test]
fn overlapping_and_newly_formed_masks() {
    assert_eq!(hide(&["abcd", "cdef", "bc"], "xabcdefx"), "x¤x");
    assert_eq!(hide(&["aba"], "ababa"), "¤");
    assert_eq!(hide(&["one", &format!("{MARK} two")], "a one two b"), "a ¤ b");
    assert_eq!(hide(&["one", "█x"], &format!("a one{}", "x".repeat(50))), "¤");
    assert!(!hide(&["**"], "a **b** c").contains('*'));
}

#[test]
fn repetitive_masks_in_repetitive_text_hide_everything() {
    assert_eq!(hide(&[&("a".repeat(9_999) + "b")], &"a".repeat(20_000)), "¤");
}

#[test]
fn found_in_lists_every_mask_that_occurs() {
    assert_eq!(masks(&["two", "none", "one two", "ONE", "one"]).found_in("one **two**"), [0, 2, 3, 4]);
    assert_eq!((masks(&[]).found_in("a"), hide(&[], "a")), (vec![], "a".to_owned()));
}

#[test]
fn a_mask_needs_something_to_hide() {
    for text in ["", " \n\u{3000}", "\u{200b}\u{fe0f}", "█", MARK] {
        assert_eq!(Masks::new(&["fine".to_owned(), text.to_owned()]).err(), Some(Error::NothingToHide));
    }
}
