//! Process groups and their temporary folders, which go however this program ends, short of
//! `SIGKILL` or an abort.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// The folder that the target starts in, inside the one that also holds its driver.
const WORKING_FOLDER: &str = "work";

/// Each living group and its folder. A leader is not reaped while it is listed, so its id cannot
/// have passed to a stranger.
static LIVING: Mutex<Vec<(Pid, PathBuf)>> = Mutex::new(Vec::new());

fn living() -> MutexGuard<'static, Vec<(Pid, PathBuf)>> {
    LIVING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Group {
    pub leader: Child,
    working_folder: PathBuf,
}

impl Group {
    /// `command` is given a folder for files of its own, outside the target's.
    pub fn spawn(command: impl FnOnce(&Path) -> io::Result<Command>) -> io::Result<Self> {
        // Held throughout, so that a signal finds either nothing or everything.
        let mut living = living();
        let folder = tempfile::Builder::new().prefix("reqwright-").tempdir().map_err(|error| {
            io::Error::other(format!("cannot make a temporary folder ({error}); check `TMPDIR`"))
        })?;
        let working_folder = folder.path().join(WORKING_FOLDER);
        fs::create_dir(&working_folder)?;
        let leader = command(folder.path())?
            .current_dir(&working_folder)
            .env("PWD", &working_folder)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        living.push((Pid::from_child(&leader), folder.keep()));
        Ok(Self { leader, working_folder })
    }

    pub fn has_ended(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let leader = WaitId::Pid(Pid::from_child(&self.leader));
        !matches!(rustix::process::waitid(leader, options), Ok(None))
    }

    pub fn has_written_files(&self) -> bool {
        !fs::read_dir(&self.working_folder).is_ok_and(|mut entries| entries.next().is_none())
    }

    /// Ends the group, and tells how its leader ended.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let mut living = living();
        let leader = Pid::from_child(&self.leader);
        if let Some(at) = living.iter().position(|(pid, _)| *pid == leader) {
            destroy(living.swap_remove(at));
        }
        drop(living);
        self.leader.wait().ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

fn destroy((leader, folder): (Pid, PathBuf)) {
    // These fail only when there is nothing left to end. The leader may have left its group.
    let _ = rustix::process::kill_process_group(leader, Signal::KILL);
    let _ = rustix::process::kill_process(leader, Signal::KILL);
    let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let _ = rustix::process::waitid(WaitId::Pid(leader), ended);
    // A dying child may still add a file, and a folder may be read-only.
    for _ in 0..20 {
        if fs::remove_dir_all(&folder).is_ok() || !folder.exists() {
            return;
        }
        make_writable(&folder);
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_writable(&entry.path());
        }
    }
}

/// Ends every target now. For a program that is about to exit without dropping them.
pub fn end_all_targets() {
    living().drain(..).for_each(destroy);
}

/// Makes `SIGINT`, `SIGTERM`, `SIGHUP` and `SIGQUIT` end every target before they end this program.
pub fn install_signal_cleanup() -> io::Result<()> {
    let keeps_hangup_ignored = is_ignored(SIGHUP);
    let wanted = [SIGINT, SIGTERM, SIGQUIT].into_iter();
    let wanted = wanted.chain((!keeps_hangup_ignored).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::Builder::new().name("signal-cleanup".into()).spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Never released, so no thread can start a target or report this one's end as a fault.
            let mut living = living();
            living.drain(..).for_each(destroy);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(128 + signal);
        }
    })?;
    Ok(())
}

/// Whether this program was started to ignore the signal, as by `nohup`. Known only on Linux.
fn is_ignored(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
