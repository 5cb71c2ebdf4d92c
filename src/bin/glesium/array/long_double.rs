//! NumPy's 16-byte floats. They are x87 extended on x86 and IEEE 754 quadruple on ARM, and the
//! file does not say which, so the bits have to.

const BIAS: i32 = 16383;
const SPECIAL: i32 = 0x7FFF;
/// Exponents past this are far outside f32's range, and taken as a sign of the other layout.
const WIDEST_EXPONENT: i32 = 200;

pub fn decode(items: &[u128]) -> Result<Vec<f64>, String> {
    let extended: Option<Vec<f64>> = items.iter().map(|&bits| from_extended(bits)).collect();
    let quadruple: Option<Vec<f64>> = items.iter().map(|&bits| from_quadruple(bits)).collect();
    match (extended, quadruple) {
        (Some(values), None) | (None, Some(values)) => Ok(values),
        // Short quadruples lie wholly in the bytes that x87 leaves as padding.
        (Some(_), Some(values)) if items.iter().all(|bits| bits << 48 == 0) => Ok(values),
        _ => Err("its long doubles are far outside f32's range, or in a layout that cannot be \
                  told from their bits; save the array as float64"
            .into()),
    }
}

fn from_extended(bits: u128) -> Option<f64> {
    let significand = bits as u64;
    let sign_and_exponent = (bits >> 64) as u16;
    let has_leading_one = significand >> 63 == 1;
    if has_leading_one != (sign_and_exponent << 1 != 0) {
        return None;
    }
    assemble(sign_and_exponent, u128::from(significand) << 65)
}

fn from_quadruple(bits: u128) -> Option<f64> {
    assemble((bits >> 112) as u16, bits << 16)
}

/// `fraction` holds the bits after the leading one, at its top.
fn assemble(sign_and_exponent: u16, fraction: u128) -> Option<f64> {
    let magnitude = match (i32::from(sign_and_exponent) & SPECIAL, fraction) {
        (0, 0) => 0.0,
        (SPECIAL, 0) => f64::INFINITY,
        (SPECIAL, _) => f64::NAN,
        (exponent, _) if (exponent - BIAS).abs() > WIDEST_EXPONENT => return None,
        (exponent, _) => {
            // Rounding to odd here keeps the later rounding to f32 correct.
            let kept = (fraction >> 76) as u64 | u64::from(fraction << 52 != 0);
            f64::from_bits((((exponent - BIAS + 1023) as u64) << 52) | kept)
        }
    };
    let is_negative = sign_and_exponent >> 15 == 1;
    Some(if is_negative { -magnitude } else { magnitude })
}
