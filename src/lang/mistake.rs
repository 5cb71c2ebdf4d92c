//! What is wrong with a kernel's source, and where.

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

use crate::expr::Source;
pub(crate) use crate::expr::ir::Span;
use crate::{Error, ErrorKind};

/// A line of more bytes than this is shown only near the mistake, `CONTEXT` bytes each way.
const LONGEST_LINE: usize = 240;
const CONTEXT: usize = 40;

pub(crate) type Checked<T> = Result<T, Mistake>;

#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub span: Span,
    pub message: String,
    /// The source is valid, but past one of the stated limits.
    pub past_limit: bool,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), past_limit: false }
    }

    pub fn limit(span: Span, message: impl Into<String>) -> Self {
        Self { past_limit: true, ..Self::new(span, message) }
    }
}

impl Source {
    pub fn error(&self, mistake: &Mistake) -> Error {
        let kind = if mistake.past_limit { ErrorKind::LimitExceeded } else { ErrorKind::Compile };
        Error::new(kind, self.describe(mistake))
    }

    /// The message, then its place and a marked excerpt.
    fn describe(&self, mistake: &Mistake) -> String {
        // Control characters in a comment must not reach the user's terminal.
        let shown = self.text.replace(|c: char| c.is_ascii_control() && !"\n\r\t".contains(c), " ");
        // A lone carriage return ends a line too.
        let shown = shown.replace("\r\n", " \n").replace('\r', "\n");
        let span = self.boundary(mistake.span.start)..self.boundary(mistake.span.end);
        let line_start = shown[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = shown[span.start..].find('\n').map_or(shown.len(), |at| span.start + at);
        if line_end - line_start > LONGEST_LINE {
            let before = &shown[self.boundary(span.start.saturating_sub(CONTEXT)).max(line_start)..span.start];
            let after = &shown[span.start..self.boundary(span.start + CONTEXT).min(line_end)];
            let line = shown[..line_start].matches('\n').count() + 1;
            let column = shown[line_start..span.start].chars().count() + 1;
            let indent = " ".repeat(before.chars().count());
            return format!(
                "{}\n  --> {}:{line}:{column}\n  | {before}{after}\n  | {indent}^",
                mistake.message, self.name
            );
        }
        let diagnostic = Diagnostic::error().with_message(&mistake.message).with_label(Label::primary((), span));
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        match term::emit_into_string(&config, &SimpleFile::new(&self.name, shown), &diagnostic) {
            Ok(text) => text.trim_start_matches("error: ").trim_end().to_owned(),
            Err(_) => mistake.message.clone(),
        }
    }

    fn boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }
}
