package org.glesium;

import java.io.Closeable;

/**
 * An object that holds native memory.
 *
 * <p>The garbage collector closes what you forget, but it cannot see GPU memory and may come late.
 */
public class NativeObject implements Closeable {
    /** Read by the native library. Kept after closing: the library knows a stale handle. */
    final long handle;

    private final Reaper reaper;

    NativeObject(long handle) {
        this.handle = handle;
        reaper = Reaper.watch(this, handle);
    }

    /** Frees the object. Closing again does nothing; any other use throws. */
    @Override
    public void close() {
        reaper.close();
    }
}
