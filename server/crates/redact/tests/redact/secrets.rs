use cothread_redact::Kind::{Email, Key, Password, Phone};
use cothread_redact::{Kind, find_secrets};

use crate::hide;

/// Made at run time, so that no scanner takes this file for a leak.
pub fn fake(alphabet: &str, length: usize) -> String {
    alphabet.chars().cycle().take(length).collect()
}

pub fn mixed(length: usize) -> String {
    fake("aB3dE7gHk9MnQ", length)
}

pub fn found(text: &str) -> Vec<(Kind, String)> {
    find_secrets(text).into_iter().map(|secret| (secret.kind, secret.text)).collect()
}

/// Each case is a text with `¤` where the secret goes, and the secret.
pub fn check(kind: Kind, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (template, secret) in cases {
        let text = template.replace('¤', secret);
        if found(&text) != [(kind, secret.to_string())] || hide(&[secret], &text) != *template {
            wrong.push((found(&text), text));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn keys_with_a_known_prefix() {
    let prefixes = "sk- sk-proj- sk-ant-api03- ghp_ github_pat_ glpat- xoxb-1- AIza sk_live_ whsec_ hf_ npm_ LTAI AKID";
    let mut keys: Vec<_> = prefixes.split(' ').map(|prefix| format!("{prefix}{}", mixed(40))).collect();
    keys.extend([format!("AKIA{}", fake("Q7Z", 16)), format!("ct_{}", fake("0a7", 48)), mixed(40)]);
    keys.extend([format!("eyJ{0}.eyJ{0}.{0}", mixed(20)), format!("123456789:AA{}", mixed(33))]);
    for key in &keys {
        check(Key, &[("Use ¤.", key), ("用这个¤就行", key), ("```\nKEY=\"¤\"\n```", key), ("**¤**", key)]);
    }
}

#[test]
fn keys_known_by_their_surroundings() {
    let (key, hex) = (&mixed(24), &fake("0a7", 48));
    check(
        Key,
        &[
            ("https://chat.test/s/¤", hex),
            ("[join](https://chat.test/welcome/¤)", hex),
            ("https://hooks.slack.com/services/T01/B02/¤", key),
            ("https://discord.com/api/webhooks/1/¤", key),
            ("https://oapi.dingtalk.com/robot/send?access_token=¤&a=1", hex),
            ("curl -H 'Authorization: Bearer ¤'", key),
            ("{\"Authorization\": \"Basic ¤\"}", "dXNlcjpwdw=="),
            ("{\"apiKey\": \"¤\"}", key),
            ("client_secret: ¤", &fake("aBcDe", 24)),
            ("run --token ¤ now", key),
            ("密钥：¤，别外传", key),
        ],
    );
}

#[test]
fn private_key_blocks() {
    let (begin, end) = (format!("-----BEGIN RSA {} KEY-----", "PRIVATE"), "-----END RSA PRIVATE KEY-----");
    let body = |line_break: &str| [mixed(64), mixed(64), "aB==".to_owned()].join(line_break);
    check(
        Key,
        &[
            (&format!("```\n{begin}\n¤\n{end}\n```"), &body("\n")),
            (&format!("{begin}\n¤\n{end}"), &body("\n")),
            (&format!(r#"{{"pem": "{begin}\n¤\n{end}\n"}}"#), &body(r"\n")),
            (&format!("{begin}\n¤\n\nIs it valid?"), &mixed(64)),
        ],
    );
}

#[test]
fn passwords() {
    check(
        Password,
        &[
            ("postgres://app:¤@db.example.com:5432/main", "swordfish"),
            ("redis://:¤@10.0.0.1", "p@ss%21w"),
            ("Server=db;User Id=sa;Password=¤;Encrypt=true", "swordfish"),
            ("{\"password\": \"¤\"}", "correct horse"),
            ("db:\n  password: ¤\n  port: 1", "swordfish"),
            ("export DB_PASSWORD=¤", "sword_fish"),
            ("password: str = '¤'", "swordfish"),
            ("password=¤;user=ann", "hunter2"),
            ("login --password ¤ -v", "swordfish"),
            ("mysql -u root -p¤ main", "swordfish"),
            ("curl -u ann:¤ https://x.test", "swordfish"),
            ("<password>¤</password>", "hunter2"),
            ("The password is ¤.", "hunter2"),
            ("The password is ¤", "swordfish"),
            ("The password for the wifi is `¤`", "swordfish"),
            ("**Password:** ¤", "Tr0ub4dor&3"),
            ("Password: ¤", "Swordfish"),
            ("Password: **¤**", "hunter2"),
            ("password = ¤", "Xk9(pq!2z"),
            ("| a | b |\n|-|-|\n| Password | ¤ |", "hunter2"),
            ("数据库密码是¤，请保密", "Abc@1234"),
            ("密码：¤", "swordfish"),
        ],
    );
}

#[test]
fn addresses_and_phone_numbers() {
    check(Email, &[("Ask ¤.", "ann.lee+x@corp.co.uk"), ("邮箱是¤谢谢", "12345@qq.com"), ("[a](mailto:¤)", "a@b.co")]);
    for number in ["+44 20 7946 0958", "+14155550132", "(415) 555-0132", "415.555.0132", "13812345678", "138-1234-5678"]
    {
        check(Phone, &[("Try ¤.", number), ("请打¤找我", number)]);
    }
    check(Phone, &[("phone: ¤", "4155550132"), ("Try ¤", "415 555 0132"), ("座机¤", "010-62345678")]);
}

#[test]
fn split_or_respelt_secrets_are_found_whole_and_once() {
    let key = format!("sk-{}", mixed(40));
    for (text, kind, secret) in [
        (format!("{}**{}**", &key[..30], &key[30..]), Key, &*key),
        (format!("{}\u{200b}{}", &key[..30], &key[30..]), Key, &key),
        (r"ann\_lee@**corp**.com".into(), Email, "ann_lee@corp.com"),
        ("[a](https://x.test/?to=ann%40corp.com)".into(), Email, "ann@corp.com"),
        ("１３８１２３４５６７８".into(), Phone, "13812345678"),
    ] {
        assert_eq!(found(&text), [(kind, secret.to_owned())]);
        assert!(hide(&[secret], &text).contains('¤'), "{text}");
    }
    assert_eq!(found("13812345678 a@b.co A@B.CO"), [(Phone, "13812345678".into()), (Email, "a@b.co".into())]);
}

#[test]
fn lookalikes_are_left() {
    let texts = [
        "api_key = \"YOUR_API_KEY\"",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "password = os.environ[\"DB_PASSWORD\"]",
        "const token = process.env.TOKEN_V2;",
        "password = input(\"Password: \") + other(\"a\")",
        "fn login(password: String, token: Option<u64>)",
        "fn check(password: &str) {}\nfn hash(password: &[u8]) {}",
        "password: ${DB_PASSWORD}",
        "postgres://user:password@db.example.com/db and mysql://a:<password>@host",
        "The password is incorrect. A token is 4 characters. max_tokens: 100000000",
        "My password is wrong",
        "密码是必须的",
        "2024-01-15 10:30:00 +0800, v1.22.333, 192.168.100.1000, 1700000000000, 0.13812345678, 1+23456789012",
        "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "git@github.com:a/b.git logo@2x.png react@18.2.0",
        "sk-learn-compatible-estimators AbstractSingletonProxyFactoryBeanBuilder",
    ];
    assert_eq!(texts.iter().flat_map(|text| found(text)).collect::<Vec<_>>(), []);
}
