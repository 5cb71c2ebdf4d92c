//! Which operators the outputs need, and which of those cannot run.

use std::collections::{HashMap, HashSet};

use super::control::{self, ASSIGN_VARIABLE, CALL_ONCE, IF, VAR_HANDLE};
use super::{Importer, hosted};
use crate::Result;
use crate::model::codes::{COMPLEX64, FLOAT16, FLOAT32, INT8, INT16, RESOURCE, UINT8, type_name};
use crate::model::file::{File, Operator};
use crate::model::operators::{DENSIFY, LSTM, has_row};

pub(super) struct Selection {
    /// For each operator.
    pub is_needed: Vec<bool>,
    /// For each tensor, the last needed operator that reads it. Outputs outlive all.
    pub last_use: Vec<usize>,
}

/// What an operator can be needed for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Need {
    Tensor(usize),
    Variable(String),
    /// Other subgraphs are not looked into, so they may write any variable.
    AnyVariable,
    /// And they may read any.
    EveryVariable,
}

impl Selection {
    /// With `all_writes`, every assignment is needed, and otherwise those to variables that are read.
    pub fn new(file: &File, operators: &[Operator], outputs: &[usize], all_writes: bool) -> Result<Self> {
        let (mut handles, mut givers) = (HashMap::new(), HashMap::<Need, Vec<usize>>::new());
        for (index, operator) in operators.iter().enumerate() {
            let mut gives = Vec::from_iter(operator.outputs.iter().flatten().map(|&output| Need::Tensor(output)));
            match (operator.name.as_str(), &operator.inputs[..], &operator.outputs[..]) {
                (VAR_HANDLE, _, &[Some(handle)]) => drop(handles.insert(handle, control::variable_name(operator)?)),
                (ASSIGN_VARIABLE, &[Some(handle), ..], _) => {
                    gives.extend([
                        handles.get(&handle).cloned().map_or(Need::AnyVariable, Need::Variable),
                        Need::EveryVariable,
                    ]);
                }
                (CALL_ONCE | IF, ..) => gives.extend([Need::AnyVariable, Need::EveryVariable]),
                _ => {}
            }
            gives.into_iter().for_each(|need| givers.entry(need).or_default().push(index));
        }

        let (mut is_needed, mut last_use) = (vec![false; operators.len()], vec![0; file.tensors.len]);
        let mut open = Vec::from_iter(outputs.iter().map(|&output| Need::Tensor(output)));
        open.extend(all_writes.then_some(Need::EveryVariable));
        while let Some(need) = open.pop() {
            for index in givers.remove(&need).into_iter().flatten() {
                if std::mem::replace(&mut is_needed[index], true) {
                    continue;
                }
                for &input in operators[index].inputs.iter().flatten() {
                    last_use[input] = last_use[input].max(index);
                    open.push(Need::Tensor(input));
                    open.extend(
                        handles
                            .get(&input)
                            .into_iter()
                            .flat_map(|name| [Need::Variable(name.clone()), Need::AnyVariable]),
                    );
                }
                open.extend((operators[index].name == IF).then_some(Need::EveryVariable));
            }
        }
        outputs.iter().for_each(|&output| last_use[output] = usize::MAX);
        Ok(Self { is_needed, last_use })
    }

    /// What the constants of the needed operators take in the file.
    pub fn weight_bytes(&self, file: &File, operators: &[Operator]) -> Result<usize> {
        let needed = operators.iter().zip(&self.is_needed).filter(|(_, is_needed)| **is_needed);
        let mut buffers = HashMap::new();
        for &input in needed.flat_map(|(operator, _)| operator.inputs.iter().flatten()) {
            let data = file.tensor(input)?.data;
            buffers.insert(data.as_ptr(), data.len());
        }
        Ok(buffers.into_values().fold(0, usize::saturating_add))
    }
}

impl Importer<'_> {
    fn runs(&self, name: &str) -> bool {
        has_row(name)
            || control::row(name).is_some()
            || name == hosted::DETECTION
            || self.options.function_for(name).is_some()
    }

    /// What keeps an operator from running, as far as its name and the types of its tensors tell.
    pub(super) fn lack(&self, operator: &Operator) -> Result<Option<String>> {
        let name = operator.name.as_str();
        if !self.runs(name) {
            return Ok(Some(name.to_owned()));
        }
        for &index in operator.inputs.iter().chain(&operator.outputs).flatten() {
            let tensor = self.file.tensor(index)?;
            let is_result = operator.outputs.contains(&Some(index));
            let known = match tensor.element {
                FLOAT32 | INT8 | UINT8 => true,
                FLOAT16 => !is_result || name == DENSIFY,
                // Its cell state, and some of its weights.
                INT16 => name == LSTM && !is_result,
                RESOURCE => control::row(name).is_some(),
                // Complex numbers have an axis more than the file says, which only these know of.
                COMPLEX64 => name == "RESHAPE" || name == if is_result { "RFFT2D" } else { "COMPLEX_ABS" },
                _ => tensor.is_whole(),
            };
            let lack = match tensor.sparsity()? {
                _ if !known => Some(type_name(tensor.element)),
                Some(_) if name != DENSIFY => Some("sparse weights".to_owned()),
                _ => tensor.obstacle()?.map(str::to_owned),
            };
            if let Some(lack) = lack {
                return Ok(Some(format!("{name} with {lack}")));
            }
        }
        Ok(None)
    }

    /// A loop that is missing hides the operators in its subgraphs.
    pub(super) fn note_missing_in_other_subgraphs(&mut self, own: &[Operator]) -> Result<()> {
        if self.missing.contains("WHILE") {
            let own: HashSet<_> = own.iter().map(|operator| &operator.name).collect();
            for index in 0..self.file.codes.len {
                let name = Some(self.file.operator_name(index)?).filter(|name| !own.contains(name) && !self.runs(name));
                self.missing.extend(name);
            }
        }
        Ok(())
    }
}
