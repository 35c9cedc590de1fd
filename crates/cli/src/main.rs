//! The `pavane` command.

fn main() -> std::process::ExitCode {
    pavane_cli::main(std::env::args_os()).into()
}
