//! Tensors, their operations and their readbacks.

use super::arguments::natives;
use super::host_data::HostData;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Handle};
use crate::ffi::bridge::report::Report;
use crate::ffi::bridge::tensor::{self, TensorObject};
use crate::ffi::bridge::{data, host_texture, operations, readback};

natives! {
    fn tensor_call(_, name: String, tensors: Vec<Handle>, numbers: Vec<f64>, words: Vec<String>) -> Vec<Handle> {
        operations::call(&name, &tensors, &numbers, &words, None)
    }

    fn tensor_error_bound(_, name: String, tensors: Vec<Handle>, numbers: Vec<f64>, words: Vec<String>) -> Report {
        operations::error_bound(&name, &tensors, &numbers, &words)
    }

    fn tensor_place(_, name: String, image: Handle, numbers: Vec<f64>, words: Vec<String>) -> (Handle, [[f64; 3]; 2]) {
        operations::place(&name, image, &numbers, &words)
    }

    fn tensor_info(_, tensor: Handle) -> Report { tensor::info(tensor) }
    fn tensor_sum_error_bound(_, tensor: Handle, terms: usize) -> f64 { tensor::sum_error_bound(tensor, terms) }
    fn tensor_scan_error_bound(_, tensor: Handle, terms: usize) -> f64 { tensor::scan_error_bound(tensor, terms) }
    fn tensor_fill(_, tensor: Handle, value: f64) -> () { tensor::fill(tensor, value) }
    fn tensor_to_texture(_, tensor: Handle) -> i32 { Ok(host_texture::to_texture(tensor)? as i32) }
    fn tensor_start_read(_, tensor: Handle) -> Handle { readback::start(tensor) }
    fn readback_is_ready(_, readback: Handle) -> bool { readback::is_ready(readback) }

    fn tensor_shape(_, tensor: Handle) -> Vec<i32> {
        // An empty tensor from an export may have any size on its other axes.
        let too_long = |_| Failure::new(Status::LimitExceeded, "an axis of the result is longer than a Java int holds");
        handles::get::<TensorObject>(tensor)?.shape.iter().map(|&size| size.try_into().map_err(too_long)).collect()
    }

    fn tensor_element_type(_, tensor: Handle) -> i32 {
        Ok(data::element_code(handles::get::<TensorObject>(tensor)?.element_type))
    }

    fn tensor_write(env, tensor: Handle, data: HostData<'l>) -> () {
        data.read(env, |data| tensor::write(tensor, data, None))
    }

    fn tensor_write_strided(env, tensor: Handle, data: HostData<'l>, stride: usize) -> () {
        data.read(env, |data| tensor::write(tensor, data, Some(stride)))
    }

    fn tensor_read_into(env, tensor: Handle, out: HostData<'l>) -> () {
        out.write(env, |out| tensor::read(tensor, out, None))
    }

    fn tensor_read_strided(env, tensor: Handle, out: HostData<'l>, stride: usize) -> () {
        out.write(env, |out| tensor::read(tensor, out, Some(stride)))
    }

    fn tensor_draw(_, tensor: Handle, framebuffer: u32, x: i32, y: i32, size: [usize; 2]) -> () {
        host_texture::draw(tensor, framebuffer, [x, y], size.map(|side| side as u32))
    }

    fn readback_read_into(env, readback: Handle, out: HostData<'l>) -> () {
        out.write(env, |out| readback::read_into(readback, out))
    }
}
