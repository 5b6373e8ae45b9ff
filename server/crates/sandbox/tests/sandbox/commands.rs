use cothread_sandbox::Error;

use super::*;

#[tokio::test]
async fn interleaves_output_and_reports_the_end() {
    let sandbox = start().await;
    let ran = run(&sandbox, "echo 一; echo two >&2; echo three >/dev/stderr; cat; printf '\\xff'; pwd; exit 3").await;
    assert_eq!(ran, Ran { output: "一\ntwo\nthree\n\u{fffd}/sandbox/work\n".into(), end: End::Exited(3) });
    assert_eq!(run(&sandbox, "kill -TERM $$").await.end, End::Killed(15));
    assert_eq!(run(&sandbox, "").await.end, End::Exited(0));
}

#[tokio::test]
async fn runs_python_and_node() {
    let sandbox = start().await;
    let pool = "python -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))'";
    assert_eq!(output(&sandbox, pool).await, "[1, 2]\n");
    let wasm = "node -p 'new WebAssembly.Memory({initial: 1}).buffer.byteLength + os.userInfo().username'";
    assert_eq!(output(&sandbox, wasm).await, "65536sandbox\n");
}

#[tokio::test]
async fn takes_a_command_of_one_mebibyte_and_no_more() {
    let sandbox = start().await;
    let command = format!("echo {}|wc -c", "x".repeat(MIB as usize - 11));
    assert_eq!(output(&sandbox, &command).await, format!("{}\n", MIB - 10));
    assert!(matches!(sandbox.run(&(command + " "), LONG).await, Err(Error::CommandTooLong)));
    assert!(matches!(sandbox.run("echo \0", LONG).await, Err(Error::NulInCommand)));
}

#[tokio::test]
async fn keeps_the_start_and_end_of_long_output() {
    let sandbox = start().await;
    assert_eq!(output(&sandbox, "yes | head -c 1048576").await, "y\n".repeat(1 << 19));
    let text = output(&sandbox, "echo first; yes | head -c 5000000; echo last").await;
    assert!(text.starts_with("first\n") && text.ends_with("last\n"));
    assert!(text.contains(&format!("\n[{} bytes of output left out]\n", 5_000_011 - MIB)));
    assert!(text.len() < MIB as usize + 100);
}

#[tokio::test]
async fn times_out_a_flood_and_a_stopped_shell() {
    let sandbox = start().await;
    for command in ["yes", "kill -STOP $$"] {
        assert_eq!(sandbox.run(command, Duration::from_millis(200)).await.unwrap().end, End::TimedOut);
    }
    assert_eq!(sandbox.run("sleep 100", Duration::ZERO).await.unwrap().end, End::TimedOut);
    assert_eq!(output(&sandbox, "echo next").await, "next\n");
}

#[tokio::test]
async fn files_last_and_processes_do_not() {
    let sandbox = start().await;
    output(&sandbox, "echo kept > note; setsid sleep 1000 & (nohup sleep 1000 &)").await;
    assert_eq!(output(&sandbox, "cat note; set -- /proc/[0-9]*; echo $#").await, "kept\n2\n");
}

#[tokio::test]
async fn commands_take_turns() {
    let sandbox = start().await;
    let command = "mkdir lock && sleep 0.05 && rmdir lock && echo done";
    let (first, second) = tokio::join!(output(&sandbox, command), output(&sandbox, command));
    assert_eq!([first, second], ["done\n"; 2]);
}

#[tokio::test]
async fn dropping_the_future_kills_the_command() {
    let (sandbox, sleeper) = (start().await, Sleeper::new(1));
    let command = sleeper.command();
    tokio::select! {
        ran = run(&sandbox, &command) => panic!("{ran:?}"),
        () = until(|| sleeper.is_running()) => {}
    }
    until(|| !sleeper.is_running()).await;
    assert_eq!(output(&sandbox, "echo next").await, "next\n");
}

#[tokio::test]
async fn survives_a_command_that_wrecks_its_folders() {
    let sandbox = start().await;
    output(&sandbox, "rm -r /sandbox/work /sandbox/tmp; chmod 0 /sandbox").await;
    assert_eq!(output(&sandbox, "touch a /tmp/b; ls").await, "a\n");
}
