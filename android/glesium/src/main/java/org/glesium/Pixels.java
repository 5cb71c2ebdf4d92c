package org.glesium;

import static org.glesium.GlesiumException.required;

import java.util.Arrays;

/** Converts between tensors and packed ARGB pixels, as {@code Bitmap.getPixels} gives them. */
public final class Pixels {
    private static final int OPAQUE = 255;

    /** Where red, green, blue and alpha lie in a packed pixel. */
    private static final int[] SHIFTS = {16, 8, 0, 24};

    private Pixels() {}

    /**
     * Uploads an image as {@code [height, width, 4]}: red, green, blue and alpha.
     *
     * @param type {@code U8} for 0 to 255, or {@code F32} for 0 to 1
     */
    public static Tensor toTensor(Device device, int[] argb, int width, int height, ElementType type) {
        required(device, "device");
        if (required(argb, "argb").length != (long) width * height) {
            throw new GlesiumException.ShapeMismatch(
                    argb.length + " pixels do not make an image of " + width + " by " + height);
        }
        if (argb.length > Integer.MAX_VALUE / 4) {
            throw new GlesiumException.LimitExceeded("the image is too large: scale it down");
        }
        requirePixelType(required(type, "type"));
        int[] shape = {height, width, 4};
        if (type == ElementType.U8) {
            byte[] bytes = new byte[4 * argb.length];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) (argb[i / 4] >> SHIFTS[i % 4]);
            }
            return device.tensor(shape, bytes);
        }
        float[] floats = new float[4 * argb.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (argb[i / 4] >> SHIFTS[i % 4] & 0xFF) / 255f;
        }
        return device.tensor(shape, floats);
    }

    /**
     * Reads an image of shape {@code [height, width]} or {@code [height, width, channels]}, with 1
     * (grey), 3 (RGB) or 4 (RGBA) channels. Floats are clamped to 0 to 1.
     */
    public static int[] toArgb(Tensor image) {
        int[] shape = required(image, "image").shape();
        int channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
        if (channels != 1 && channels != 3 && channels != 4) {
            throw new GlesiumException.ShapeMismatch("an image is [height, width] or "
                    + "[height, width, 1, 3 or 4], not " + Arrays.toString(shape));
        }
        byte[] bytes = readBytes(image);
        int[] argb = new int[bytes.length / channels];
        for (int i = 0; i < argb.length; i++) {
            int pixel = channels == 4 ? 0 : OPAQUE << SHIFTS[3];
            for (int channel = 0; channel < Math.max(channels, 3); channel++) {
                pixel |= (bytes[i * channels + channel % channels] & 0xFF) << SHIFTS[channel];
            }
            argb[i] = pixel;
        }
        return argb;
    }

    private static byte[] readBytes(Tensor image) {
        requirePixelType(image.elementType());
        if (image.elementType() == ElementType.U8) {
            return image.toByteArray();
        }
        float[] floats = image.toFloatArray();
        byte[] bytes = new byte[floats.length];
        for (int i = 0; i < floats.length; i++) {
            bytes[i] = (byte) Math.round(255 * Math.max(0, Math.min(1, floats[i])));
        }
        return bytes;
    }

    private static void requirePixelType(ElementType type) {
        if (type != ElementType.U8 && type != ElementType.F32) {
            throw new GlesiumException.TypeMismatch("an image holds U8 or F32, not " + type);
        }
    }
}
