//! Wrong calls are typed errors, and leave the device usable.

use glesium::ElementType;
use glesium::ErrorKind::{LimitExceeded, ShapeMismatch, TypeMismatch, WrongDevice};

use crate::*;

#[test]
fn each_mistake_names_its_cause() {
    for device in [Device::cpu(), Device::new().unwrap()] {
        let (floats, ints, bytes) =
            (vector(&device, &[1.0f32; 3]), vector(&device, &[1; 3]), vector(&device, &[1u8; 2]));
        let long = device.full([1 << 15], 0u8).unwrap();
        for (result, kind, words) in [
            (bytes.add(&vector(&device, &[1u8; 3])), ShapeMismatch, "add: shapes [2] and [3]"),
            (bytes.select(&floats, 0), ShapeMismatch, "select: shapes [2] and [3]"),
            (floats.less(&ints), TypeMismatch, "less: the tensors hold f32 and i32"),
            (ints.select(&floats, &ints), TypeMismatch, "hold f32 and i32"),
            (ints.mul(0.5), TypeMismatch, "i32 does not hold 0.5"),
            (ints.mul(f32::NAN), TypeMismatch, "i32 does not hold NaN"),
            (bytes.add(256), TypeMismatch, "u8 does not hold 256"),
            (bytes.add(-1), TypeMismatch, "u8 does not hold -1"),
            (floats.add(1e39), TypeMismatch, "f32 does not hold 1e39"),
            (ints.sqrt(), TypeMismatch, "sqrt takes f32, not i32"),
            (floats.bit_not(), TypeMismatch, "bit_not takes i32 or u32 or u8, not f32"),
            (floats.select(1, 2), TypeMismatch, "a mask of integers"),
            (bytes.bit_cast(ElementType::U32), TypeMismatch, "types of one size"),
            (ints.add(&vector(&Device::cpu(), &[1; 3])), WrongDevice, "add: the tensors belong to different devices"),
            (long.reshape([1 << 15, 1]).unwrap().add(&long), LimitExceeded, "past the limit"),
        ] {
            let error = result.expect_err(words);
            assert!(error.kind() == kind && error.to_string().contains(words), "wanted {words:?}, got {error:?}");
        }
        assert_holds("afterwards", ints.add(&ints), [2; 3]);
    }
}
