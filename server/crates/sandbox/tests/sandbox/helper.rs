fn main() {
    cothread_sandbox::inside();
}
