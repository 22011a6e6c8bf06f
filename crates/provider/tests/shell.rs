//! The `shell` provider against a real bash in a PTY. `TEST_BASH` names another bash to try.

mod support;

use std::ffi::OsString;
use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use squadmux_provider::shell::{Script, stage};
use squadmux_provider::{InputBox, LaunchContext, Provider};
use support::Terminal;
use tempfile::TempDir;

const IDLE: &str = "\x1b]7501;state=idle";
const WORKING: &str = "\x1b]7501;state=working";

struct Shell {
    provider: Provider,
    home: TempDir,
    files: PathBuf,
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    unread: String,
    terminal: Terminal,
    tasks: u32,
    _master: Box<dyn MasterPty + Send>,
}

impl Shell {
    fn start() -> Self {
        let home = TempDir::new().unwrap();
        let files = home.path().join("it's $mine");
        fs::create_dir(&files).unwrap();
        fs::write(home.path().join(".bash_history"), "old\n".repeat(600)).unwrap();
        let agent = config::Agent {
            provider: "shell".into(),
            command: std::env::var("TEST_BASH").into_iter().collect(),
            ..Default::default()
        };
        let provider = Provider::for_agent(&agent).unwrap();
        let env: Vec<(OsString, OsString)> = vec![
            ("HOME".into(), home.path().into()),
            ("PATH".into(), "/usr/bin:/bin".into()),
            ("TERM".into(), "xterm-256color".into()),
        ];
        let launch = provider.launch(&LaunchContext {
            resume: None,
            worktree: None,
            agent: &agent,
            cwd: home.path(),
            files: &files,
            squadmux: "/bin/squadmux".as_ref(),
            socket: "/socket".as_ref(),
            env: &env,
        });
        let launch = launch.unwrap();
        let mut command = CommandBuilder::new(launch.program);
        command.args(launch.args);
        command.cwd(home.path());
        command.env_clear();
        for (name, value) in env.into_iter().chain(launch.env) {
            command.env(name, value);
        }
        let size = PtySize {
            rows: 40,
            cols: 120,
            ..Default::default()
        };
        let pty = native_pty_system().openpty(size).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 65536];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let mut shell = Self {
            provider,
            home,
            files,
            child: pty.slave.spawn_command(command).unwrap(),
            input: pty.master.take_writer().unwrap(),
            output,
            unread: String::new(),
            terminal: Terminal::showing(""),
            tasks: 0,
            _master: pty.master,
        };
        shell.until(IDLE);
        shell
    }

    /// Returns the output before the next `mark`.
    fn until(&mut self, mark: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.split_once(mark) {
                let before = before.to_owned();
                self.unread = after.to_owned();
                return before;
            }
            let chunk = self.output.recv_timeout(Duration::from_secs(60));
            let chunk = chunk.unwrap_or_else(|_| panic!("no {mark:?} in {:?}", self.unread));
            self.terminal.0.process(&chunk);
            self.unread += &String::from_utf8_lossy(&chunk);
        }
    }

    fn press(&mut self, keys: &str) {
        self.input.write_all(keys.as_bytes()).unwrap();
    }

    fn begin(&mut self, script: Script<'_>) {
        self.tasks += 1;
        let nonce = format!("n{}", self.tasks);
        let line = stage(&self.files, &nonce, script).unwrap();
        self.press(&format!("{line}\r"));
        self.until(WORKING);
        self.until(&format!("\x1b]133;C;squadmux={nonce}\x07"));
    }

    fn finish(&mut self) -> (i32, String) {
        let output = self.until("\x1b]133;D;").replace("\r\n", "\n");
        let status = self.until(&format!(";squadmux=n{}\x07", self.tasks));
        self.until(IDLE);
        assert_eq!(self.provider.input_box(&self.terminal), InputBox::Empty);
        (status.parse().unwrap(), output)
    }

    fn run(&mut self, command: &str) -> (i32, String) {
        self.begin(Script::Command(command));
        self.finish()
    }

    #[track_caller]
    fn check(&mut self, command: &str, status: i32, output: &str) {
        assert_eq!(self.run(command), (status, output.to_owned()), "{command}");
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn only_the_output_stands_between_the_marks() {
    let mut shell = Shell::start();
    shell.check("echo out; echo err >&2", 0, "out\nerr\n");
    shell.check("printf 'no line end'", 0, "no line end");
    shell.check("false", 1, "");
    shell.check("echo \"hi!x\" $#", 0, "hi!x 0\n");
    shell.check("cat <<'END'\n\ta $b\nEND", 0, "\ta $b\n");
    shell.check("\u{feff}echo a\r\necho b\r\n", 0, "a\nb\n");
    shell.check(
        &format!("x={}; echo ${{#x}}", "y".repeat(100_000)),
        0,
        "100000\n",
    );
}

#[test]
fn folder_variables_and_functions_carry_over() {
    let mut shell = Shell::start();
    let setup = "mkdir 'a b'; cd 'a b'; x=$'1\\n2'; export Y=3; list=(p 'q r'); declare d=4\n\
                 f() { echo \"f $1\"; }; PS1=changed";
    shell.check(setup, 0, "");
    let show = r#"echo "${PWD##*/}|$x|$(printenv Y)|${list[1]}|$d"; f z"#;
    shell.check(show, 0, "a b|1\n2|3|q r|4\nf z\n");
    shell.check("unset x Y f; cd ..; z=5; exit 2", 2, "");
    shell.check(
        "echo \"${x-none} ${Y-none} $z $(type -t f)\"; echo a*",
        0,
        "none none 5 \na b\n",
    );
}

#[test]
fn whatever_ends_a_script_ends_only_the_task() {
    let mut shell = Shell::start();
    shell.check("kept=yes; echo a; exit 3; echo b", 3, "a\n");
    shell.check("f() { exit 4; }; for i in 1 2; do f; done; echo b", 4, "");
    shell.check("set -euo pipefail\nsh -c 'exit 5'\necho b", 5, "");
    shell.check("false; echo $unset; false | true", 0, "\n");
    shell.check("trap 'echo bye' EXIT; echo a", 0, "a\nbye\n");
    shell.check("exec echo replaced", 0, "replaced\n");
    shell.check("exec >/dev/null 2>&1; echo hidden", 0, "");
    for broken in ["if then fi\necho b", "echo 'open", ": ${missing:?}\necho b"] {
        let (status, output) = shell.run(broken);
        assert!(
            status != 0 && output.contains("bash") && !output.ends_with("\nb\n"),
            "{output}"
        );
    }
    shell.check("echo $kept", 0, "yes\n");
}

#[test]
fn ctrl_c_ends_the_task_with_its_mark() {
    let mut shell = Shell::start();
    shell.check("kept=yes", 0, "");
    shell.begin(Script::Command(
        "sh -c 'echo started; exec sleep 600'; echo after",
    ));
    shell.until("started");
    shell.press("\x03");
    let (status, output) = shell.finish();
    assert_eq!((status, output.contains("after")), (130, false));
    shell.check("echo $kept", 0, "yes\n");
}

#[test]
fn a_background_job_outlives_its_task() {
    let mut shell = Shell::start();
    shell.check("sleep 60 & server=$!", 0, "");
    shell.check("kill $server", 0, "");
}

#[test]
fn a_notice_is_shown_and_never_run() {
    let mut shell = Shell::start();
    shell.begin(Script::Print(
        "$(touch x) `touch x` '; touch x\n%s \x1b]0;title\x07",
    ));
    let shown = "$(touch x) `touch x` '; touch x\n%s ]0;title\n";
    assert_eq!(shell.finish(), (0, shown.to_owned()));
    assert!(!shell.home.path().join("x").exists());
}

#[test]
fn a_person_shares_the_shell_and_keeps_their_history_file() {
    let mut shell = Shell::start();
    shell.press("mine=7");
    shell.until("mine=7");
    assert_eq!(shell.provider.input_box(&shell.terminal), InputBox::Filled);
    shell.press("\r");
    shell.until(WORKING);
    assert!(!shell.until(IDLE).contains("133;D"));
    shell.check("echo $mine $GIT_PAGER", 0, "7 cat\n");
    shell.press("exit\r");
    shell.child.wait().unwrap();
    let history = fs::read_to_string(shell.home.path().join(".bash_history"));
    assert_eq!(history.unwrap(), "old\n".repeat(600));
}

#[test]
fn staging_keeps_one_file_and_refuses_a_nonce_that_is_code() {
    let files = TempDir::new().unwrap();
    for nonce in ["a", "b"] {
        stage(files.path(), nonce, Script::Command("true")).unwrap();
    }
    assert!(stage(files.path(), "c; ls", Script::Command("true")).is_err());
    assert_eq!(fs::read_dir(files.path()).unwrap().count(), 1);
}
