package org.glesium;

import static org.glesium.OnDevice.assertHolds;
import static org.glesium.OnDevice.floats;
import static org.glesium.OnDevice.shape;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

public final class AttachedTest {
    /** Stands for a GLSurfaceView's thread. */
    private final ExecutorService glThread = Executors.newSingleThreadExecutor();

    private Device gpu;

    private <T> T onGlThread(Callable<T> job) throws Exception {
        return glThread.submit(job).get();
    }

    private void runOnGlThread(Runnable job) throws Exception {
        glThread.submit(job).get();
    }

    @Before
    public void attach() throws Exception {
        runOnGlThread(() -> {
            Host.open();
            Host.disturb();
            gpu = Device.builder().attach();
        });
    }

    @After
    public void close() throws Exception {
        runOnGlThread(() -> {
            gpu.close();
            Host.close();
        });
        glThread.shutdown();
    }

    @Test
    public void itComputesOnTheHostsThreadAndLeavesItsState() throws Exception {
        Task<float[]> task = gpu.submitOn(glThread, () -> {
            Tensor a = gpu.tensor(shape(2, 2), floats(1, 2, 3, 4));
            return a.matmul(a).toFloatArray();
        }, null);
        assertArrayEquals(floats(7, 10, 15, 22), task.await(), 0);
        assertTrue(onGlThread(Host::isDisturbed));
    }

    @Test
    public void otherThreadsMayOnlyCloseItsTensors() throws Exception {
        Tensor tensor = onGlThread(() -> gpu.tensor(shape(1), floats(1)));
        assertThrows(GlesiumException.WrongThread.class, tensor::toFloatArray);
        assertThrows(GlesiumException.WrongThread.class, gpu::close);
        assertThrows(GlesiumException.WrongThread.class, () -> gpu.submit(() -> 1));
        runOnGlThread(() -> assertHolds(tensor, 1));
        tensor.close();
        assertEquals(0, onGlThread(gpu::memory).inUse());
    }

    @Test
    public void texturesGoInAndOut() throws Exception {
        runOnGlThread(() -> {
            int source = Host.texture(3, 2);
            Tensor image = gpu.wrapTexture(new HostTexture(source, 3, 2), ElementType.U8);
            assertArrayEquals(shape(2, 3, 4), image.shape());
            assertEquals((byte) (7 * 23 + 3), image.toByteArray()[23]);
            int target = Host.texture(4, 4);
            image.draw(Host.framebuffer(target), 1, 2, 3, 2);
            assertEquals(Host.pixel(source, 2, 1), Host.pixel(target, 3, 3));

            float[] upsideDown = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
            HostTexture frame = HostTexture.external(Host.externalTexture(source), 3, 2).transform(upsideDown);
            int flipped = gpu.wrapTexture(frame, ElementType.F32).toTexture();
            assertEquals(Host.pixel(source, 2, 1), Host.pixel(flipped, 2, 0));
            assertThrows(GlesiumException.InvalidArgument.class, () -> frame.transform(new float[9]));
            assertThrows(GlesiumException.InvalidArgument.class, () -> image.draw(0, 0, 0, -1, 1));
            assertTrue(Host.isDisturbed());
        });
    }

    /** What a GLSurfaceView does between onPause and onResume. */
    @Test
    public void aReplacedContextIsRefusedAndClosingLeavesTheNewOneAlone() throws Exception {
        runOnGlThread(() -> {
            Tensor tensor = gpu.tensor(shape(1), floats(1));
            Host.close();
            Host.open();
            int[] textures = new int[32];
            for (int i = 0; i < textures.length; i++) {
                textures[i] = Host.texture(1, 1);
            }
            // Which of the two depends on whether EGL reuses the old context's handle.
            GlesiumException error = assertThrows(GlesiumException.class, tensor::toFloatArray);
            assertTrue(error instanceof GlesiumException.ContextLost || error instanceof GlesiumException.NoDevice);
            gpu.close();
            for (int texture : textures) {
                assertEquals(0x18110A03, Host.pixel(texture, 0, 0));
            }
            gpu = Device.builder().attach();
            assertHolds(gpu.tensor(shape(1), floats(2)), 2);
        });
    }
}
