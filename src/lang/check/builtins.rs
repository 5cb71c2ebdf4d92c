//! The built-in functions, in terms of the few operations that every back end has.

use super::types::{Rvalue, Type};
use super::{matrices, packing};
use crate::ScalarType::{self, Bool, Float, Int, Uint};
use crate::expr::Nodes;
use crate::expr::evaluate::math_named;
use crate::expr::ir::Binary::{self, Add, And, Div, Equal, Less, LessEqual, Max, Min, Mul, Or, Sub};
use crate::expr::ir::{Id, Kind, Unary};

/// A function that works on each component by itself.
struct Componentwise {
    name: &'static str,
    takes: &'static [ScalarType],
    /// A letter for each argument: `v` has the result's width, `s` may also be a scalar, and `b`
    /// is a boolean of the result's width.
    arguments: &'static str,
    apply: fn(&mut Nodes, &[Id]) -> Id,
}

const fn each(
    name: &'static str,
    takes: &'static [ScalarType],
    arguments: &'static str,
    apply: fn(&mut Nodes, &[Id]) -> Id,
) -> Componentwise {
    Componentwise { name, takes, arguments, apply }
}

const FLOATS: &[ScalarType] = &[Float];
const INTEGERS: &[ScalarType] = &[Int, Uint];
const NUMBERS: &[ScalarType] = &[Float, Int, Uint];
const ANY: &[ScalarType] = &[Float, Int, Uint, Bool];

const COMPONENTWISE: &[Componentwise] = &[
    each("radians", FLOATS, "v", |g, x| g.with_constant(Mul, x[0], 1f32.to_radians().to_bits())),
    each("degrees", FLOATS, "v", |g, x| g.with_constant(Mul, x[0], 1f32.to_degrees().to_bits())),
    each("atan", FLOATS, "vv", |g, x| g.binary(Binary::Atan2, x[0], x[1])),
    each("pow", FLOATS, "vv", |g, x| g.binary(Binary::Pow, x[0], x[1])),
    each("mod", FLOATS, "vs", |g, x| g.binary(Binary::Rem, x[0], x[1])),
    each("abs", FLOATS, "v", |g, x| g.unary(Unary::Abs, x[0], Kind::Float)),
    each("abs", &[Int], "v", |g, x| {
        let magnitude = g.unary(Unary::Abs, x[0], Kind::Uint);
        g.reinterpret(magnitude, Kind::Int)
    }),
    each("sign", &[Int], "v", |g, x| {
        let at_least = g.with_constant(Max, x[0], u32::MAX);
        g.with_constant(Min, at_least, 1)
    }),
    each("min", NUMBERS, "vs", |g, x| g.binary(Min, x[0], x[1])),
    each("max", NUMBERS, "vs", |g, x| g.binary(Max, x[0], x[1])),
    each("clamp", NUMBERS, "vss", |g, x| clamp(g, x[0], x[1], x[2])),
    each("mix", ANY, "vvb", |g, x| g.select(x[2], x[1], x[0])),
    each("mix", FLOATS, "vvs", |g, x| {
        let one = g.float(1.0);
        let rest = g.binary(Sub, one, x[2]);
        dot(g, &x[..2], &[rest, x[2]])
    }),
    each("step", FLOATS, "sv", |g, x| {
        let (below, zero, one) = (g.binary(Less, x[1], x[0]), g.float(0.0), g.float(1.0));
        g.select(below, zero, one)
    }),
    each("smoothstep", FLOATS, "ssv", |g, x| {
        let (offset, width) = (g.binary(Sub, x[2], x[0]), g.binary(Sub, x[1], x[0]));
        let (ratio, zero, one, three) = (g.binary(Div, offset, width), g.float(0.0), g.float(1.0), g.float(3.0));
        let t = clamp(g, ratio, zero, one);
        let twice = g.binary(Add, t, t);
        let slope = g.binary(Sub, three, twice);
        g.join(Mul, &[t, t, slope])
    }),
    each("isnan", FLOATS, "v", |g, x| g.unary(Unary::IsNan, x[0], Kind::Bool)),
    each("isinf", FLOATS, "v", |g, x| g.unary(Unary::IsInfinite, x[0], Kind::Bool)),
    each("floatBitsToInt", FLOATS, "v", |g, x| g.reinterpret(x[0], Kind::Int)),
    each("floatBitsToUint", FLOATS, "v", |g, x| g.reinterpret(x[0], Kind::Uint)),
    each("intBitsToFloat", &[Int], "v", |g, x| g.reinterpret(x[0], Kind::Float)),
    each("uintBitsToFloat", &[Uint], "v", |g, x| g.reinterpret(x[0], Kind::Float)),
    each("bitCount", INTEGERS, "v", |g, x| {
        let bits = g.reinterpret(x[0], Kind::Uint);
        g.unary(Unary::BitCount, bits, Kind::Int)
    }),
    each("findMSB", &[Uint], "v", |g, x| highest_bit(g, x[0])),
    each("findMSB", &[Int], "v", |g, x| {
        let complement = g.complement(x[0]);
        let not_negative = g.binary(Max, x[0], complement);
        highest_bit(g, not_negative)
    }),
    each("findLSB", INTEGERS, "v", |g, x| {
        let negated = g.negate(x[0]);
        let lowest = g.binary(And, x[0], negated);
        highest_bit(g, lowest)
    }),
    each("countLeadingZeros", INTEGERS, "v", |g, x| {
        let (top, highest) = (g.constant(Kind::Int, 31), highest_bit(g, x[0]));
        g.binary(Sub, top, highest)
    }),
    each("lessThan", NUMBERS, "vv", |g, x| g.binary(Less, x[0], x[1])),
    each("lessThanEqual", NUMBERS, "vv", |g, x| g.binary(LessEqual, x[0], x[1])),
    each("greaterThan", NUMBERS, "vv", |g, x| g.binary(Less, x[1], x[0])),
    each("greaterThanEqual", NUMBERS, "vv", |g, x| g.binary(LessEqual, x[1], x[0])),
    each("equal", ANY, "vv", |g, x| g.binary(Equal, x[0], x[1])),
    each("notEqual", ANY, "vv", |g, x| g.not_equal(x[0], x[1])),
    each("not", &[Bool], "v", |g, x| g.not(x[0])),
];

const OF_VECTORS: &[&str] =
    &["any", "all", "length", "distance", "dot", "cross", "normalize", "faceforward", "reflect", "refract"];

pub(crate) fn is_built_in(name: &str) -> bool {
    math_named(name).is_some() || OF_VECTORS.contains(&name) || COMPONENTWISE.iter().any(|f| f.name == name)
}

/// Also those that a native function lacks.
pub(super) fn is_in_kernels(name: &str) -> bool {
    is_built_in(name) || matrices::NAMES.contains(&name) || packing::NAMES.contains(&name)
}

/// The result of the built-in `name`, if it has a form that takes these values.
pub(super) fn call(graph: &mut Nodes, name: &str, values: &[Rvalue]) -> Option<Rvalue> {
    if matrices::NAMES.contains(&name) {
        return matrices::call(graph, name, values);
    }
    let types = values.iter().map(|value| value.ty.as_vector()).collect::<Option<Vec<_>>>()?;
    if packing::NAMES.contains(&name) {
        return packing::call(graph, name, values, &types);
    }
    let (width, scalar) = (types.iter().map(|&(_, width)| width).max()?, types[0].0);
    let suits = |(letter, value): (char, &Rvalue)| {
        value.ty.scalar() == Some(if letter == 'b' { Bool } else { scalar })
            && (value.ty.size() == width || (letter == 's' && value.ty.size() == 1))
    };
    let form = COMPONENTWISE.iter().find(|f| {
        f.name == name
            && f.takes.contains(&scalar)
            && f.arguments.len() == values.len()
            && f.arguments.chars().zip(values).all(suits)
    });
    let parts: Vec<_> = match (form, math_named(name), values) {
        (Some(form), ..) => {
            let operands = |at| values.iter().map(|value| value.part(at)).collect::<Vec<_>>();
            (0..width).map(|at| (form.apply)(graph, &operands(at))).collect()
        }
        (_, Some(op), [x]) if scalar == Float => {
            x.parts.iter().map(|&part| graph.unary(op, part, Kind::Float)).collect()
        }
        (.., [x]) if scalar == Bool && name == "any" => vec![graph.join(Or, &x.parts)],
        (.., [x]) if scalar == Bool && name == "all" => vec![graph.join(And, &x.parts)],
        _ => geometric(graph, name, values)?,
    };
    let result = ANY.iter().find(|scalar| scalar.kind() == graph.kind(parts[0]))?;
    Some(Rvalue::vector(*result, parts))
}

fn geometric(g: &mut Nodes, name: &str, values: &[Rvalue]) -> Option<Vec<Id>> {
    let expected = |at| if name == "refract" && at == 2 { 1 } else { values[0].ty.size() };
    if !values.iter().enumerate().all(|(at, value)| value.ty == Type::Vector(Float, expected(at))) {
        return None;
    }
    let sqrt = math_named("sqrt")?;
    let length = |g: &mut Nodes, v: &[Id]| match v {
        [x] => g.unary(Unary::Abs, *x, Kind::Float),
        _ => {
            let square = dot(g, v, v);
            g.unary(sqrt, square, Kind::Float)
        }
    };
    let vectors: Vec<_> = values.iter().map(|value| value.parts.as_slice()).collect();
    Some(match (name, vectors.as_slice()) {
        ("length", [v]) => vec![length(g, v)],
        ("dot", [a, b]) => vec![dot(g, a, b)],
        ("distance", [a, b]) => {
            let difference = pairwise(g, Sub, a, b);
            vec![length(g, &difference)]
        }
        ("normalize", [v]) => {
            let length = length(g, v);
            pairwise(g, Div, v, &[length])
        }
        ("cross", &[&[ax, ay, az], &[bx, by, bz]]) => {
            let forward = pairwise(g, Mul, &[ay, az, ax], &[bz, bx, by]);
            let backward = pairwise(g, Mul, &[az, ax, ay], &[by, bz, bx]);
            pairwise(g, Sub, &forward, &backward)
        }
        ("faceforward", [normal, incident, reference]) => {
            let facing = dot(g, reference, incident);
            let keep = g.with_constant(Less, facing, 0);
            let turn = |&part: &Id| {
                let turned = g.negate(part);
                g.select(keep, part, turned)
            };
            normal.iter().map(turn).collect()
        }
        ("reflect", [incident, normal]) => {
            let cosine = dot(g, normal, incident);
            let twice = g.binary(Add, cosine, cosine);
            let bounce = pairwise(g, Mul, normal, &[twice]);
            pairwise(g, Sub, incident, &bounce)
        }
        ("refract", &[incident, normal, &[eta]]) => {
            let (cosine, zero, one) = (dot(g, normal, incident), g.float(0.0), g.float(1.0));
            let cosine_squared = g.binary(Mul, cosine, cosine);
            let sine_squared = g.binary(Sub, one, cosine_squared);
            let bent = g.join(Mul, &[eta, eta, sine_squared]);
            let k = g.binary(Sub, one, bent);
            let (along, root) = (g.binary(Mul, eta, cosine), g.unary(sqrt, k, Kind::Float));
            let depth = g.binary(Add, along, root);
            let (straight, turn) = (pairwise(g, Mul, incident, &[eta]), pairwise(g, Mul, normal, &[depth]));
            let reflected = g.binary(Less, k, zero);
            pairwise(g, Sub, &straight, &turn).into_iter().map(|part| g.select(reflected, zero, part)).collect()
        }
        _ => return None,
    })
}

/// `b` may be a scalar.
pub(super) fn pairwise(g: &mut Nodes, op: Binary, a: &[Id], b: &[Id]) -> Vec<Id> {
    a.iter().zip(b.iter().cycle()).map(|(&a, &b)| g.binary(op, a, b)).collect()
}

pub(super) fn dot(g: &mut Nodes, a: &[Id], b: &[Id]) -> Id {
    let products = pairwise(g, Mul, a, b);
    g.join(Add, &products)
}

pub(super) fn clamp(g: &mut Nodes, x: Id, low: Id, high: Id) -> Id {
    let at_least = g.binary(Max, x, low);
    g.binary(Min, at_least, high)
}

pub(super) fn highest_bit(g: &mut Nodes, x: Id) -> Id {
    let bits = g.reinterpret(x, Kind::Uint);
    g.unary(Unary::HighestBit, bits, Kind::Int)
}
