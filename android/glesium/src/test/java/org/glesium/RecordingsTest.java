package org.glesium;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public final class RecordingsTest extends OnDevice {
    private final Tensor x = matrix(2, 2, 1, 2, 3, 4);

    @Test
    public void aChainIsOneDraw() {
        try (Recording step = gpu.record(new Tensor[] {x}, in -> new Tensor[] {in[0].mul(2).add(x)})) {
            assertEquals(1, step.draws());
            assertEquals(x.sizeInBytes(), step.sizeInBytes());
            assertHolds(step.run(matrix(2, 2, 5, 6, 7, 8)), 11, 14, 17, 20);
            assertHolds(step.runAll(x)[0], 3, 6, 9, 12);
            assertThrows(GlesiumException.ShapeMismatch.class, () -> step.run(matrix(1, 1, 0)));
        }
    }

    @Test
    public void readingBackIsRefused() {
        Tensor flat = x.reshape(4);
        String message = assertThrows(GlesiumException.Unsupported.class,
                () -> gpu.record(new Tensor[] {flat}, in -> new Tensor[] {in[0].compact(in[0].less(2))}))
                .getMessage();
        assertTrue(message, message.contains("compact"));
        assertThrows(GlesiumException.InvalidArgument.class, () -> gpu.record(new Tensor[] {x}, in -> null));
    }

    @Test
    public void operationsAreCalledByName() {
        assertHolds(x.call("reduce_axis", "sum", 1)[0], 3, 7);
        assertHolds(x.reshape(4).call("top_k", 2)[0], 4, 3);
        assertThrows(GlesiumException.InvalidArgument.class, () -> x.call("frobnicate"));
        assertThrows(GlesiumException.InvalidArgument.class, () -> x.call("add"));
        assertThrows(GlesiumException.InvalidArgument.class, () -> x.call("add", new Object()));
    }
}
