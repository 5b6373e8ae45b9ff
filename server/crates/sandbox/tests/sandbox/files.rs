use cothread_sandbox::{Error, MOST_NEW_FILES, NewFile};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;

async fn new_paths(sandbox: &Sandbox) -> Vec<String> {
    sandbox.new_files().await.unwrap().into_iter().map(|file| file.path).collect()
}

#[tokio::test]
async fn a_file_goes_in_and_comes_out() {
    // Spawned, to show that the futures are `Send`.
    let test = tokio::spawn(async {
        let sandbox = start().await;
        let content: Vec<u8> = (0..3 * MIB).map(|at| (at % 251) as u8).collect();
        sandbox.put("in/数据 $(x).bin", &content[..]).await.unwrap();
        output(&sandbox, "cp in/* copy").await;
        assert_eq!(sandbox.new_files().await.unwrap(), [NewFile { path: "copy".into(), size: 3 * MIB }]);
        let mut copy = Vec::new();
        let refused = sandbox.get("copy", &mut copy, 3 * MIB - 1).await;
        assert!(matches!(refused, Err(Error::FileTooLarge { size, .. }) if size == 3 * MIB));
        assert_eq!(sandbox.get("./copy", &mut copy, 3 * MIB).await.unwrap(), 3 * MIB);
        assert!(copy == content);
    });
    test.await.unwrap();
}

#[tokio::test]
async fn reports_each_change_once_and_oldest_first() {
    let sandbox = start().await;
    sandbox.put("changed", &b"one"[..]).await.unwrap();
    sandbox.put("untouched", &b"one"[..]).await.unwrap();
    let command = "echo two > changed; mkdir out; touch -d 2020-01-01 z; touch -d 2021-01-01 out/a
        for it in .git out/node_modules __pycache__ env 1/2/3/4/5/6/7; do mkdir -p $it; touch $it/file; done
        touch env/pyvenv.cfg $'\\xff'; ln -s z link; ln -s /usr folder; mkfifo fifo";
    output(&sandbox, command).await;
    assert_eq!(new_paths(&sandbox).await, ["z", "out/a", "changed"]);
    assert!(new_paths(&sandbox).await.is_empty());
    output(&sandbox, "echo more >> z; rm changed").await;
    assert_eq!(new_paths(&sandbox).await, ["z"]);
}

#[tokio::test]
async fn reports_the_newest_of_many() {
    let sandbox = start().await;
    output(&sandbox, "touch -d 2020-01-01 {1..300}; touch chart.png").await;
    let paths = new_paths(&sandbox).await;
    assert_eq!((paths.len(), paths.last().unwrap().as_str()), (MOST_NEW_FILES, "chart.png"));
}

#[tokio::test]
async fn links_fifos_and_dots_lead_nowhere() {
    let host = tempfile::tempdir().unwrap();
    let canary = host.path().join("canary");
    std::fs::write(&canary, "canary").unwrap();
    let sandbox = start().await;
    let folder = host.path().display();
    output(&sandbox, &format!("ln -s {folder}/canary link; ln -s {folder} folder; ln -s /proc/1 p; mkfifo fifo")).await;
    for path in ["link", "folder/canary", "p/status", "fifo", "missing"] {
        assert!(matches!(sandbox.get(path, Vec::new(), MIB).await, Err(Error::NoSuchFile)), "{path}");
    }
    for path in ["", "..", "../home/x", "a/../../x", canary.to_str().unwrap(), "a\0", &"a/".repeat(2000)] {
        assert!(matches!(sandbox.get(path, Vec::new(), MIB).await, Err(Error::BadPath)), "{path}");
        assert!(matches!(sandbox.put(path, &b"new"[..]).await, Err(Error::BadPath)), "{path}");
    }
    assert!(matches!(sandbox.put("folder/canary", &b"new"[..]).await, Err(Error::Refused(_))));
    sandbox.put("link", &b"new"[..]).await.unwrap();
    sandbox.put("fifo", &b"new"[..]).await.unwrap();
    assert_eq!(output(&sandbox, "cat link fifo").await, "newnew");
    assert_eq!(std::fs::read_to_string(canary).unwrap(), "canary");
}

#[tokio::test]
async fn an_unfinished_put_leaves_nothing() {
    let sandbox = start().await;
    assert!(matches!(sandbox.put("endless", tokio::io::repeat(1)).await, Err(Error::DiskFull)));
    let (mut writer, reader) = tokio::io::duplex(1024);
    tokio::select! {
        outcome = sandbox.put("dropped", reader) => panic!("{outcome:?}"),
        outcome = writer.write_all(&[1; 200_000]) => outcome.unwrap(),
    }
    sandbox.put("fits", tokio::io::repeat(1).take(15 * MIB)).await.unwrap();
    assert_eq!(output(&sandbox, "ls -A").await, "fits\n");
}
