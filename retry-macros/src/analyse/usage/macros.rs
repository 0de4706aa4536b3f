//! Macro calls, whose arguments may not be Rust at all.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Token};

use super::{Need, Usage};
use crate::tokens::{ends_in_member_dot, is_capitalised, is_punct, is_word};

/// Most macros, like `format!` and `assert_eq!`, borrow their arguments. These take them.
const CONSUMING: &[&str] = &["dbg", "pin", "pin_mut", "join", "try_join"];
/// These take an error by value, or a format string and its arguments.
const CONSUMING_IF_ALONE: &[&str] = &["anyhow", "bail", "eyre", "format_err"];
const AWAITING: &[&str] = &["join", "try_join", "select", "select_biased"];

fn comma_separated(tokens: TokenStream) -> Option<Punctuated<Expr, Token![,]>> {
    Punctuated::parse_terminated.parse2(tokens).ok()
}

impl Usage {
    pub(super) fn macro_call(&mut self, call: &Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        // These print their arguments' source.
        if name.contains("assert") || ["dbg", "ensure", "stringify"].contains(&name.as_str()) {
            self.without_field_clones(|usage| usage.macro_arguments(&name, call));
        } else {
            self.macro_arguments(&name, call);
        }
    }

    fn macro_arguments(&mut self, name: &str, call: &Macro) {
        self.awaits |= AWAITING.contains(&name);
        if let (Some(last), "bail" | "ensure") = (call.path.segments.last(), name) {
            self.first_try.get_or_insert(last.ident.span());
        }
        if name == "vec" {
            let elements = &call.tokens;
            return self.values(&syn::parse2(code!([#elements])).ok());
        }
        let Some(arguments) = comma_separated(call.tokens.clone()) else {
            return self.loose_tokens(call.tokens.clone());
        };
        let consumes = CONSUMING.contains(&name)
            || (CONSUMING_IF_ALONE.contains(&name) && arguments.len() == 1);
        // The rest of a `matches!` is a pattern, however much it looks like a call.
        let count = if name == "matches" { 1 } else { arguments.len() };
        for argument in arguments.iter().take(count) {
            match argument {
                Expr::Lit(literal) => {
                    if let Lit::Str(text) = &literal.lit {
                        self.format_string(&text.value());
                    }
                }
                // A named argument, or a field of a `tracing` event.
                Expr::Assign(named) => self.expression(&named.right, Need::Place),
                _ => self.expression(argument, if consumes { Need::Value } else { Need::Place }),
            }
        }
    }

    /// Notes every name as a borrow, and the arguments of whatever looks like a call as values.
    pub(super) fn loose_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut opens_loop = false;
        for (at, token) in tokens.iter().enumerate() {
            let (before, next) = (tokens[..at].last(), tokens.get(at + 1));
            match token {
                TokenTree::Ident(word) => match word.to_string().as_str() {
                    "await" => self.awaits = true,
                    "loop" | "while" | "for" => opens_loop = true,
                    "return" => {
                        self.note_return(word.span(), next.is_some() && !is_punct(next, ';'));
                    }
                    // A label may be declared in these same tokens.
                    "break" | "continue" if !is_punct(next, '\'') => {
                        self.note_jump(word.span(), None);
                    }
                    name if is_punct(next, '.') => self.note(name, Need::Place),
                    name => self.note(name, Need::Borrow),
                },
                TokenTree::Literal(text) => self.format_string(&text.to_string()),
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let visit = |usage: &mut Self| usage.loose_tokens(group.stream());
                    if is_word(before, "async") || is_word(before, "move") || is_punct(before, '|')
                    {
                        self.in_closure(false, visit);
                    } else {
                        self.in_jump_target(None, std::mem::take(&mut opens_loop), visit);
                    }
                }
                TokenTree::Group(group) => {
                    let is_call = group.delimiter() == Delimiter::Parenthesis
                        && matches!(before, Some(TokenTree::Ident(word)) if !is_capitalised(word));
                    match is_call.then(|| comma_separated(group.stream())).flatten() {
                        Some(arguments) => {
                            if is_word(before, "drop") && !ends_in_member_dot(&tokens[..at - 1]) {
                                arguments.iter().for_each(|it| self.note_release(it, true));
                            }
                            self.values(&arguments);
                        }
                        None => self.loose_tokens(group.stream()),
                    }
                }
                // After other punctuation it is a sigil, as in `tracing`'s `?value`.
                TokenTree::Punct(mark) => {
                    if mark.as_char() == '?'
                        && matches!(before, Some(TokenTree::Ident(_) | TokenTree::Group(_)))
                    {
                        self.first_try.get_or_insert(mark.span());
                    }
                }
            }
        }
    }

    pub(super) fn format_string(&mut self, text: &str) {
        for placeholder in text.replace("{{", "").split('{').skip(1) {
            self.note(placeholder.split(['}', ':']).next().unwrap_or_default(), Need::Place);
        }
    }
}
