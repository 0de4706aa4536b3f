//! What the macros write, kept under `expansions/` so that a change to it is read in review.
//! `UPDATE_EXPECT=1 cargo test -p retry-macros` rewrites the files.

use expect_test::expect_file;
use proc_macro2::TokenStream;
use quote::quote;

use crate::attribute::expand as attribute;
use crate::retrying::expand as retrying;

#[track_caller]
fn assert_expands(name: &str, item: syn::Result<TokenStream>) {
    let formatted = prettyplease::unparse(&syn::parse2(item.unwrap()).unwrap());
    expect_file![format!("../expansions/{name}.txt")].assert_eq(&formatted);
}

#[test]
fn a_sync_function() {
    let function = quote! {
        fn read(path: PathBuf) -> io::Result<Vec<u8>> { fs::read(path) }
    };
    assert_expands("sync", attribute(quote!(max_attempts = 5), function));
}

#[test]
fn an_async_function_with_a_filter() {
    let options = quote!(max_attempts = 5, backoff = "full_jitter", on = TransientError);
    let function = quote! {
        async fn fetch(url: &str) -> anyhow::Result<String> { Ok(get(url).await?) }
    };
    assert_expands("filter", attribute(options, function));
}

#[test]
fn guards_and_hooks() {
    let options = quote! {
        on = TransientError, breaker = BREAKER, budget = BUDGET, attempt_timeout = "2s",
        on_retry = async |_, _| client.reconnect().await, fallback = |_| Ok(String::new()),
    };
    let function = quote! {
        async fn fetch(client: &mut Client) -> anyhow::Result<String> { client.get().await }
    };
    assert_expands("guards_and_hooks", attribute(options, function));
}

#[test]
fn an_expression() {
    let call = retrying(quote!(max_attempts = 10, file.try_lock()));
    assert_expands("expression", call.map(|call| quote!(fn lock() { let locked = #call; })));
}

/// An editor completes a line only if its expansion begins as that of the finished line does.
#[test]
fn an_unfinished_line_expands_as_the_finished_one() {
    let expand = |code: &str| retrying(code.parse().unwrap()).unwrap().to_string();
    for code in [
        "client.NAME",
        "on = Busy, fetch(client.NAME).await,",
        "{ fill(&mut out)?; let page = client.NAME; page }",
        "|| client.NAME",
        "async { client.NAME }",
        "async move || -> io::Result<()> { client.NAME }",
    ] {
        let [finished, unfinished] = [code, &code.replace("NAME", "")].map(expand);
        assert_eq!(finished.replace("NAME", "").replace(' ', ""), unfinished.replace(' ', ""));
    }
}
