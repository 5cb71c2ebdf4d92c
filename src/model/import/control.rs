//! Variables, and the operators that enter other subgraphs.

use super::Importer;
use super::support::Selection;
use super::values::Entry;
use crate::format::Layout;
use crate::model::constants::unsupported;
use crate::model::file::{self, Operator, check_limit};
use crate::model::operators::stored;
use crate::model::schema::{branch, call_once, var_handle};
use crate::model::table::damaged;
use crate::tensor::network::layers::Ending;
use crate::{ElementType, Result, Tensor};

pub(super) const ASSIGN_VARIABLE: &str = "ASSIGN_VARIABLE";
pub(super) const CALL_ONCE: &str = "CALL_ONCE";
pub(super) const IF: &str = "IF";
pub(super) const VAR_HANDLE: &str = "VAR_HANDLE";

const MAX_DEPTH: usize = 8;
const MAX_VARIABLES: usize = 1024;

type Add = for<'a> fn(&mut Importer<'a>, &Operator<'a>) -> Result<Vec<Entry>>;

pub(super) fn row(name: &str) -> Option<Add> {
    Some(match name {
        ASSIGN_VARIABLE => |importer, operator| {
            let (variable, value) = (importer.handle(operator)?, importer.value(operator.input(1)?)?);
            importer.assign(variable, &value).map(|()| Vec::new())
        },
        CALL_ONCE => |importer, operator| importer.initialize(operator).map(|()| Vec::new()),
        IF => |importer, operator| importer.branch(operator),
        "READ_VARIABLE" => |importer, operator| importer.read_into_result(operator).map(|value| vec![value.into()]),
        VAR_HANDLE => |importer, operator| {
            Ok(vec![Entry { variable: Some(importer.variable(variable_name(operator)?)?), ..Entry::default() }])
        },
        _ => return None,
    })
}

pub(super) fn variable_name(handle: &Operator) -> Result<String> {
    let options = handle.options(var_handle::KIND)?;
    let [container, name] = [var_handle::CONTAINER, var_handle::SHARED_NAME].map(|field| options.vector(field, 1));
    let (container, name) = (container?, name?);
    // Names that were cut could make two variables one.
    check_limit(container.len().max(name.len()), file::MAX_NAME_BYTES, "bytes in the name of a variable")?;
    Ok(format!("{:?} in \"{}\"", file::name(name), container.escape_ascii()))
}

#[derive(Default)]
pub(super) struct Variable {
    name: String,
    /// What it holds before the first run.
    first: Option<Tensor>,
    /// The stand-in, in the stage that is being traced, for what it held when the run began.
    pub at_start: Option<Tensor>,
    /// What this run has put into it.
    pub assigned: Option<Tensor>,
}

/// Variables hold bytes as they are given, whatever those stood for.
fn with_range_of(value: &Tensor, range: Option<crate::ValueRange>) -> Result<Tensor> {
    if value.range().is_some() && range.is_some() && value.range() != range {
        value.recoded(range)
    } else {
        Ok(value.clone())
    }
}

impl<'a> Importer<'a> {
    fn variable(&mut self, name: String) -> Result<usize> {
        if let Some(known) = self.variables.iter().position(|variable| variable.name == name) {
            return Ok(known);
        }
        check_limit(self.variables.len() + 1, MAX_VARIABLES, "or more variables")?;
        self.variables.push(Variable { name, ..Variable::default() });
        Ok(self.variables.len() - 1)
    }

    /// The variable for a tensor that an operator updates in place, which starts as zeros.
    pub fn state_in(&mut self, tensor: usize, shape: &[usize], ending: Ending) -> Result<usize> {
        let variable = self.variable(format!("tensor {tensor} of subgraph {}", self.file.number))?;
        self.count_weights(shape)?;
        let zeros = ending.constant(self.device, shape, &crate::error::try_zeroed(shape.iter().product())?)?;
        match self.variables[variable].first.get_or_insert(zeros).shape() {
            own if own == shape => Ok(variable),
            own => Err(damaged(format_args!("its state has shape {own:?}, not {shape:?}"))),
        }
    }

    fn handle(&self, operator: &Operator) -> Result<usize> {
        self.slots[operator.input(0)?].variable.ok_or_else(|| damaged("its first input is no handle of a variable"))
    }

    /// What a variable holds at this point of a run.
    pub fn read(&mut self, index: usize) -> Result<Tensor> {
        let Variable { name, first, at_start, assigned } = &mut self.variables[index];
        if let Some(value) = assigned.as_ref().or(at_start.as_ref()) {
            return Ok(value.clone());
        }
        let first =
            first.as_ref().ok_or_else(|| damaged(format_args!("variable {name} is read before anything writes it")))?;
        let place = self.state.iter().position(|&known| known == index).unwrap_or_else(|| {
            self.state.push(index);
            self.state.len() - 1
        });
        self.draft.reads.push(place);
        let spec = first.spec().laid_out(self.device, Layout::for_shape);
        Ok(at_start.insert(self.draft.recorder.add_input(&spec)).clone())
    }

    fn read_into_result(&mut self, operator: &Operator) -> Result<Tensor> {
        let result =
            operator.outputs.first().copied().flatten().ok_or_else(|| damaged("the operator lacks an output"))?;
        let (value, result) = (self.read(self.handle(operator)?)?, self.file.tensor(result)?);
        let range = if value.range().is_some() { super::ending(result.quantization()?)?.range } else { None };
        let value = with_range_of(&value, range)?;
        stored(&value, result, &value)
    }

    pub fn assign(&mut self, index: usize, value: &Tensor) -> Result<()> {
        let Variable { first, assigned, .. } = &mut self.variables[index];
        let kind = |tensor: &Tensor| (tensor.shape().to_vec(), tensor.element_type(), tensor.range().is_some());
        let before = first.as_ref().or(assigned.as_ref()).unwrap_or(value);
        if kind(before) != kind(value) {
            return Err(unsupported("a variable that changes its shape or type"));
        }
        *assigned = Some(with_range_of(value, before.range())?);
        Ok(())
    }

    /// Makes what the variables hold at the end outputs of the last stage, and gives their names and first values.
    pub(super) fn keep_state(&mut self) -> Result<Vec<(String, Tensor)>> {
        let state = self.state.clone();
        let keep = |index: usize| {
            // Stored as the next run takes it, which spares that a conversion.
            let Variable { name, first, .. } = &self.variables[index];
            let (name, first) =
                (name.clone(), first.clone().expect("only a variable with a first value is read at the start"));
            let wanted = first.spec().laid_out(self.device, Layout::for_shape).stored;
            let alike = |value: Tensor| if value.spec().stored == wanted { Ok(value) } else { value.stored_as(wanted) };
            let last = alike(self.read(index)?)?;
            self.draft.outputs.push(last);
            Ok((name, alike(first)?))
        };
        state.into_iter().map(keep).collect()
    }

    /// Adds the operators of another subgraph, and has `result` make something of each of its outputs.
    fn enter<T>(
        &mut self,
        number: u32,
        arguments: &[Entry],
        result: fn(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        check_limit(self.depth + 1, MAX_DEPTH, "or more subgraphs inside one another")?;
        let file = self.file.subgraph(number as usize)?;
        let ([inputs, outputs], operators) = (file.ends()?, file.operators()?);
        if inputs.len() != arguments.len() {
            return Err(damaged(format_args!(
                "subgraph {number} takes {} inputs, not {}",
                inputs.len(),
                arguments.len()
            )));
        }
        // The work of entering grows with these, whether they are needed or not.
        self.count_operators(operators.len().max(file.tensors.len / 4) / 8)?;
        let slots = vec![Entry::default(); file.tensors.len];
        let outside = (std::mem::replace(&mut self.file, file), std::mem::replace(&mut self.slots, slots));
        self.depth += 1;
        let mut inside = || {
            inputs.iter().zip(arguments).try_for_each(|(&input, argument)| self.define(input, argument.clone()))?;
            self.walk(&operators, &Selection::new(&file, &operators, &outputs, true)?)?;
            outputs.iter().map(|&output| result(self, output)).collect()
        };
        let results = inside();
        self.depth -= 1;
        (self.file, self.slots) = outside;
        results
    }

    /// What the subgraph of a CALL_ONCE assigns becomes the first values, so it runs now and never again.
    fn initialize(&mut self, operator: &Operator) -> Result<()> {
        if self.depth > 0
            || self.variables.iter().any(|variable| variable.assigned.is_some() || variable.at_start.is_some())
        {
            return Err(unsupported("variables that are in use before it"));
        }
        self.enter(operator.options(call_once::KIND)?.scalar(call_once::INIT_SUBGRAPH, 0)?, &[], |_, _| Ok(()))?;
        for variable in &mut self.variables {
            match variable.assigned.take() {
                Some(value) if value.is_traced() => return Err(unsupported("first values that are no constants")),
                value => variable.first = value.or(variable.first.take()),
            }
        }
        Ok(())
    }

    /// Unless the condition is known, both branches run and one's results are chosen, so that nothing is read back.
    fn branch(&mut self, operator: &Operator) -> Result<Vec<Entry>> {
        let (options, condition) = (operator.options(branch::KIND)?, operator.input(0)?);
        let (taken, other) = (options.scalar(branch::THEN_SUBGRAPH, 0)?, options.scalar(branch::ELSE_SUBGRAPH, 0)?);
        let arguments =
            (1..operator.inputs.len()).map(|at| self.entry(operator.input(at)?)).collect::<Result<Vec<_>>>()?;
        let is_known = self.is_known(condition)?;
        let condition = if is_known { self.value_on_host(condition) } else { self.value(condition) }?;
        if (condition.len(), condition.element_type()) != (1, ElementType::U8) {
            return Err(damaged("its condition should be one bool"));
        }
        if is_known {
            return self.enter(if condition.to_scalar::<u8>()? != 0 { taken } else { other }, &arguments, Self::entry);
        }

        let before = Vec::from_iter(self.variables.iter().map(|variable| variable.assigned.clone()));
        let mut side = |number| {
            let results = self.enter(number, &arguments, Self::value)?;
            let undo = |(index, variable): (usize, &mut Variable)| {
                std::mem::replace(&mut variable.assigned, before.get(index).cloned().flatten())
            };
            Result::Ok((results, Vec::from_iter(self.variables.iter_mut().enumerate().map(undo))))
        };
        let ((if_taken, written_if_taken), (if_not, written_if_not)) = (side(taken)?, side(other)?);
        let choose = |taken: &Tensor, other: &Tensor| {
            if (taken.shape(), taken.element_type()) != (other.shape(), other.element_type()) {
                return Err(unsupported("branches whose results differ in shape or type"));
            }
            if std::rc::Rc::ptr_eq(&taken.data, &other.data) {
                return Ok(taken.clone());
            }
            // Bytes are chosen as bytes, since their real values need not survive half arithmetic.
            match (taken.range(), other.range()) {
                (Some(_), Some(_)) if taken.range() == other.range() => {
                    condition.choose(&taken.recoded(None)?, &other.recoded(None)?)?.recoded(taken.range())
                }
                _ => condition.choose(taken, other),
            }
        };
        for (index, other) in written_if_not.into_iter().enumerate() {
            let taken = written_if_taken.get(index).cloned().flatten();
            if taken.is_some() || other.is_some() {
                let [taken, other] = [taken, other].map(|written| written.map_or_else(|| self.read(index), Ok));
                self.variables[index].assigned = Some(choose(&taken?, &other?)?);
            }
        }
        crate::model::operators::check_results(if_taken.len(), if_not.len())?;
        let result = |((taken, other), &output): ((&Tensor, &Tensor), &usize)| {
            let chosen = choose(taken, other)?;
            stored(&chosen, self.file.tensor(output)?, &chosen).map(Entry::from)
        };
        if_taken.iter().zip(&if_not).zip(operator.outputs.iter().flatten()).map(result).collect()
    }
}
