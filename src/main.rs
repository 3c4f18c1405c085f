fn main() -> std::process::ExitCode {
    gate_hooks::run()
}
