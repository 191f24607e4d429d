//! Runs a target on each of the given files.

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = arguments.next().expect("usage: replay TARGET FILE...");
    arguments.try_for_each(|path| std::fs::read(path).map(|bytes| supercycle_fuzz::run(&target, &bytes)))
}
