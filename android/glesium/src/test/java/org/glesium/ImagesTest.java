package org.glesium;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.nio.ByteBuffer;
import org.junit.Test;

public final class ImagesTest extends OnDevice {
    private final Tensor grey = gpu.tensor(shape(2, 3, 1), bytes(10, 20, 30, 40, 50, 60));

    private static byte[] bytes(int... levels) {
        byte[] bytes = new byte[levels.length];
        for (int i = 0; i < levels.length; i++) {
            bytes[i] = (byte) levels[i];
        }
        return bytes;
    }

    private static ByteBuffer direct(int... levels) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(levels.length).put(bytes(levels));
        buffer.rewind();
        return buffer;
    }

    private static void assertNear(Tensor image, int... levels) {
        byte[] actual = image.toByteArray();
        assertEquals(levels.length, actual.length);
        for (int i = 0; i < levels.length; i++) {
            assertEquals("byte " + i, levels[i], actual[i] & 0xFF, 1);
        }
    }

    @Test
    public void geometry() {
        assertNear(grey.crop(1, 2, 0, 2), 40, 50);
        assertNear(grey.quarterTurns(-1), 40, 10, 50, 20, 60, 30);
        assertNear(grey.resize(1, 3, ResizeFilter.AREA), 25, 35, 45);
        for (ResizeFilter filter : ResizeFilter.values()) {
            assertArrayEquals(shape(4, 5, 1), grey.resize(4, 5, filter).shape());
        }
    }

    @Test
    public void warpsAndTheirPlacements() {
        assertNear(grey.warp(new double[] {-1, 0, 2, 0, 1, 0}, 1, 4, Edge.ZERO), 30, 20, 10, 0);
        assertNear(grey.remap(gpu.tensor(shape(1, 1, 2), new float[] {1.5f, 1}), Edge.NEAREST), 55);
        try (Placed input = grey.letterbox(4, 3, 0xFF070809)) {
            assertNear(input.image(), 7, 7, 7, 10, 20, 30, 40, 50, 60, 7, 7, 7);
            assertArrayEquals(new float[] {0, 0, 2, 2}, input.boxInSource(0, 1, 2, 3), 0);
        }
        try (Placed input = grey.turnedCrop(1.5f, 1, 2, 3, (float) Math.PI, 2, 3, Edge.NEAREST)) {
            assertNear(input.image(), 60, 50, 40, 30, 20, 10);
            assertArrayEquals(new float[] {3, 2}, input.pointInSource(0, 0), 1e-5f);
        }
    }

    @Test
    public void neighboursTablesAndDrawing() {
        assertNear(grey.erode(1, 3), 10, 10, 20, 40, 40, 50);
        assertNear(grey.dilate(3, 1), 40, 50, 60, 40, 50, 60);
        assertNear(grey.median3x3(), 20, 30, 30, 40, 40, 50);
        assertNear(grey.crop(0, 1, 0, 3).sobel(Edge.NEAREST), 40, 80, 40);
        assertNear(grey.threshold(30), 0, 0, 0, 255, 255, 255);
        byte[] table = new byte[256];
        table[20] = (byte) 200;
        assertNear(grey.lookup(table), 0, 200, 0, 0, 0, 0);
        assertEquals(1, grey.dotHistogram(new float[] {0.5f}).toIntArray()[25]);
        assertNear(grey.composite(grey.lookup(table), grey.threshold(30)), 0, 200, 0, 40, 50, 60);
        assertNear(grey.drawBoxes(new float[] {0, 0, 2, 1}, 0xFFFE0000, 1), 254, 254, 30, 40, 50, 60);
        assertNear(grey.drawPoints(new float[] {2.5f, 1.5f}, 0x00030000, 1), 10, 20, 30, 40, 50, 3);
        Tensor boxes = gpu.tensor(shape(2, 4), new float[] {0, 0, 4, 4, 0, 1, 4, 4});
        Tensor kept = boxes.nonMaxSuppression(gpu.tensor(shape(2), new float[] {1, 2}), 0.5f, 0, 5);
        assertArrayEquals(new int[] {1}, kept.toIntArray());
        assertThrows(GlesiumException.InvalidArgument.class, () -> grey.drawBoxes(new float[6], 0, 1));
    }

    @Test
    public void coloursAndEveryLayout() {
        Tensor red = gpu.tensor(shape(1, 1, 4), bytes(200, 0, 0, 255));
        assertNear(red.blend(red, BlendMode.ADD), 255, 0, 0, 255);
        for (BlendMode mode : BlendMode.values()) {
            assertArrayEquals(red.shape(), red.blend(red, mode).shape());
        }
        byte[] cube = new byte[24];
        cube[4] = (byte) 255;
        assertNear(red.lookup3d(cube, 2, 2, 2), 0, 200, 0, 255);
        Tensor white = gpu.tensor(shape(2, 2, 3), bytes(255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255));
        for (YuvLayout layout : java.util.EnumSet.range(YuvLayout.NV12, YuvLayout.YV12)) {
            Tensor frame = white.rgbToYuv(layout, YuvColors.BT601);
            assertNear(frame.yuvToRgb(layout, YuvColors.BT601, 1), 235, 235, 235, 235);
        }
        assertNear(gpu.tensorFromYuv(YuvFrame.of(YuvLayout.UYVY, 1, 2, direct(1, 2, 3, 9), 4), 1), 2, 9);
    }

    @Test
    public void whatIsNoSharedImageIsRefused() {
        assertThrows(GlesiumException.InvalidArgument.class, () -> gpu.importEglImage(0, 0, 4, false));
        assertThrows(GlesiumException.InvalidArgument.class,
                () -> gpu.importDmaBuf(4, 4, 0, SharedImage.NO_MODIFIER, new int[0], YuvColors.BT601));
    }

    @Test
    public void filtersAndEveryEdge() {
        assertNear(gpu.tensor(shape(1, 5, 1), bytes(0, 0, 255, 0, 0)).blur(1, Edge.NEAREST), 14, 62, 102, 62, 14);
        // The pixels two before and two after the first, which is 10, add up to 30 and this.
        int[] twoBefore = {20, 30, 10, 20, 0};
        for (Edge edge : Edge.values()) {
            Tensor sums = grey.convolve(1, 5, floats(1, 0, 0, 0, 1), 5, edge);
            assertNear(sums.crop(0, 1, 0, 1), twoBefore[edge.ordinal()] + 30 + 5);
        }
    }

    @Test
    public void colours() {
        assertNear(grey.colorMatrix(floats(-1, 100)), 90, 80, 70, 60, 50, 40);
        Tensor pixel = gpu.tensor(shape(1, 1, 4), bytes(250, 100, 0, 204));
        assertNear(pixel.premultiplyAlpha(), 200, 80, 0, 204);
        assertNear(pixel.premultiplyAlpha().unpremultiplyAlpha(), 250, 100, 0, 204);
        assertHolds(pixel.normalize(floats(50, 100, 8), floats(2, 1, 4)), 100, 0, -2);
    }

    @Test
    public void cameraFrames() {
        // Red in JPEG's colours.
        YuvFrame[] frames = {
            YuvFrame.nv21(1, 2, ByteBuffer.wrap(bytes(76, 76, 255, 85)), 2),
            YuvFrame.i420(1, 2, direct(76, 76, 85, 255), 2),
            YuvFrame.planes(1, 2, direct(76, 76), direct(85).asReadOnlyBuffer(), direct(255), 2, 2, 2)
        };
        for (YuvFrame frame : frames) {
            assertNear(gpu.tensorFromYuv(frame.colors(YuvColors.BT601_FULL), 3), 254, 0, 0, 254, 0, 0);
        }
        for (YuvColors colors : YuvColors.values()) {
            int white = colors.name().endsWith("FULL") ? 235 : 255;
            YuvFrame frame = YuvFrame.i420(1, 1, direct(235, 128, 128), 1).colors(colors);
            assertNear(gpu.tensorFromYuv(frame, 4), white, white, white, 255);
        }
    }

    @Test
    public void mistakesAreTyped() {
        assertThrows(GlesiumException.InvalidArgument.class, () -> grey.blur(1, null));
        assertThrows(GlesiumException.InvalidArgument.class, () -> grey.blur(Float.NaN, Edge.ZERO));
        assertThrows(GlesiumException.InvalidArgument.class, () -> grey.resize(-1, 2, ResizeFilter.AREA));
        assertThrows(GlesiumException.InvalidArgument.class, () -> grey.colorMatrix(null));
        assertThrows(GlesiumException.InvalidArgument.class, () -> gpu.tensorFromYuv(YuvFrame.nv21(2, 2, null, 2), 3));
        assertThrows(GlesiumException.InvalidArgument.class,
                () -> gpu.tensorFromYuv(YuvFrame.nv21(2, 2, direct(1, 2, 3), 2), 3));
    }
}
