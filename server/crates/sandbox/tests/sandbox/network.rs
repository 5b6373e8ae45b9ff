use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::SocketAddr;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixListener;

use super::*;

/// A sandbox whose proxy answers every request with `body`, or else with the request's first line.
async fn with_proxy(body: Option<Vec<u8>>) -> (Sandbox, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("proxy");
    let listener = UnixListener::bind(&socket).unwrap();
    tokio::spawn(async move {
        loop {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            let mut first = String::new();
            loop {
                let mut head = String::new();
                while stream.read_line(&mut head).await.unwrap() > 2 {}
                first.extend(head.lines().next());
                if !head.starts_with("CONNECT") {
                    break;
                }
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            }
            let body = body.as_deref().unwrap_or(first.as_bytes());
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
        }
    });
    (Sandbox::start(&Options { proxy_socket: Some(socket), ..options() }).await.unwrap(), folder)
}

/// Builds a file in a sandbox of its own.
async fn built(command: &str) -> Vec<u8> {
    let (sandbox, mut content) = (start().await, Vec::new());
    output(&sandbox, command).await;
    sandbox.get("built", &mut content, MIB).await.unwrap();
    content
}

#[tokio::test]
async fn the_hosts_listeners_are_out_of_reach() {
    let tcp = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = tcp.local_addr().unwrap().port();
    let name = format!("sandbox-test-{port}");
    let _unix = std::os::unix::net::UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let code = format!(
        "from socket import *
print(socket().connect_ex(('127.0.0.1', {port})), socket(AF_UNIX).connect_ex('\\0{name}'))"
    );
    let (sandbox, _folder) = with_proxy(None).await;
    assert_eq!(output(&sandbox, &python(&code)).await, format!("{0} {0}\n", libc::ECONNREFUSED));
    assert_eq!(output(&sandbox, "tail -n +2 /proc/net/route").await, "");
    assert_eq!(output(&start().await, "env | grep -ci proxy; :").await, "0\n");
}

#[tokio::test]
async fn requests_go_to_the_proxy() {
    let (sandbox, _folder) = with_proxy(None).await;
    let code = "from urllib.request import urlopen
print(*{urlopen('http://example.test/page').read().decode() for _ in range(100)})";
    for _ in 0..2 {
        assert_eq!(output(&sandbox, &python(code)).await, "GET http://example.test/page HTTP/1.1\n");
    }
}

#[tokio::test]
async fn pip_installs() {
    let wheel = "mkdir tiny-1.dist-info; echo 'def main(): print(42)' > tiny.py; cd tiny-1.dist-info; touch RECORD
        printf 'Metadata-Version: 2.1\nName: tiny\nVersion: 1\n' > METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > WHEEL
        printf '[console_scripts]\ntiny = tiny:main\n' > entry_points.txt
        cd ..; python3 -m zipfile -c built tiny.py tiny-1.dist-info";
    let (sandbox, _folder) = with_proxy(Some(built(wheel).await)).await;
    output(&sandbox, "pip install http://example.test/tiny-1-py3-none-any.whl").await;
    assert_eq!(output(&sandbox, "tiny; python3 -c 'import tiny; tiny.main()'").await, "42\n42\n");
    assert_eq!(sandbox.new_files().await.unwrap(), []);
}

#[tokio::test]
async fn npm_installs() {
    let package = r#"mkdir package; echo '{"name": "tiny", "version": "1.0.0"}' > package/package.json
        echo 'module.exports = 42' > package/index.js; tar czf built package"#;
    let (sandbox, _folder) = with_proxy(Some(built(package).await)).await;
    for install in ["npm install", "rm -r node_modules; npm install -g"] {
        output(&sandbox, &format!("{install} http://example.test/tiny.tgz")).await;
        assert_eq!(output(&sandbox, "node -p 'require(\"tiny\")'").await, "42\n");
    }
}
