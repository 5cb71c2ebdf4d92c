package org.glesium;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.Test;

public final class TasksTest extends OnDevice {
    private final BlockingQueue<Thread> callbacks = new LinkedBlockingQueue<>();

    private void noteThread(Task<?> task) {
        callbacks.add(Thread.currentThread());
    }

    private Task<Void> startEndless() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Task<Void> task = gpu.submit(() -> {
            started.countDown();
            while (true) {
                gpu.finish();
            }
        }, this::noteThread);
        started.await();
        return task;
    }

    @Test
    public void aTaskGivesItsResultOrItsErrorAndCallsBackElsewhere() throws InterruptedException {
        Tensor row = matrix(1, 2, 3, 4);
        Task<float[]> good = gpu.submit(() -> row.matmul(row.transpose()).toFloatArray(), this::noteThread);
        Task<Tensor> bad = gpu.submit(() -> row.matmul(row), this::noteThread);
        assertArrayEquals(floats(25), good.await(), 0);
        assertEquals(1, good.progress(), 0);
        assertFalse(good.cancel());
        assertThrows(GlesiumException.ShapeMismatch.class, bad::await);
        assertNotSame(Thread.currentThread(), callbacks.take());
        assertNotSame(Thread.currentThread(), callbacks.take());
    }

    @Test
    public void aTaskCancelledInTheQueueNeverRunsButStillCallsBack() throws InterruptedException {
        Task<Void> endless = startEndless();
        AtomicBoolean ran = new AtomicBoolean();
        Task<Boolean> queued = gpu.submit(() -> ran.getAndSet(true), this::noteThread);
        assertTrue(queued.cancel() && endless.cancel());
        assertThrows(GlesiumException.Cancelled.class, queued::await);
        assertNotSame(Thread.currentThread(), callbacks.take());
        assertNotSame(Thread.currentThread(), callbacks.take());
        assertFalse(ran.get());
        assertHolds(gpu.submit(() -> matrix(1, 1, 2)).await(), 2);
    }

    @Test
    public void cancellingStopsAProductMidway() throws InterruptedException {
        try (Device device = Device.builder().profile(Profile.ES2_RGBA8)
                .submissionBudget(5, TimeUnit.MILLISECONDS).build()) {
            Tensor large = device.full(shape(2048, 2048), ElementType.F32, 1);
            BlockingQueue<Object> ending = new LinkedBlockingQueue<>();
            Task<Boolean> task = device.submit(() -> {
                try {
                    return ending.add(large.matmul(large));
                } catch (GlesiumException stopped) {
                    return ending.add(stopped);
                }
            });
            while (task.progress() == 0) {
                Thread.sleep(1);
            }
            task.cancel();
            assertEquals(GlesiumException.Cancelled.class, ending.take().getClass());
            assertHolds(device.tensor(shape(1), floats(2)), 2);
        }
    }

    @Test
    public void cancellingOrClosingTheDeviceEndsItsTasks() throws InterruptedException {
        for (Runnable stop : new Runnable[] {gpu::cancel, gpu::close}) {
            Task<Void> endless = startEndless();
            Task<Integer> queued = gpu.submit(() -> 1, this::noteThread);
            stop.run();
            assertThrows(GlesiumException.class, endless::await);
            assertThrows(GlesiumException.Cancelled.class, queued::await);
            callbacks.take();
            callbacks.take();
        }
    }

    @Test
    public void waitingForALaterTaskIsAnErrorNotADeadlock() {
        Task<Integer> outer = gpu.submit(() -> gpu.submit(() -> 1).await());
        assertThrows(GlesiumException.InvalidArgument.class, outer::await);
    }
}
