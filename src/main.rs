//! The `yarn-fair` program.

fn main() -> std::process::ExitCode {
    yarn_fair::cli::main()
}
