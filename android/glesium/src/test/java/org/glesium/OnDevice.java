package org.glesium;

import static org.junit.Assert.assertArrayEquals;

import java.util.concurrent.TimeUnit;
import org.junit.After;
import org.junit.Rule;
import org.junit.rules.Timeout;

/** Gives each test a device of its own. The time limit only turns a deadlock into a failure. */
public abstract class OnDevice {
    @Rule public final Timeout deadlock = new Timeout(5, TimeUnit.MINUTES);

    final Device gpu = new Device();

    @After
    public final void closeDevice() {
        gpu.close();
    }

    static int[] shape(int... sizes) {
        return sizes;
    }

    static float[] floats(float... values) {
        return values;
    }

    static void assertHolds(Elements actual, float... expected) {
        assertArrayEquals(expected, actual.toFloatArray(), 0);
    }

    final Tensor matrix(int rows, int columns, float... values) {
        return gpu.tensor(shape(rows, columns), values);
    }
}
