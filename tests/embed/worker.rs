use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake};
use std::thread;
use std::time::Duration;

use glesium::{Device, ErrorKind, Kept, Profile, Task, Tensor, Worker};

use crate::{check_product, kind};

/// Occupies the worker until the sender is dropped.
fn block(worker: &Worker) -> (mpsc::Sender<()>, Task<()>) {
    let (release, released) = mpsc::channel();
    let (start, started) = mpsc::channel();
    let task = worker.submit(move |_| {
        start.send(()).unwrap();
        released.recv().unwrap_err();
        Ok(())
    });
    started.recv().unwrap();
    (release, task)
}

fn keep(worker: &Worker, values: &[f32]) -> Kept<Tensor> {
    (worker.call(|gpu| Ok(gpu.keep(gpu.tensor([values.len()], values)?)))).unwrap()
}

#[test]
fn eight_threads_share_a_worker_and_lend_it_their_buffers() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    let shared = keep(&worker, &[1.0, 10.0]);
    thread::scope(|scope| {
        for id in 0..8 {
            let (worker, shared) = (&worker, &shared);
            scope.spawn(move || {
                for round in 0..20 {
                    let (row, mut dot) = ([id as f32, round as f32], [0.0f32]);
                    (worker.call(|gpu| gpu.tensor([2], &row)?.matmul(&gpu.get(shared)?)?.read_into(&mut dot))).unwrap();
                    assert_eq!(dot, [(id + 10 * round) as f32]);
                }
            });
        }
    });
}

#[test]
fn a_kept_value_can_change_and_goes_with_its_ticket() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    let kept = keep(&worker, &[1.0, 2.0]);
    (worker.call(|gpu| gpu.with(&kept, |tensor| tensor.fill(7.0f32)))).unwrap();
    assert_eq!(worker.call(|gpu| gpu.get(&kept)?.to_vec::<f32>()).unwrap(), [7.0; 2]);
    let lent_twice = worker.call(|gpu| gpu.with(&kept, |_| gpu.get(&kept).map(drop)));
    assert_eq!(kind(lent_twice), Some(ErrorKind::InvalidArgument));

    let other = Worker::new().unwrap();
    let _same_key = keep(&other, &[3.0]);
    assert_eq!(kind(other.call(|gpu| gpu.get(&kept).map(drop))), Some(ErrorKind::WrongDevice));

    drop(kept);
    assert_eq!(worker.call(|gpu| Ok(gpu.memory().in_use)).unwrap(), 0);
}

#[test]
fn a_queued_job_is_cancelled_at_once_and_the_others_run_in_order() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    let (release, _) = block(&worker);
    let (log, order) = mpsc::channel();
    let [first, second, third] = [1, 2, 3].map(|number| {
        let log = log.clone();
        worker.submit(move |_| Ok(log.send(number)))
    });
    second.cancel();
    assert_eq!(kind(second.wait()), Some(ErrorKind::Cancelled));
    assert!(!first.is_done());
    drop(release);
    third.wait().unwrap().unwrap();
    assert_eq!(order.try_iter().collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn a_running_product_reports_progress_and_stops_for_cancel_and_for_close() {
    let _turn = crate::one_at_a_time();
    let builder = Device::builder().profile(Profile::Es2Rgba8);
    let worker = Worker::spawn(builder.submission_budget(Duration::from_millis(5))).unwrap();
    let start = || {
        let task = worker.submit(|gpu| {
            let large = gpu.full([2048, 2048], 1.0f32)?;
            large.matmul(&large).map(drop)
        });
        while task.progress() == 0.0 {
            thread::sleep(Duration::from_millis(1));
        }
        task
    };

    let task = start();
    task.cancel();
    assert_eq!(kind(task.wait()), Some(ErrorKind::Cancelled));
    let still_works = worker.submit(|gpu| {
        check_product(gpu, [3, 4, 5]);
        Ok(())
    });
    still_works.wait().unwrap();

    let (running, queued) = (start(), worker.submit(|_| Ok(())));
    worker.close();
    assert_eq!(kind(running.wait()), Some(ErrorKind::Cancelled));
    assert_eq!(kind(queued.wait()), Some(ErrorKind::Cancelled));
    assert_eq!(kind(worker.call(|_| Ok(()))), Some(ErrorKind::Closed));
    worker.close();
}

#[test]
fn dropping_a_worker_finishes_its_jobs() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    let task = worker.submit(|gpu| gpu.full([2], 4u8)?.to_vec::<u8>());
    drop(worker);
    assert!(task.is_done());
    assert_eq!(task.wait().unwrap(), [4, 4]);
}

#[test]
fn a_panic_reaches_the_caller_and_the_worker_lives() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| worker.call::<()>(|_| panic!("on purpose"))));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"on purpose"));
    assert_eq!(worker.call(|gpu| gpu.full([1], 5)?.to_vec::<i32>()).unwrap(), [5]);
}

#[test]
fn a_job_that_uses_its_own_worker_never_deadlocks() {
    let _turn = crate::one_at_a_time();
    let worker = Worker::new().unwrap();
    assert_eq!(worker.call(|_| worker.call(|_| Ok(3))).unwrap(), 3);
    let waits_for_later = worker.call(|_| worker.submit(|_| Ok(())).wait());
    assert_eq!(kind(waits_for_later), Some(ErrorKind::InvalidArgument));
    let last_owner = worker.clone();
    let (release, _) = block(&worker);
    let closes_itself = worker.submit(move |_| {
        last_owner.close();
        Ok(())
    });
    drop((worker, release));
    closes_itself.wait().unwrap();
}

#[test]
fn a_task_wakes_whoever_awaits_it() {
    let _turn = crate::one_at_a_time();
    struct Signal(mpsc::Sender<()>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            self.0.send(()).unwrap();
        }
    }
    let worker = Worker::new().unwrap();
    let (release, task) = block(&worker);
    let (signal, woken) = mpsc::channel();
    let waker = Arc::new(Signal(signal)).into();
    let (mut task, mut context) = (pin!(task), Context::from_waker(&waker));
    assert!(task.as_mut().poll(&mut context).is_pending());
    drop(release);
    woken.recv().unwrap();
    assert_eq!(task.poll(&mut context), Poll::Ready(Ok(())));
}

#[test]
fn a_device_that_cannot_open_gives_its_error() {
    let _turn = crate::one_at_a_time();
    let half = Device::builder().profile(Profile::Mali400).require_single_precision(true);
    assert_eq!(kind(Worker::spawn(half)), Some(ErrorKind::InsufficientPrecision));
}
