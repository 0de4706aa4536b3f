//! Chains that are deep, that branch, or that never end.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::anyhow;

use super::{
    BoxError, Classify, Error, ErrorKind, PermanentError, TransientError, Verdict, Wrapper, reset,
    retries, retry,
};

/// Far more than a test thread's stack has room to recurse through. Such an error is never dropped,
/// since dropping it does recurse.
const DEPTH: u32 = 20_000;

#[derive(Debug, thiserror::Error, Classify)]
#[error("tree")]
enum Tree {
    Wrapped(#[source] Box<Self>),
    Pair(Arc<Self>, Arc<Self>),
    Erased(#[source] anyhow::Error),
    Leaf,
    #[classify(permanent)]
    Root,
}

fn is_permanent_beneath(wrap: impl Fn(Tree) -> Tree) -> bool {
    let tree = ManuallyDrop::new((0..DEPTH).fold(Tree::Root, |inner, _| wrap(inner)));
    tree.classify().is_permanent() && Verdict::of(&*tree).is_permanent()
}

#[test]
fn a_derived_verdict_is_found_at_any_depth() {
    assert!(is_permanent_beneath(|inner| Tree::Wrapped(inner.into())));
    assert!(is_permanent_beneath(|inner| Tree::Pair(inner.into(), Tree::Leaf.into())));
    assert!(is_permanent_beneath(|inner| Tree::Pair(Tree::Leaf.into(), inner.into())));
    assert!(is_permanent_beneath(|inner| Tree::Erased(anyhow!(inner).context("a"))));
}

#[test]
fn a_filter_looks_as_deep_as_the_verdict() {
    fn deep() -> &'static (dyn Error + 'static) {
        #[derive(Debug, thiserror::Error)]
        #[error("layer")]
        struct Layer(#[source] BoxError);

        Box::leak((0..DEPTH).fold(BoxError::from(reset()), |inner, _| Layer(inner).into()))
    }
    assert!(retries!([on = TransientError] &'static dyn Error: deep()));
    assert!(
        retries!([on = ErrorKind::ConnectionReset] Wrapper<&'static dyn Error>: Wrapper(deep()))
    );
}

#[test]
fn context_is_found_beneath_thousands_of_others() {
    let buried = |error: anyhow::Error| (0..2000).fold(error, anyhow::Error::context);
    assert!(buried(PermanentError::new("no").into()).classify().is_permanent());
    assert!(buried(anyhow!(reset()).context(PermanentError::new("no"))).classify().is_permanent());
}

#[test]
fn a_cause_that_is_shared_is_not_walked_once_for_each_way_to_it() {
    let shared =
        (0..200).fold(Arc::new(Tree::Leaf), |inner, _| Tree::Pair(inner.clone(), inner).into());
    assert!(Tree::Pair(shared, Tree::Root.into()).classify().is_permanent());
}

#[test]
fn an_impl_that_asks_its_own_causes_is_asked_once() {
    static ASKED: AtomicU32 = AtomicU32::new(0);

    #[derive(Debug, thiserror::Error)]
    #[error("asking")]
    struct Asking(#[source] BoxError);

    impl Classify for Asking {
        fn classify(&self) -> Verdict {
            ASKED.fetch_add(1, Ordering::Relaxed);
            Verdict::of(&*self.0)
        }
    }
    retry_runtime::register!(Asking);

    let nested = (0..20).fold(BoxError::from("unknown"), |inner, _| Asking(inner).into());
    assert_eq!(Verdict::of(&*nested), Verdict::unknown());
    assert_eq!(ASKED.load(Ordering::Relaxed), 20);
}

#[test]
fn so_is_one_that_asks_the_anyhow_error_inside_it() {
    static ASKED: AtomicU32 = AtomicU32::new(0);

    #[derive(Debug, thiserror::Error)]
    #[error("asking")]
    struct Asking(#[source] anyhow::Error);

    impl Classify for Asking {
        fn classify(&self) -> Verdict {
            ASKED.fetch_add(1, Ordering::Relaxed);
            self.0.classify()
        }
    }
    retry_runtime::register!(Asking);

    let nested = (0..20).fold(anyhow!("unknown"), |inner, _| anyhow!(Asking(inner)).context("a"));
    assert_eq!(nested.classify(), Verdict::unknown());
    assert_eq!(ASKED.load(Ordering::Relaxed), 20);
}

#[test]
fn an_error_that_is_its_own_cause_does_not_hang() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("outer")]
    struct Outer(#[source] Back);

    #[derive(Debug, thiserror::Error, Classify)]
    #[error("beside")]
    struct Beside(Outer, std::io::Error);

    #[derive(Debug)]
    struct Back;

    impl fmt::Display for Back {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("back")
        }
    }

    impl Error for Back {
        fn source(&self) -> Option<&(dyn Error + 'static)> {
            static OUTER: LazyLock<Outer> = LazyLock::new(|| Outer(Back));
            Some(&*OUTER)
        }
    }
    assert!(!retries!([on = TransientError | ErrorKind::TimedOut] BoxError: Back));
    assert!(!retries!([on = TransientError | ErrorKind::TimedOut] Outer: Outer(Back)));
    assert!(retries!([on = TransientError] Beside: Beside(Outer(Back), reset())));
}
