//! The last stage: from a `Call` to tokens. It cannot fail, and changes nothing.

mod faults;
mod guards;
mod hooks;
mod judge;
mod locals;
mod policy;
mod prologue;
mod settings;
mod template;

use proc_macro2::TokenStream;

use crate::analyse::Call;
use crate::parse::Options;
pub use judge::with_markers;
use settings::Settings;
use template::Template;

pub struct Emitted {
    /// Statements that evaluate the options.
    pub evaluation: TokenStream,
    /// Statements that end in the call's outcome.
    pub call: TokenStream,
}

/// What the other statements refer to. The marker's type name is the enclosing function's path.
pub fn items(options: &Options, is_async: bool) -> TokenStream {
    let runtime = options.runtime_path();
    let needs_std = options.first_needing_std().map(|key| {
        let name = key.to_string();
        code_at!(key.span()=> #runtime::__needs!(#name);)
    });
    let timer = if is_async { code!(timer) } else { code!(thread_sleep) };
    let needs_timer = options.sleep.is_none().then(|| code!(#runtime::__needs!(#timer);));
    code! {
        use #runtime::__private::{self as __retry, Sought as _};
        enum __RetrySite {}
        #needs_std #needs_timer
    }
}

pub fn call(call: &Call<'_>) -> Emitted {
    let settings = Settings::new(call);
    let template = Template { call, settings: &settings, is_type_inferred: false };
    let (start, attempts) = (template.start(), template.attempts());
    let preparation = prologue::preparation(&call.prologue);
    Emitted { call: code!(#preparation #start #attempts), evaluation: settings.evaluation }
}

/// For code whose type is not written. The never-taken `break` gives it the type that is expected
/// of the macro, which does not reach into a future.
pub fn inferred_call(call: &Call<'_>, is_in_place: bool) -> Emitted {
    let settings = Settings::new(call);
    let template = Template { call, settings: &settings, is_type_inferred: true };
    let (start, attempts) = (template.start(), template.attempts());
    let span = call.body.span();
    let expected =
        is_in_place.then(|| code_at!(span=> if false { break '__expected __types.expected(); }));
    let confirmed = code_at!(span=> __types.confirm(__outcome));
    let call = code!('__expected: {
        #start
        let __types = __returns.types();
        #expected
        let __outcome = #attempts;
        #confirmed
    });
    Emitted { call, evaluation: settings.evaluation }
}
