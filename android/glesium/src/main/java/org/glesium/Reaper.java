package org.glesium;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Closes the handle of a collected object. Android has no {@code Cleaner} before API 33. */
final class Reaper extends PhantomReference<NativeObject> {
    private static final ReferenceQueue<NativeObject> COLLECTED = new ReferenceQueue<>();

    /** A reference that is itself unreachable is never queued, so this keeps them. */
    private static final Set<Reaper> OPEN = Collections.synchronizedSet(new HashSet<Reaper>());

    static {
        Thread thread = new Thread("glesium-reaper") {
            @Override
            public void run() {
                while (true) {
                    reapOne();
                }
            }
        };
        thread.setDaemon(true);
        thread.start();
    }

    private final long handle;

    private Reaper(NativeObject object, long handle) {
        super(object, COLLECTED);
        this.handle = handle;
    }

    static Reaper watch(NativeObject object, long handle) {
        Reaper reaper = new Reaper(object, handle);
        OPEN.add(reaper);
        return reaper;
    }

    private static void reapOne() {
        try {
            Reaper reaper = (Reaper) COLLECTED.remove();
            if (OPEN.remove(reaper)) {
                Native.abandon(reaper.handle);
            }
        } catch (InterruptedException | GlesiumException ignored) {
            // Nobody is left to tell, and the thread must outlive either.
        }
    }

    void close() {
        try {
            Native.close(handle);
        } catch (GlesiumException.Closed ignored) {
            // Closed before, by itself or with its device.
        }
        OPEN.remove(this);
    }
}
