//! Devices and their objects behind checked handles, usable from any thread.

pub mod data;
pub mod device;
pub mod export;
pub mod failure;
pub mod handles;
pub mod host_texture;
pub mod kernel;
pub mod linear;
pub mod operators;
pub mod readback;
pub mod report;
pub mod settings;
pub mod tensor;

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
    home.check_thread()?;
    let control = CONTROL.try_with(|control| control.borrow().clone());
    let control = control.ok().flatten().unwrap_or_else(Control::silent);
    let home = &home;
    let job = |workspace: &Workspace| Ok(body(&Call { workspace, home }, &object));
    home.worker.call_under(control, job)?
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
