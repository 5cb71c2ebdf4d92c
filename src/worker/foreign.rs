//! What the C and Java faces need of a worker beyond its public API.

use std::sync::Arc;

use super::{Queue, Worker, Workspace};
use crate::Device;

impl Worker {
    /// A worker with no thread, for a device that is tied to the calling one. Nothing serves its
    /// queue, so callers must keep to [`Worker::call`] on that thread.
    pub(crate) fn on_this_thread(device: Device) -> Worker {
        Workspace::uninstall_closed();
        let queue = Arc::new(Queue::default());
        let info = device.info().clone();
        Workspace::install(device, Arc::clone(&queue));
        Worker::from_parts(queue, info, None)
    }

    /// Whether the device lives on another thread that has not ended.
    pub(crate) fn is_open_elsewhere(&self) -> bool {
        let queue = &self.owner.queue;
        !queue.is_served_here() && !queue.is_closed()
    }

    /// [`Worker::close`] for [`Worker::on_this_thread`]. From any other thread, the device itself
    /// stays until its own thread ends, or attaches or closes one.
    pub(crate) fn close_attached(&self) {
        self.close();
        Workspace::uninstall_closed();
    }
}
