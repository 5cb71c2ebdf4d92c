//! Replaces a shader's operators and built-in functions with calls to `operations.glsl`.

use std::collections::HashMap;

use glsl_lang::ast::{
    ArraySpecifier, AssignmentOpData, BinaryOpData, Expr, ExprData, FunIdentifier, FunIdentifierData,
    InitDeclaratorList, PrecisionQualifier, PrecisionQualifierData, StorageQualifierData, TypeQualifierSpecData,
    TypeSpecifier, TypeSpecifierNonArrayData,
};
use glsl_lang::visitor::{HostMut, Visit, VisitorMut};

/// Built-in functions that `operations.glsl` has its own form of.
const REPLACED: &[&str] =
    &["ceil", "cos", "dot", "exp", "exp2", "floor", "fract", "log", "log2", "mix", "mod", "pow", "sin"];

/// Built-in functions that compute in full precision, and whose result is then narrowed.
const NARROWED: &[&str] = &[
    "acos",
    "asin",
    "atan",
    "cross",
    "distance",
    "inversesqrt",
    "length",
    "normalize",
    "smoothstep",
    "sqrt",
    "tan",
    "texture2D",
];

#[derive(Default)]
pub struct Rewriter {
    /// The operation that each constant, uniform and varying goes through when it is read.
    inputs: HashMap<String, &'static str>,
}

impl Rewriter {
    /// The operation that a variable, or an element or swizzle of one, is read through.
    fn reader(&self, expr: &Expr) -> Option<&'static str> {
        match &expr.content {
            ExprData::Variable(name) if name.as_str() == "gl_FragCoord" => Some("narrow"),
            ExprData::Variable(name) => self.inputs.get(name.as_str()).copied(),
            ExprData::Bracket(inner, _) | ExprData::Dot(inner, _) => self.reader(inner),
            _ => None,
        }
    }

    fn rewrite_call(&mut self, expr: &mut Expr) {
        let ExprData::FunCall(function, arguments) = &mut expr.content else { unreachable!() };
        let name = function.as_ident().map(|name| name.to_string());
        let name = name.as_deref().unwrap_or_default();
        // Even a Mali-400 keeps the precision of a varying that goes to `texture2D` untouched.
        let untouched = name == "texture2D" && self.reader(&arguments[1]) == Some("narrow");
        if !untouched {
            for argument in arguments.iter_mut() {
                argument.visit_mut(self);
            }
        }
        if REPLACED.contains(&name) {
            *expr = call(name, std::mem::take(arguments));
        } else if NARROWED.contains(&name) || constructs_floats(function) {
            *expr = call("narrow", vec![expr.clone()]);
        }
    }
}

impl VisitorMut for Rewriter {
    fn visit_precision_qualifier(&mut self, qualifier: &mut PrecisionQualifier) -> Visit {
        qualifier.content = PrecisionQualifierData::High;
        Visit::Parent
    }

    fn visit_array_specifier(&mut self, _: &mut ArraySpecifier) -> Visit {
        Visit::Parent
    }

    fn visit_init_declarator_list(&mut self, list: &mut InitDeclaratorList) -> Visit {
        let mut qualifiers = list.head.ty.qualifier.iter().flat_map(|q| &q.qualifiers);
        let Some(storage) = qualifiers.find_map(|qualifier| match &qualifier.content {
            TypeQualifierSpecData::Storage(storage) => Some(&storage.content),
            _ => None,
        }) else {
            return Visit::Children;
        };
        if holds_floats(&list.head.ty.ty) {
            let reader = match storage {
                StorageQualifierData::Varying => "narrow",
                _ => "given",
            };
            let tail = list.tail.iter().map(|next| &next.content.ident.content.ident);
            for name in list.head.name.iter().chain(tail) {
                self.inputs.insert(name.to_string(), reader);
            }
        }
        // A constant's initialiser must stay a constant expression.
        Visit::Parent
    }

    fn visit_expr(&mut self, expr: &mut Expr) -> Visit {
        let folded = float_constant(expr).unwrap_or(false).then_some("given");
        if let Some(reader) = folded.or_else(|| self.reader(expr)) {
            *expr = call(reader, vec![expr.clone()]);
            return Visit::Parent;
        }
        match &mut expr.content {
            ExprData::Variable(name) if name.as_str() == "gl_FragColor" => {
                *expr = ExprData::variable("rig_colour").into();
            }
            ExprData::Binary(operator, left, right) => {
                let Some(name) = operation(operator) else {
                    return Visit::Children;
                };
                left.visit_mut(self);
                right.visit_mut(self);
                *expr = call(name, vec![(**left).clone(), (**right).clone()]);
            }
            ExprData::Assignment(target, operator, value) => {
                // A local variable may hide an input of the same name.
                if self.reader(target).is_none() {
                    target.visit_mut(self);
                }
                value.visit_mut(self);
                if let Some(name) = compound_operation(operator) {
                    **value = call(name, vec![(**target).clone(), (**value).clone()]);
                    operator.content = AssignmentOpData::Equal;
                }
            }
            ExprData::FunCall(..) => self.rewrite_call(expr),
            _ => return Visit::Children,
        }
        Visit::Parent
    }
}

fn call(operation: &str, arguments: Vec<Expr>) -> Expr {
    let function = FunIdentifierData::ident(format!("rig_{operation}").as_str());
    ExprData::FunCall(function.into(), arguments).into()
}

fn operation(operator: &BinaryOpData) -> Option<&'static str> {
    match operator {
        BinaryOpData::Add => Some("add"),
        BinaryOpData::Sub => Some("subtract"),
        BinaryOpData::Mult => Some("multiply"),
        BinaryOpData::Div => Some("divide"),
        _ => None,
    }
}

fn compound_operation(operator: &AssignmentOpData) -> Option<&'static str> {
    match operator {
        AssignmentOpData::Add => Some("add"),
        AssignmentOpData::Sub => Some("subtract"),
        AssignmentOpData::Mult => Some("multiply"),
        AssignmentOpData::Div => Some("divide"),
        _ => None,
    }
}

fn holds_floats(specifier: &TypeSpecifier) -> bool {
    use TypeSpecifierNonArrayData::{Float, Vec2, Vec3, Vec4};
    matches!(specifier.ty.content, Float | Vec2 | Vec3 | Vec4)
}

fn constructs_floats(function: &FunIdentifier) -> bool {
    matches!(&function.content, FunIdentifierData::TypeSpecifier(specifier) if holds_floats(specifier))
}

/// For arithmetic on literals, which a compiler folds in full precision: whether it gives floats.
fn float_constant(expr: &Expr) -> Option<bool> {
    match &expr.content {
        ExprData::IntConst(_) => Some(false),
        ExprData::FloatConst(_) => Some(true),
        ExprData::Unary(_, inner) => float_constant(inner),
        ExprData::Binary(operator, left, right) => {
            operation(operator)?;
            float_constant(left).and(float_constant(right))
        }
        ExprData::FunCall(function, arguments) if constructs_floats(function) => {
            arguments.iter().all(|argument| float_constant(argument).is_some()).then_some(true)
        }
        _ => None,
    }
}
