//! `android.hardware.HardwareBuffer`.

use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

use super::arguments::{FromJava, natives};
use crate::EglImageHandle;
use crate::context::{EglDisplay, HardwareBuffer};
use crate::ffi::bridge::failure::{Failure, Outcome};
use crate::ffi::bridge::handles::Handle;
use crate::ffi::bridge::{Home, call, shared_image};

natives! {
    fn device_import_hardware_buffer(_, device: Handle, buffer: HardwareBuffer) -> Handle {
        call(device, |gpu, _: &Home| {
            let image = buffer.image_on(EglDisplay(gpu.egl_display()?))?;
            // SAFETY: it was just made on the device's display, and outlives the import.
            let handle = unsafe { EglImageHandle::new(image.raw) };
            let handle = if buffer.is_external() { handle.external() } else { handle };
            shared_image::add(gpu, gpu.import_egl_image(handle, buffer.size())?)
        })
    }
}

impl<'l> FromJava<'l> for HardwareBuffer {
    type Raw = JObject<'l>;

    fn from_java(env: &mut Env<'l>, raw: JObject<'l>, name: &str) -> Outcome<Self> {
        // First, because an older system lacks the class too.
        Self::check_supported()?;
        if raw.is_null() || !env.is_instance_of(&raw, jni_str!("android/hardware/HardwareBuffer"))? {
            let remedy = "of an Image or a Bitmap, give getHardwareBuffer()";
            return Err(Failure::invalid(format!("{name} is not an android.hardware.HardwareBuffer: {remedy}")));
        }
        // Android would follow a null pointer.
        if env.call_method(&raw, jni_str!("isClosed"), jni_sig!("()Z"), &[])?.z()? {
            return Err(Failure::invalid("the hardware buffer has been closed: import it before closing it"));
        }
        // SAFETY: the environment is this thread's, and the object was just checked.
        Ok(unsafe { Self::acquire(env.get_raw().cast(), raw.as_raw().cast()) }?)
    }
}
