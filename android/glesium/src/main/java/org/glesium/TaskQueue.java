package org.glesium;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** One device's unfinished tasks, and the thread that runs them. */
final class TaskQueue {
    private static final long IDLE_SECONDS = 2;

    private static final ThreadFactory DAEMONS = new ThreadFactory() {
        @Override
        public Thread newThread(Runnable body) {
            Thread thread = new Thread(body, "glesium-task");
            thread.setDaemon(true);
            return thread;
        }
    };

    /** Its one thread ends when idle, so it needs no shutdown and late callbacks still run. */
    private final Executor background = new ThreadPoolExecutor(
            0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<Runnable>(), DAEMONS);

    private final Set<Task<?>> unfinished = new LinkedHashSet<>();
    private boolean closed;

    Executor background() {
        return background;
    }

    <T> Task<T> submit(
            Device device, Executor executor, Callable<T> job, final Task.Callback<T> callback) {
        final Task<T> task = new Task<>(device, executor == background ? this : null, job);
        add(task);
        try {
            executor.execute(new Runnable() {
                @Override
                public void run() {
                    try {
                        task.run(callback);
                    } finally {
                        remove(task);
                    }
                }
            });
        } catch (RuntimeException refused) {
            remove(task);
            throw refused;
        }
        return task;
    }

    void cancelAll() {
        List<Task<?>> tasks;
        synchronized (this) {
            tasks = new ArrayList<>(unfinished);
        }
        // Last first, so that none starts in the place of one just cancelled.
        Collections.reverse(tasks);
        for (Task<?> task : tasks) {
            task.cancel();
        }
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        cancelAll();
    }

    private synchronized void add(Task<?> task) {
        if (closed) {
            throw new GlesiumException.Closed("the device has been closed: open a new one");
        }
        unfinished.add(task);
    }

    private synchronized void remove(Task<?> task) {
        unfinished.remove(task);
    }
}
