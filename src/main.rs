fn main() -> std::process::ExitCode {
    routine_sweeper::run()
}
