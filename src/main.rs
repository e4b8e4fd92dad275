//! The `slackline` program: the studio and its command line.

fn main() -> std::process::ExitCode {
    slackline::cli::main()
}
