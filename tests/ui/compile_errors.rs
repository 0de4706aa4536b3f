//! Each case makes one mistake. After a change, rewrite the snapshots with `TRYBUILD=overwrite`,
//! and read them as a user would.

use std::fs;

/// Mistakes that the macro reports in its own words.
#[test]
fn syntax() {
    trybuild::TestCases::new().compile_fail("syntax/*.rs");
}

/// Mistakes that rustc reports, in words that change between its versions.
#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are Rust 1.95's")]
fn types() {
    trybuild::TestCases::new().compile_fail("types/*.rs");
}

#[test]
fn one_mistake_gives_one_error() {
    let files = ["syntax", "types"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|file| file.unwrap().path());
    let snapshots =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "stderr"));
    // In the first, rustc reports both the use after the move and the move in the loop.
    let several = ["argument_field_used_after_move.stderr", "warnings_are_kept.stderr"];
    for path in snapshots.filter(|path| !several.iter().any(|name| path.ends_with(name))) {
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(
            text.lines().filter(|line| line.starts_with("error")).count(),
            1,
            "{}",
            path.display()
        );
    }
}
