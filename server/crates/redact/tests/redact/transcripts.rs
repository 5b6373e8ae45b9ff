//! Secrets as a coding agent's tools show them.

use cothread_redact::Kind::{Key, Password};
use rand::prelude::*;

use crate::hide;
use crate::secrets::{check, fake, found, mixed};

/// What is left once everything proposed is hidden.
fn shared(text: &str) -> String {
    let secrets = found(text);
    hide(&secrets.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>(), text)
}

fn pem(label: &str, rng: &mut StdRng) -> Vec<String> {
    let alphabet: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let mut base64 = |length| (0..length).map(|_| alphabet.choose(rng).unwrap()).collect::<String>();
    let body = [base64(64), base64(64), base64(64), base64(64), base64(10) + "=="];
    [vec![format!("-----BEGIN {label}-----")], body.to_vec(), vec![format!("-----END {label}-----")]].concat()
}

#[test]
fn private_keys_with_prefixed_lines_whole_or_in_part() {
    let rng = &mut StdRng::seed_from_u64(3);
    let lines =
        ["¤", "     #→¤", "     #\t¤", "k.pem:¤", "k.pem-#-¤", "+¤", "-¤", "> ¤", "  \"¤\\n\" +", "\x1b[32m+¤\x1b[m"];
    for form in lines.into_iter().chain(["/Users/ann/Projects/ShopFront/Config/Secrets2/k.pem:#:¤"]) {
        for (shown, line_break) in [0..7, 0..3, 3..7].into_iter().flat_map(|r| [(r.clone(), "\n"), (r, r"\n")]) {
            let key = pem(&format!("RSA {} KEY", "PRIVATE"), rng);
            let show = |at: usize| form.replace('#', &(at + 1).to_string()).replace('¤', &key[at]);
            let text = shown.map(show).collect::<Vec<_>>().join(line_break);
            let left = shared(&format!("Before\n\n{text}\n\nAfter"));
            let mut pieces = key[1..6].iter().flat_map(|line| (0..line.len() - 5).map(|at| &line[at..at + 6]));
            assert!(!pieces.any(|piece| left.contains(piece)), "{text} became {left}");
            assert!(left.starts_with("Before") && left.ends_with("After") && left.contains("KEY-----"), "{left}");
        }
    }
}

#[test]
fn private_keys_with_headers_on_one_line_or_beside_a_certificate() {
    let rng = &mut StdRng::seed_from_u64(4);
    let (key, certificate) = (pem(&format!("{} KEY", "PRIVATE"), rng), pem("CERTIFICATE", rng).join("\n"));
    let (begin, end, body) = (&key[0], &key[6], &key[1..6].join("\n"));
    check(
        Key,
        &[
            (&format!("{begin} ¤ {end}"), &key[1..6].join(" ")),
            (&format!("{certificate}\n{begin}\n¤\n{end}\n{certificate}"), body),
            (&format!("1→{begin}\n2→Proc-Type: 4,ENCRYPTED\n3→DEK-Info: AES-128-CBC,0A\n4→\n5→¤"), &key[1]),
        ],
    );
}

#[test]
fn after_colour_codes_and_spelt_breaks() {
    let key = &format!("sk-ant-api03-{}", mixed(40));
    for before in ["\x1b[32m", "key\x1b[1;38;5;2m", r"\u001b[32m", r"\033[0m", r"a\t", r"a\n", r"a\r", r"a\\n"] {
        check(Key, &[(&format!("{before}¤\x1b[0m"), key), (&format!("{before}¤"), &mixed(40))]);
    }
    let (on, off, password) = ("\x1b[01;31m\x1b[K", "\x1b[m\x1b[K", &mixed(9));
    check(Password, &[(&format!("DB_{on}PASSWORD{off}=¤"), password), (&format!("{on}PASSWORD={off}¤"), password)]);
    assert_eq!(shared(&format!("a {on}sk-ant{off}{} b", &key[6..])), format!("a {on}¤ b"));
    assert_eq!(shared(&format!("a {on}PASSWORD{off}=root b")), format!("a {on}¤ b"));
}

#[test]
fn settings_commands_and_password_files() {
    let forms = [
        "- name: DB_PASSWORD\n  value: ¤\n- name: DB_HOST\n  value: db1",
        "    11→  - name: DB_PASSWORD\n    12→    value: \"¤\"",
        "    11\t  - name: DB_PASSWORD\r\n    12\t    value: ¤",
        "k.yaml:3:  - name: DB_PASSWORD\nk.yaml-4-    value: ¤",
        "+  - name: DB_PASSWORD\n+    value: '¤'",
        r"- name: DB_PASSWORD\n  value: ¤\n",
        r#"{"name":"DB_PASSWORD","value":"¤"}"#,
        "{\n  \"name\": \"DB_PASSWORD\",\n  \"value\": \"¤\"\n}",
        r#"os.getenv("DB_PASSWORD", "¤")"#,
        r#"os.environ.get("DB_PASSWORD", default="¤")"#,
        "define( 'DB_PASSWORD', '¤' );",
        "process.env.DB_PASSWORD || '¤'",
        "docker login -p ¤",
        "docker login -u ann \\\n  -p '¤' registry.test",
        "db.test:5432:main:app:¤",
        "     1→*:*:*:app:¤\n",
        "echo 'localhost:5432:*:app:¤' > .pgpass",
    ];
    for password in [mixed(11), fake("swordfish", 12)] {
        check(Password, &forms.map(|form| (form, &*password)));
    }
    check(Key, &[("Cookie: sessionid=¤", &mixed(6))]);
    let digits = &fake("846", 8);
    check(
        Password,
        &[(r#""password": ¤"#, digits), (r#"{"password":¤,"a":1}"#, digits), (r#"[{"password":¤}]"#, digits)],
    );
    let forms = [
        r#"{"auths": {"registry.test": {"auth": "¤"}}}"#,
        "    client-key-data: ¤\n",
        "Cookie: theme=midnight1; sessionid=¤; lang=en",
        "< Set-Cookie: connect.sid=¤; Path=/; HttpOnly",
        "curl -b 'PHPSESSID=¤' https://x.test",
        "- name: API_TOKEN\n  value: ¤",
    ];
    check(Key, &forms.map(|form| (form, mixed(24))).each_ref().map(|(form, key)| (*form, key.as_str())));
}

#[test]
fn a_weak_password_is_hidden_with_its_name() {
    let others = "\n\nPOSTGRES_USER, postgresql.conf, the latest abc, root and admin";
    for (template, whole) in [
        ("¤", "POSTGRES_PASSWORD: postgres"),
        ("¤", "password = \"test\""),
        ("export ¤", "DB_PASSWORD=abc"),
        ("{¤}", "\"password\": \"admin\""),
        ("postgres://¤localhost/db", "postgres:postgres@"),
        ("¤ main", "mysql -u root -proot"),
        ("Server=db;¤;Encrypt=true", "Password=test"),
        ("- ¤", "name: DB_PASSWORD\n  value: admin"),
        ("¤", "localhost:5432:main:app:postgres"),
    ] {
        check(Password, &[(&format!("{template}{others}"), whole)]);
    }
}

#[test]
fn test_reports_and_references_are_left() {
    let texts = [
        "--- PASS: TestLogin2 (0.00s)\n    --- PASS: TestLogin2/case_1 (0.00s)\nPASS\nok",
        "PASS src/oauth2.test.js\nPASS: test_sha256",
        "secret: process.env.S3_SECRET,\ntoken: process.env.R2_TOKEN!,\npassword: config.db2.password",
        "secret = aws.s3Secret\nsecret: S3_SECRET_KEY",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: A\n  value: hello123",
        "- name: DB_PASSWORD\n  value: $(FROM_VAULT)",
        r#"os.getenv("DB_PASSWORD", "") os.getenv("DB_PASSWORD", fallback2) ["DB_PASSWORD", "DB_HOST"]"#,
        "docker login -u ann --password-stdin && docker run -p 8080:80 app\ndocker login -p $TOKEN",
        r#"{"auth": "required", "b": {"auth": "bearerTokens"}}"#,
        "client-key-data: DATA+OMITTED\nCookie: theme=midnight1; sessionid=<id>; auth=deleted",
        "2001:db8:4860:4860:abcd:ef01:1234\nsrc/a.rs:1234:use std::fmt;",
        "if (pem.startsWith(\"-----BEGIN PRIVATE KEY-----\")) {\n  return parsePkcs8PrivateKey(pem);\n}",
    ];
    assert_eq!(texts.iter().flat_map(|text| found(text)).collect::<Vec<_>>(), []);
}
