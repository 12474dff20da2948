//! Every `--help`, against its snapshot. Scripts depend on these commands, flags and defaults.

use crate::shell::Shell;
use std::fs;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/help.txt");

/// The commands that a help text lists.
pub fn commands(help: &str) -> Vec<&str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = lines.map_while(|line| line.split_whitespace().next());
    commands.filter(|&command| command != "help").collect()
}

/// The help of `command`, and then of each below it.
fn pages(shell: &Shell, command: &str) -> String {
    let help = shell.ok(&format!("{command} --help"));
    let below = commands(&help).into_iter().map(|next| pages(shell, &format!("{command} {next}")));
    let trimmed = help.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    format!("$ nikola{command} --help\n{trimmed}\n{}", below.collect::<String>())
}

#[test]
fn the_help_is_that_of_its_snapshot() {
    let shell = Shell::new();
    let now = pages(&shell, "");
    if std::env::var_os("NIKOLA_REFRESH").is_some() {
        fs::write(SNAPSHOT, &now).unwrap();
    }
    if now != fs::read_to_string(SNAPSHOT).unwrap() {
        shell.write("now", now);
        panic!(
            "{}\nRemoving or changing a command, flag, value or default breaks users' scripts. For an \
             addition or new wording, run this test with NIKOLA_REFRESH=1.",
            shell.script(&format!("diff -u {SNAPSHOT:?} now || true"))
        );
    }
}
