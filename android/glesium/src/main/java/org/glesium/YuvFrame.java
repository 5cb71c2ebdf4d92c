package org.glesium;

import static org.glesium.GlesiumException.required;

import java.nio.ByteBuffer;

/**
 * Describes a camera frame, for {@link Device#tensorFromYuv}, which is what reads its bytes.
 * Strides are in bytes.
 */
public final class YuvFrame {
    private final int height;
    private final int width;
    /** The order of the planes in one buffer, or null if each has its own. */
    private final String layout;
    private final ByteBuffer[] planes;
    private final int[] strides;
    private YuvColors colors = YuvColors.BT601;

    private YuvFrame(int height, int width, String layout, ByteBuffer[] planes, int... strides) {
        this.height = height;
        this.width = width;
        this.layout = layout;
        this.planes = planes;
        this.strides = strides;
    }

    /** Describes Y and then V and U in turn, as {@code onPreviewFrame} gives them. */
    public static YuvFrame nv21(int height, int width, ByteBuffer data, int rowStride) {
        return new YuvFrame(height, width, "nv21", new ByteBuffer[] {data}, rowStride);
    }

    /** Describes Y, then U and then V, whose stride is half that of Y, rounded up. */
    public static YuvFrame i420(int height, int width, ByteBuffer data, int rowStride) {
        return new YuvFrame(height, width, "i420", new ByteBuffer[] {data}, rowStride);
    }

    /** Describes a frame of any layout in one buffer. The stride is that of its first plane. */
    public static YuvFrame of(YuvLayout layout, int height, int width, ByteBuffer data, int rowStride) {
        return new YuvFrame(height, width, Settings.spell(layout, "the layout"), new ByteBuffer[] {data}, rowStride);
    }

    /** Describes the three planes of a {@code YUV_420_888} image. */
    public static YuvFrame planes(int height, int width, ByteBuffer y, ByteBuffer u, ByteBuffer v,
            int rowStride, int chromaRowStride, int chromaPixelStride) {
        return new YuvFrame(height, width, null, new ByteBuffer[] {y, u, v},
                rowStride, chromaRowStride, chromaPixelStride);
    }

    /** Says how the colours are encoded. The default is {@link YuvColors#BT601}. */
    public YuvFrame colors(YuvColors colors) {
        this.colors = required(colors, "colors");
        return this;
    }

    long upload(Device device, int channels) {
        int[] shape = {height, width, channels};
        String spelling = Settings.spell(colors, "colors");
        if (layout != null) {
            return Native.deviceTensorFromYuv(device, shape, layout, plane(0), strides[0], spelling);
        }
        return Native.deviceTensorFromYuvPlanes(
                device, shape, plane(0), plane(1), plane(2), strides, spelling);
    }

    private HostData plane(int index) {
        return HostData.source(ElementType.U8, planes[index]);
    }
}
