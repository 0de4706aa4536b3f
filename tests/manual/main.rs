//! What the manual claims, beyond what its doctests can show.

mod links;
mod llm;
mod migrating;
mod readme;
mod websocket;

/// Fails unless `source` holds the first example of `page`, however rustfmt has laid it out.
fn assert_holds_example(source: &str, page: &str) {
    let (_, example) = page.split_once("```rust\n").expect("an example");
    let (example, _) = example.split_once("```").expect("its end");
    let (_, function) = example.split_once("#[retry").expect("a retried function");
    let bare = |code: &str| code.replace(|c: char| c.is_whitespace() || c == ',', "");
    assert!(bare(source).contains(&bare(function)), "the test does not run:\n{function}");
}
