//! Links lead somewhere both in the repository and in the rustdoc.

use std::fs;
use std::path::{Path, PathBuf};

const RUSTDOC_LINKS: &str = include_str!("../../retry-runtime/src/manual/links.md");
const NOT_IN_RUSTDOC: [&str; 6] =
    ["README", "CHANGELOG", "contributing", "pacing", "performance", "simulations"];

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["docs", "docs/guide"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    (folders.into_iter().flatten().map(|entry| entry.unwrap().path()))
        .chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name)))
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each stretch of `text` from `open` to the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: char) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0))
}

fn has_heading(page: &str, anchor: &str) -> bool {
    let is_punctuation = |c: char| c.is_ascii_punctuation() && !matches!(c, '-' | '_');
    let to_anchor = |line: &str| line.replace(is_punctuation, "").trim().replace(' ', "-");
    page.lines().any(|line| line.starts_with('#') && to_anchor(line).to_lowercase() == anchor)
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (path, text) in pages() {
        for link in between(&text, "](", ')').chain(between(&text, "]: ", '\n')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let found = fs::read_to_string(target)
                .is_ok_and(|page| anchor.is_empty() || has_heading(&page, anchor));
            assert!(found || link.starts_with("https:"), "{}: {link}", path.display());
        }
    }
}

#[test]
fn a_page_in_the_rustdoc_links_by_labels_that_both_places_define() {
    for (path, text) in pages() {
        if NOT_IN_RUSTDOC.iter().any(|name| path.file_stem().unwrap() == *name) {
            continue;
        }
        let path = path.display();
        assert_eq!(between(&text, "](", ')').find(|link| link.contains(".md")), None, "{path}");
        for label in between(&text, "][", ']') {
            let definition = format!("[{label}]: ");
            assert!(text.contains(&definition), "{path} does not define {label}");
            assert!(RUSTDOC_LINKS.contains(&definition), "links.md does not define {label}");
        }
    }
}
