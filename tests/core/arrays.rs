//! Conversions with the `ndarray` crate.

use glesium::{Device, ErrorKind, Profile};
use ndarray::{Array, Array0, Array2, ArrayD, Ix2, Ix3, arr0, s};

use crate::errors::assert_error;
use crate::setups::open;

#[test]
fn views_of_any_strides_arrive_in_row_major_order() {
    let array = Array::from_shape_fn((3, 4, 5), |(i, j, k)| (100 * i + 10 * j + k) as i32);
    let row = array.slice(s![1, 2, ..]);
    let views = [array.view(), array.t(), array.slice(s![..;-1, 1..;2, ..]), array.slice(s![.., 0..0, ..])];
    for device in [open(Profile::Es2Rgba8), Device::cpu()] {
        for view in views.into_iter().chain(row.broadcast((2, 2, 5))) {
            let tensor = device.tensor_from_array(&view).unwrap();
            assert_eq!(tensor.to_vec::<i32>().unwrap(), view.iter().copied().collect::<Vec<_>>());
            assert_eq!(tensor.to_array::<i32, Ix3>().unwrap(), view);
            let any: ArrayD<i32> = tensor.to_array().unwrap();
            assert_eq!(any.shape(), view.shape());
        }
        let scalar: Array0<u8> = device.tensor_from_array(&arr0(7u8)).unwrap().to_array().unwrap();
        assert_eq!(scalar.into_scalar(), 7);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    let device = Device::cpu();
    let vector = device.tensor([3], &[1.0, 2.0, 3.0]).unwrap();
    assert_error(vector.to_array::<f32, Ix2>(), ErrorKind::ShapeMismatch, &["[3]", "ArrayD"]);
    assert_error(vector.reshape([1, 3]).unwrap().to_array::<u32, Ix2>(), ErrorKind::TypeMismatch, &["u32"]);
    let one = Array2::<f32>::zeros((1, 1));
    assert_error(device.tensor_from_array(&one.broadcast((1 << 15, 1 << 15)).unwrap()), ErrorKind::LimitExceeded, &[]);
    assert_error(device.tensor_from_array(&ArrayD::<u8>::zeros(vec![1; 7])), ErrorKind::LimitExceeded, &["dimensions"]);
}
