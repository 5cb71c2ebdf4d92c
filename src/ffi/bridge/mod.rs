//! Devices and their objects behind checked handles, usable from any thread.

pub mod data;
pub mod device;
#[cfg(feature = "replay")]
pub mod export;
pub mod failure;
pub mod handles;
pub mod host_texture;
#[cfg(feature = "kernel")]
pub mod kernel;
pub mod linear;
#[cfg(feature = "tflite")]
pub mod model;
pub mod operations;
pub mod readback;
pub mod recording;
pub mod report;
pub mod settings;
pub mod shared_image;
#[cfg(any(feature = "kernel", feature = "replay"))]
pub mod signature;
pub mod tensor;
pub mod yuv;

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;

use crate::worker::Control;
use crate::{Kept, Tensor, Worker, Workspace};
use failure::{Failure, Outcome, Status};
use handles::{Handle, Object};

thread_local! {
    /// What cancels this thread's calls and hears their progress, while it runs a Java task.
    pub static CONTROL: RefCell<Option<Arc<Control>>> = const { RefCell::new(None) };
}

/// A device, as the handle table holds it.
pub struct Home {
    pub worker: Worker,
    /// Whether it is in the host's context, and so runs on the thread that attached it.
    pub attached: bool,
}

impl Object for Home {
    const KIND: &str = "device";
}

impl Home {
    fn check_thread(&self) -> Outcome<()> {
        if self.attached && self.worker.is_open_elsewhere() {
            let message = "this device is attached to the GL context of another thread: \
                           use and close it on that thread";
            return Err(Failure::new(Status::WrongThread, message));
        }
        Ok(())
    }
}

/// A call in progress on a device's thread. It dereferences to the device.
pub struct Call<'a> {
    workspace: &'a Workspace,
    home: &'a Arc<Home>,
}

/// Runs `body` on the thread of the device that `subject`, a `T`, is or belongs to.
pub fn call<T: Object, R: Send>(subject: Handle, body: impl FnOnce(&Call, &T) -> Outcome<R> + Send) -> Outcome<R> {
    let (object, home) = handles::get_with_home::<T>(subject)?;
    let (mut body, mut result) = (Some(body), None);
    run(&home, &mut |gpu| {
        result = body.take().map(|body| body(gpu, &object)).transpose()?;
        Ok(())
    })?;
    Ok(result.expect("a body that did not fail has run"))
}

/// Not generic, so that the library holds the worker's machinery once, not once for each exported function.
fn run(home: &Arc<Home>, body: &mut (dyn FnMut(&Call) -> Outcome<()> + Send)) -> Outcome<()> {
    home.check_thread()?;
    let control = CONTROL.try_with(|control| control.borrow().clone());
    let control = control.ok().flatten().unwrap_or_else(Control::silent);
    home.worker.call_under(control, |workspace| Ok(body(&Call { workspace, home })))?
}

/// Refuses a face's room for `wanted` results, if it stated one, unless that is how many there are.
fn check_room(outputs: usize, wanted: Option<usize>) -> Outcome<()> {
    match wanted {
        Some(wanted) if wanted != outputs => {
            Err(Failure::invalid(format!("there are {outputs} outputs, not {wanted}: run it for all of them")))
        }
        _ => Ok(()),
    }
}

impl Call<'_> {
    /// Gives `object` a handle, which closes with the device.
    pub fn add<T: Object>(&self, object: T) -> Outcome<Handle> {
        handles::insert(Arc::new(object), Some(Arc::clone(self.home)))
    }

    pub fn add_tensor(&self, tensor: Tensor) -> Outcome<Handle> {
        self.add(tensor::TensorObject {
            shape: tensor.shape().to_vec(),
            element_type: tensor.element_type(),
            kept: self.keep(tensor),
        })
    }

    /// Gives every tensor a handle, or none.
    pub fn add_tensors(&self, tensors: Vec<Tensor>) -> Outcome<Vec<Handle>> {
        let mut added = Vec::new();
        for tensor in tensors {
            let handle = self.add_tensor(tensor).inspect_err(|_| handles::remove_each(&added))?;
            added.push(handle);
        }
        Ok(added)
    }

    pub fn operands(&self, handles: &[Handle]) -> Outcome<Vec<Tensor>> {
        handles.iter().map(|&handle| self.operand(handle)).collect()
    }

    /// The tensor behind an operand's handle.
    pub fn operand(&self, handle: Handle) -> Outcome<Tensor> {
        Ok(self.get(&handles::get::<tensor::TensorObject>(handle)?.kept)?)
    }

    /// [`Workspace::with`], for an action that fails in the bridge's terms.
    pub fn lend<T: 'static, R>(&self, kept: &Kept<T>, action: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        self.with(kept, |value| Ok(action(value)))?
    }
}

impl Deref for Call<'_> {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.workspace
    }
}
