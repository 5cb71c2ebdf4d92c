//! The preprocessor expands macros with no limit of its own, so their expansion is first rehearsed within one.

use std::collections::HashMap;

use glsl_lang_pp::lexer::{Lexer, Token};

use super::limits;
use super::mistake::{Checked, Mistake, Span};

/// Follows a macro's body in the list of what is still to read.
const END_OF_BODY: &str = "";

struct Macro {
    parameters: Option<Vec<String>>,
    body: Vec<String>,
}

#[derive(Default)]
struct Rehearsal {
    /// All definitions count, whichever conditionals hold.
    macros: HashMap<String, Vec<Macro>>,
    /// Those being expanded, which do not expand again.
    open: Vec<String>,
    tokens: usize,
}

pub(super) fn too_long(span: Span) -> Mistake {
    let (tokens, depth) = (limits::EXPANSION_TOKENS, limits::MACRO_DEPTH);
    Mistake::limit(span, format!("macros may expand to {tokens} tokens, and nest {depth} deep: use functions"))
}

pub(super) fn rehearse(source: &str) -> Checked<()> {
    let (mut rehearsal, mut code, mut line) = (Rehearsal::default(), Vec::new(), Vec::<(String, Span)>::new());
    let mut lexer = Lexer::new(source).peekable();
    while let Some(token) = lexer.next() {
        let (span, ends_line): (Span, _) = (token.range.into(), *token == Token::NEWLINE);
        if *token == Token::ERROR && source[span.clone()].starts_with("/*") {
            return Err(Mistake::new(span.start..span.start + 2, "this comment has no closing `*/`"));
        }
        if !token.is_trivia() && !ends_line {
            line.push((token.text(source).to_string().into_owned(), span.clone()));
        }
        if !ends_line && lexer.peek().is_some() {
            continue;
        }
        let (words, spans): (Vec<_>, Vec<_>) = line.drain(..).unzip();
        let place = spans.first().cloned().unwrap_or(span);
        let is_directive = words.first().is_some_and(|word| word == "#");
        if is_directive && words.len() > limits::STATEMENT_TOKENS {
            return Err(Mistake::limit(place, format!("a directive may have {} tokens", limits::STATEMENT_TOKENS)));
        }
        match &words[..] {
            [_, keyword, name, rest @ ..] if is_directive && keyword == "define" => {
                let takes_arguments = rest.first().is_some_and(|word| word == "(") && spans[2].end == spans[3].start;
                let length = rest.iter().position(|word| word == ")").filter(|_| takes_arguments);
                let parameters = length.map(|length| rest[1..length].iter().step_by(2).cloned().collect());
                let body = rest[length.map_or(0, |length| length + 1)..].to_vec();
                rehearsal.macros.entry(name.clone()).or_default().push(Macro { parameters, body });
            }
            _ if is_directive => drop(
                rehearsal
                    .expanded(words, 0)
                    .filter(|own| own.len() <= limits::STATEMENT_TOKENS)
                    .ok_or_else(|| too_long(place))?,
            ),
            _ => code.extend(words),
        }
    }
    rehearsal.expanded(code, 0).map(drop).ok_or_else(|| too_long(0..0))
}

/// Takes the arguments in brackets from the end of `rest`, if any follow. Bodies that end on the way stay open.
fn arguments(rest: &mut Vec<String>) -> Option<(Vec<Vec<String>>, usize)> {
    rest.iter().rfind(|word| *word != END_OF_BODY).filter(|word| *word == "(")?;
    let (mut all, mut depth, mut ended) = (vec![Vec::new()], 0, 0);
    while let Some(word) = rest.pop() {
        depth += i32::from(word == "(") - i32::from(word == ")");
        match (&*word, depth) {
            (END_OF_BODY, _) => ended += 1,
            (")", 0) => break,
            ("(", 1) => {}
            (",", 1) => all.push(Vec::new()),
            _ => all.last_mut()?.push(word),
        }
    }
    Some((all, ended))
}

impl Rehearsal {
    /// `None` once a limit is passed.
    fn expanded(&mut self, mut rest: Vec<String>, depth: usize) -> Option<Vec<String>> {
        let mut done = Vec::new();
        rest.reverse();
        while let Some(word) = rest.pop() {
            self.tokens += 1 + word.len() / 32;
            if self.tokens + rest.len() > limits::EXPANSION_TOKENS || depth + self.open.len() > limits::MACRO_DEPTH {
                return None;
            }
            if word == END_OF_BODY {
                self.open.pop();
                continue;
            }
            let Some(forms) = self.macros.get(&word).filter(|_| !self.open.contains(&word)) else {
                done.push(word);
                continue;
            };
            let given = forms.iter().any(|form| form.parameters.is_some()).then(|| arguments(&mut rest)).flatten();
            if given.is_none() && forms.iter().all(|form| form.parameters.is_some()) {
                done.push(word);
                continue;
            }
            let (given, ended) = given.unwrap_or_default();
            self.open.truncate(self.open.len().saturating_sub(ended));
            let given =
                given.into_iter().map(|argument| self.expanded(argument, depth + 1)).collect::<Option<Vec<_>>>()?;
            let body = self.substituted(&word, &given)?;
            rest.extend([END_OF_BODY.to_owned()].into_iter().chain(body.into_iter().rev()));
            self.open.push(word);
        }
        Some(done)
    }

    /// The bodies of all its definitions, one after another.
    fn substituted(&self, name: &str, given: &[Vec<String>]) -> Option<Vec<String>> {
        let (mut body, mut is_pasting) = (Vec::<String>::new(), false);
        for Macro { parameters, body: words } in &self.macros[name] {
            for word in words {
                let place = parameters.iter().flatten().position(|parameter| parameter == word);
                for piece in place.and_then(|at| given.get(at)).map_or(std::slice::from_ref(word), Vec::as_slice) {
                    match body.last_mut().filter(|_| std::mem::take(&mut is_pasting)) {
                        Some(last) if last.len() < limits::SOURCE_BYTES => *last += piece,
                        Some(_) => return None,
                        None if piece == "##" => is_pasting = true,
                        None => body.push(piece.clone()),
                    }
                }
                (body.len() <= limits::EXPANSION_TOKENS).then_some(())?;
            }
        }
        Some(body)
    }
}
