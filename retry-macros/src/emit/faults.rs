//! What lets a test's fault become the function's own error.

use proc_macro2::TokenStream;

use crate::analyse::ErrorType;

/// The snapshots of expansions show what users ship, whatever the features of the test run.
pub const ARE_INJECTED: bool = cfg!(all(feature = "test-util", not(test)));

/// Wraps the `Option` of an attempt's outcome. Without `test-util` it adds nothing.
pub fn or_fault(ran: TokenStream, error: ErrorType, is_type_inferred: bool) -> TokenStream {
    if !ARE_INJECTED {
        return ran;
    }
    let error_type = match error {
        _ if is_type_inferred => code!(inferred_error_type()),
        ErrorType::Static => code!(error_type::<__retry::Static>()),
        ErrorType::Plain => code!(error_type::<__retry::Plain>()),
        ErrorType::Generic | ErrorType::Borrowed => code!(error_type::<__retry::Borrowed>()),
    };
    let makers = code!((__returns.#error_type.supplier(), __returns.#error_type.converter()));
    code!(__returns.or_fault(#ran, &__call, #makers))
}
