//! The language's types, and how declarations spell them.

use std::fmt;

use glsl_lang::ast::{self, StorageQualifierData, TypeQualifierSpecData};

use super::Checker;
use crate::expr::ir::Id;
use crate::lang::mistake::{Checked, Mistake, Span};
use crate::lang::parse::span_of;
use crate::{ScalarType, expr::limits};

/// A scalar, a vector, or a local array of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub scalar: ScalarType,
    pub width: usize,
    pub length: Option<usize>,
}

impl Type {
    pub const BOOL: Self = Self::vector(ScalarType::Bool, 1);

    pub const fn vector(scalar: ScalarType, width: usize) -> Self {
        Self { scalar, width, length: None }
    }

    /// How many scalars a value holds.
    pub fn size(self) -> usize {
        self.width * self.length.unwrap_or(1)
    }

    pub fn is_scalar(self) -> bool {
        self.width == 1 && self.length.is_none()
    }

    /// What indexing a value gives.
    pub fn element(self) -> Option<Self> {
        match self.length {
            Some(_) => Some(Self::vector(self.scalar, self.width)),
            None => (self.width > 1).then_some(Self::vector(self.scalar, 1)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.scalar.name(self.width))?;
        self.length.map_or(Ok(()), |length| write!(f, "[{length}]"))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rvalue {
    pub ty: Type,
    pub parts: Vec<Id>,
}

impl Rvalue {
    pub fn vector(scalar: ScalarType, parts: Vec<Id>) -> Self {
        Self { ty: Type::vector(scalar, parts.len()), parts }
    }

    /// Component `index`; a scalar stands for all of them.
    pub fn part(&self, index: usize) -> Id {
        self.parts[index % self.parts.len()]
    }
}

/// One of the kernel's tensors, or a plane or row of it.
#[derive(Clone, Debug)]
pub(super) struct Subarray {
    pub parameter: usize,
    pub element: Type,
    /// The indices given so far.
    pub index: Vec<Id>,
    /// How many more it takes.
    pub dimensions: usize,
}

/// What an expression gives.
#[derive(Clone, Debug)]
pub(super) enum Evaluated {
    Rvalue(Rvalue),
    Subarray(Subarray),
    Void,
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rvalue(value) => value.ty.fmt(f),
            Self::Subarray(view) => write!(f, "{}{}", view.element, "[]".repeat(view.dimensions)),
            Self::Void => f.write_str("void"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    In,
    Const,
    Out,
    InOut,
    /// A tensor with this many dimensions.
    Subarray(usize),
    /// An `out` array of `kernel`, whose size is how often a thread may push to it.
    Stream,
}

impl Passing {
    pub fn writes(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Formal {
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub parameters: Vec<Formal>,
    pub result: Option<Type>,
}

impl Signature {
    /// Reads a prototype that stands outside any kernel.
    pub fn without_constants(prototype: &ast::FunctionPrototype) -> Checked<Self> {
        Checker::new(&Default::default(), &[]).signature(prototype)
    }
}

/// A type as written, before its `[]` are given a meaning.
pub(super) struct Spelling {
    pub ty: Type,
    /// How many `[]` have no size.
    pub open: usize,
}

/// The scalar or vector that a specifier names, or `None` for `void`.
fn base_type(specifier: &ast::TypeSpecifier) -> Checked<Option<Type>> {
    use ScalarType::{Bool, Float, Int, Uint};
    use ast::TypeSpecifierNonArrayData as T;
    let families = [
        (Float, [T::Float, T::Vec2, T::Vec3, T::Vec4]),
        (Int, [T::Int, T::IVec2, T::IVec3, T::IVec4]),
        (Uint, [T::UInt, T::UVec2, T::UVec3, T::UVec4]),
        (Bool, [T::Bool, T::BVec2, T::BVec3, T::BVec4]),
    ];
    let found = families.iter().find_map(|(scalar, names)| {
        names.iter().position(|name| *name == specifier.ty.content).map(|at| Type::vector(*scalar, at + 1))
    });
    if found.is_none() && specifier.ty.content != T::Void {
        let message = "kernels do not have this type: use float, int, uint, bool, their vectors, or an array";
        return Err(Mistake::new(span_of(specifier), message));
    }
    Ok(found)
}

/// What a qualifier says about writing. Precision qualifiers say nothing.
pub(super) fn passing(qualifier: Option<&ast::TypeQualifier>) -> Checked<Passing> {
    let mut passing = Passing::In;
    for part in qualifier.iter().flat_map(|qualifier| &qualifier.qualifiers) {
        let storage = match &part.content {
            TypeQualifierSpecData::Precision(_) => continue,
            TypeQualifierSpecData::Storage(storage) => Some(&storage.content),
            _ => None,
        };
        passing = match (storage, passing) {
            (Some(StorageQualifierData::In), Passing::In | Passing::Const) => passing,
            (Some(StorageQualifierData::Const), Passing::In) => Passing::Const,
            (Some(StorageQualifierData::Out), Passing::In) => Passing::Out,
            (Some(StorageQualifierData::InOut), Passing::In) => Passing::InOut,
            _ => {
                let message = "this qualifier is not allowed here: inputs are the parameters of `kernel`";
                return Err(Mistake::new(span_of(part), message));
            }
        };
    }
    Ok(passing)
}

impl<'a> Checker<'a> {
    /// Reads a type whose `[]` may follow the type, the name or both.
    pub(super) fn spelling(
        &mut self,
        specifier: &'a ast::TypeSpecifier,
        after_name: Option<&'a ast::ArraySpecifier>,
    ) -> Checked<Spelling> {
        let mut ty = base_type(specifier)?.ok_or_else(|| Mistake::new(span_of(specifier), "a value cannot be void"))?;
        let mut open = 0;
        for dimension in specifier.array_specifier.iter().chain(after_name).flat_map(|array| &array.dimensions) {
            match &dimension.content {
                ast::ArraySpecifierDimensionData::Unsized if ty.length.is_none() => open += 1,
                ast::ArraySpecifierDimensionData::ExplicitlySized(size) if ty.length.is_none() && open == 0 => {
                    ty.length = Some(self.array_length(size)?);
                }
                _ => return Err(Mistake::new(span_of(dimension), "an array with a size has only one dimension")),
            }
        }
        Ok(Spelling { ty, open })
    }

    fn array_length(&mut self, size: &'a ast::Expr) -> Checked<usize> {
        let id = self.integer(size, "an array's size")?;
        match self.graph.known(id).map(|bits| bits as i32) {
            Some(length @ 1..) => within_array_limit(length as usize, span_of(size)),
            _ => Err(Mistake::new(span_of(size), "an array's size must be a positive constant")),
        }
    }

    pub(super) fn signature(&mut self, prototype: &'a ast::FunctionPrototype) -> Checked<Signature> {
        let returned = &prototype.ty.ty;
        if passing(prototype.ty.qualifier.as_ref())? != Passing::In {
            return Err(Mistake::new(span_of(&prototype.ty), "a function's result takes no qualifier"));
        }
        let result = match base_type(returned)? {
            None => None,
            Some(_) => match self.spelling(returned, None)? {
                Spelling { ty, open: 0 } => Some(ty),
                _ => return Err(Mistake::new(span_of(returned), "a returned array needs a size")),
            },
        };
        let mut parameters = Vec::new();
        for declared in &prototype.parameters {
            let span = span_of(declared);
            let (qualifier, named) = match &declared.content {
                ast::FunctionParameterDeclarationData::Named(qualifier, named) => (qualifier, named),
                ast::FunctionParameterDeclarationData::Unnamed(_, ty)
                    if prototype.parameters.len() == 1 && base_type(ty)?.is_none() =>
                {
                    continue;
                }
                _ => return Err(Mistake::new(span, "this parameter needs a name")),
            };
            let span = span_of(&named.ident.ident);
            let Spelling { ty, open } = self.spelling(&named.ty, named.ident.array_spec.as_ref())?;
            let passing = match (passing(qualifier.as_ref())?, open) {
                (passing, 0) => passing,
                (Passing::In | Passing::Const, 1..=3) => Passing::Subarray(open),
                (_, 1..=3) => {
                    return Err(Mistake::new(
                        span,
                        "tensors are read-only: each thread gives one value of each output",
                    ));
                }
                _ => return Err(Mistake::new(span, "an array has at most three dimensions")),
            };
            if parameters.len() == limits::PARAMETERS {
                return Err(Mistake::limit(span, format!("a function may have {} parameters", limits::PARAMETERS)));
            }
            parameters.push(Formal { name: named.ident.ident.as_str().to_owned(), ty, passing, span });
        }
        Ok(Signature { parameters, result })
    }
}

pub(super) fn within_array_limit(length: usize, span: Span) -> Checked<usize> {
    if length > limits::ARRAY_LENGTH {
        let message =
            format!("a local array may have {} elements: pass a longer one as a tensor", limits::ARRAY_LENGTH);
        return Err(Mistake::limit(span, message));
    }
    Ok(length)
}
