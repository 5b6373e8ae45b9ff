//! Nothing here opens a socket.

use cothread_egress::{Error, Guard, is_public};

use crate::support::{assert_refused, guard};

#[test]
fn special_addresses_are_not_public() {
    let special = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255
        168.63.129.16 169.254.0.0 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1
        192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1
        255.255.255.255 :: ::1 100::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1 2001::1 2001:2::1 2001:db8::1
        3fff::1 5f00::1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1.1.1.1
        2002:a00:1:: 2002:7f00:1::1 2600::5efe:10.0.0.1 2600::200:5efe:192.168.0.1";
    for address in special.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn their_neighbours_are_public() {
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255
        169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0
        223.255.255.255 2001:200::1 2001:db9::1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1";
    for address in public.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn every_spelling_of_an_address_is_checked() {
    for host in
        ["10.1", "167772161", "0xa000001", "012.0.0.1", "10.0.0.1.", "%31%30.0.0.1", "１０。0。0。1", "0", "[::]"]
    {
        assert_refused(guard(&[]).check(&format!("http://{host}/")));
    }
    assert_refused(guard(&[]).check(r"http://10.0.0.1\@example.com/"));
    assert_eq!(guard(&[]).check(" HTTPS://Example.com/a b").unwrap().as_str(), "https://example.com/a%20b");
}

#[test]
fn only_web_addresses_without_credentials_pass() {
    let long = format!("https://example.com/{}", "a".repeat(9000));
    let bad = ["file:///a", "chrome://version", "ftp://example.com", "data:,a", "view-source:https://example.com", ""];
    for url in bad.into_iter().chain(["example.com", "https://me:hush@example.com", "https://hush@example.com", &long])
    {
        let error = guard(&[]).check(url).unwrap_err();
        assert!(matches!(error, Error::BadUrl(_)) && !error.to_string().contains("hush"), "{url}: {error}");
    }
}

#[test]
fn entries_permit_what_they_name_and_no_more() {
    for (entry, permitted, refused) in [
        (" 10.0.0.5 ", "10.0.0.5:9", "10.0.0.6"),
        ("10.0.0.5", "[::ffff:a00:5]", "[64:ff9b::a00:5]"),
        ("10.0.0.5:80", "10.0.0.5", "10.0.0.5:81"),
        ("10.1.0.0/16", "10.1.255.255", "10.2.0.0"),
        ("10.1.0.0/16:8080", "10.1.2.3:8080", "10.1.2.3"),
        ("fd00::1", "[fd00::1]:9", "[fd00::2]"),
        ("[fd00::1]:81", "[fd00::1]:81", "[fd00::1]"),
        ("fd00::/16", "[fd00:1::1]", "[fd01::1]"),
        ("[fd00::/16]:81", "[fd00:1::1]:81", "[fd00:1::1]"),
    ] {
        let guard = guard(&["", entry, "  "]);
        assert!(guard.check(&format!("http://{permitted}")).is_ok(), "{entry}");
        assert_refused(guard.check(&format!("http://{refused}")));
    }
}

#[test]
fn a_bad_entry_is_named() {
    for entry in ["http://wiki", "*.corp", ".corp", "a b", "a,b", "10.0.0.0/33", "10.1", "8080", "a:0", "a:65536", "a:"]
    {
        let error = Guard::new(&["wiki".into(), entry.into()]).err().expect(entry);
        assert!(error.to_string().starts_with(&format!("\"{entry}\"")), "{error}");
    }
}
