//! Devices, and the tensors that they make.

use super::arguments::{natives, size};
use super::host_data::HostData;
use crate::ffi::bridge::failure::Outcome;
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::report::Report;
use crate::ffi::bridge::settings::Settings;
use crate::ffi::bridge::{device, host_texture, operations, tensor, yuv};
use crate::{ElementType, YuvFrame};

natives! {
    fn device_adapters(_) -> Report { device::adapters() }
    fn device_new(_, options: Settings) -> Handle { device::new(options) }
    fn device_info(_, device: Handle) -> Report { device::info(device) }
    fn device_memory(_, device: Handle) -> Report { device::memory(device) }
    fn device_self_test(_, device: Handle) -> Report { device::self_test(device) }
    fn device_trim(_, device: Handle) -> () { device::trim(device) }
    fn device_finish(_, device: Handle) -> () { device::finish(device) }
    fn device_cancel(_, device: Handle) -> () { device::cancel(device) }

    fn device_attach(_, options: Settings) -> Handle {
        let builder = device::builder(options)?;
        // SAFETY: the device stays on this thread, and each of its calls checks that the context it
        // was attached to is the current one.
        device::adopt_attached(unsafe { builder.attach() }?)
    }

    fn device_tune(_, device: Handle, milliseconds: i64) -> Report {
        device::tune(device, size(milliseconds, "the time limit")? as u64)
    }

    fn device_set_memory_limit(_, device: Handle, bytes: i64) -> () {
        device::set_memory_limit(device, size(bytes, "the memory limit")?)
    }

    fn device_matmul_streamed(
        env, device: Handle, sizes: [usize; 3], a: HostData<'l>, b: HostData<'l>, out: HostData<'l>
    ) -> () {
        a.check_apart(env, &out)?;
        b.check_apart(env, &out)?;
        a.read(env, |a| b.read(env, |b| out.write(env, |out| device::matmul_streamed(device, sizes, [a, b], out))))
    }

    fn device_tensor(env, device: Handle, shape: Vec<usize>, data: HostData<'l>) -> Handle {
        data.read(env, |data| tensor::new(device, &shape, data, None))
    }

    fn device_tensor_as(env, device: Handle, shape: Vec<usize>, data: HostData<'l>, format: String) -> Handle {
        data.read(env, |data| tensor::new_as(device, &shape, data, &format))
    }

    fn device_tensor_strided(env, device: Handle, shape: Vec<usize>, data: HostData<'l>, stride: usize) -> Handle {
        data.read(env, |data| tensor::new(device, &shape, data, Some(stride)))
    }

    fn device_full(_, device: Handle, shape: Vec<usize>, of: ElementType, value: f64) -> Handle {
        tensor::full(device, &shape, of, value)
    }

    fn device_make(_, device: Handle, name: String, numbers: Vec<f64>, seed: i64) -> Handle {
        operations::make(device, &name, &numbers, seed as u64)
    }

    fn device_wrap_texture(
        _, device: Handle, name: u32, size: [usize; 2], external: bool, transform: Option<[f32; 16]>, of: ElementType
    ) -> Handle {
        host_texture::wrap(device, host_texture::describe(name, size.map(|side| side as u32), external, transform), of)
    }

    fn device_tensor_from_yuv(
        env, device: Handle, shape: [usize; 3], layout: String, data: HostData<'l>, stride: usize, colors: String
    ) -> Handle {
        let [height, width, channels] = shape;
        data.read(env, |data| {
            let frame = yuv::packed_frame(&layout, [height, width], data.bytes, stride)?;
            yuv::from_yuv(device, frame, Some(&colors), channels)
        })
    }

    fn device_tensor_from_yuv_planes(
        env, device: Handle, shape: [usize; 3], y: HostData<'l>, u: HostData<'l>, v: HostData<'l>,
        strides: [usize; 3], colors: String
    ) -> Handle {
        let ([height, width, channels], [row, chroma_row, chroma_pixel]) = (shape, strides);
        let upload = |planes: [&[u8]; 3]| {
            let frame = YuvFrame::planes([height, width], planes, [row, chroma_row], chroma_pixel);
            yuv::from_yuv(device, frame, Some(&colors), channels)
        };
        y.read(env, |y| u.read(env, |u| v.read(env, |v| upload([y.bytes, u.bytes, v.bytes]))))
    }
}
