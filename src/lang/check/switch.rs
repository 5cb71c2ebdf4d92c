//! `switch`. Each label takes in the paths that its value picks, beside those that fall through.

use glsl_lang::ast::{self, CaseLabelData, StatementData};

use super::Checker;
use super::frame::{JumpTarget, Landing};
use crate::expr::ir::{Binary, Id};
use crate::lang::mistake::{Checked, Mistake};
use crate::lang::parse::span_of;

impl<'a> Checker<'a> {
    pub(super) fn switch(&mut self, switch: &'a ast::SwitchStatement) -> Checked<()> {
        let picked = self.integer(&switch.head, "what a `switch` tests")?;
        let labels = self.labels(switch)?;
        let mut unmatched = self.graph.boolean(true);
        for &bits in labels.iter().flatten() {
            let is_this = self.graph.with_constant(Binary::Equal, picked, bits);
            let is_other = self.graph.not(is_this);
            unmatched = self.graph.binary(Binary::And, unmatched, is_other);
        }
        let (path, before, jumps) = (self.frame.path, self.frame.slots.clone(), self.frame.outward_jumps());
        let enter = |this: &mut Self, condition: Id| {
            let taken = this.graph.binary(Binary::And, path, condition);
            this.merge(condition, &before);
            this.frame.path = this.graph.binary(Binary::Or, this.frame.path, taken);
        };

        self.frame.targets.push(JumpTarget::new(Landing::Switch, before.len()));
        self.frame.path = self.graph.boolean(false);
        let mut next_labels = labels.iter();
        self.scoped(|this| {
            switch.body.iter().try_for_each(|statement| {
                if !matches!(statement.content, StatementData::CaseLabel(_)) {
                    return this.statement(statement);
                }
                let bits = next_labels.next().copied().flatten();
                let condition = bits.map_or(unmatched, |bits| this.graph.with_constant(Binary::Equal, picked, bits));
                this.nested(span_of(statement), |this| {
                    enter(this, condition);
                    Ok(())
                })
            })
        })?;
        if !labels.contains(&None) {
            enter(self, unmatched);
        }
        self.land();
        if self.frame.outward_jumps() == jumps {
            self.frame.path = path;
        }
        Ok(())
    }

    /// The value of each label, or `None` for the default.
    fn labels(&mut self, switch: &'a ast::SwitchStatement) -> Checked<Vec<Option<u32>>> {
        let mut labels = Vec::new();
        for statement in &switch.body {
            let refused = |message: &str| Mistake::new(span_of(statement), message);
            let label = match &statement.content {
                StatementData::CaseLabel(ast::Node { content: CaseLabelData::Case(value), .. }) => {
                    let value = self.integer(value, "a label")?;
                    Some(self.graph.known(value).ok_or_else(|| refused("a label must be a constant"))?)
                }
                StatementData::CaseLabel(_) => None,
                _ if labels.is_empty() => return Err(refused("a `switch` begins with a label")),
                _ => continue,
            };
            if labels.contains(&label) {
                return Err(refused("this `switch` has that label already"));
            }
            labels.push(label);
        }
        Ok(labels)
    }
}
