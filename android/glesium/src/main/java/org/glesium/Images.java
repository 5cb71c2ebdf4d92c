package org.glesium;

import static org.glesium.GlesiumException.required;
import static org.glesium.Settings.spell;

/**
 * The image operations of {@link Tensor}. Each returns a new tensor, which is yours to close.
 *
 * <p>An image is a {@code U8} tensor of height, width and 1 to 4 channels. Sizes come in that order,
 * height first. Filters treat each channel alone, so premultiply an image that is partly transparent.
 */
public abstract class Images extends Streams {
    Images(long handle) {
        super(handle);
    }

    /** Blurs with a Gaussian whose deviation is {@code sigma} pixels. */
    public final Tensor blur(float sigma, Edge edge) {
        return one("blur", sigma, spell(edge, "the edge"));
    }

    /** Returns it at another size. */
    public final Tensor resize(int height, int width, ResizeFilter filter) {
        return one("resize", height, width, spell(filter, "the filter"));
    }

    /** Filters each channel with {@code rows} by {@code columns} weights, and adds an offset. */
    public final Tensor convolve(int rows, int columns, float[] weights, float offset, Edge edge) {
        return one("convolve", rows, columns, offset, weights, spell(edge, "the edge"));
    }

    /**
     * Mixes the channels, as with {@code ColorMatrix.getArray}. There is a row for each of 1 to 4 new
     * channels: a weight for each old one, and then an offset.
     */
    public final Tensor colorMatrix(float[] matrix) {
        return one("color_matrix", matrix);
    }

    /** Keeps the rows from {@code top} and the columns from {@code left}. The ends are left out. */
    public final Tensor crop(int top, int bottom, int left, int right) {
        return one("crop", top, bottom, left, right);
    }

    /** Turns it by right angles. For CameraX's rotation, pass {@code -rotationDegrees / 90}. */
    public final Tensor quarterTurns(int counterclockwise) {
        return one("quarter_turns", counterclockwise);
    }

    /** Multiplies the colours by alpha. */
    public final Tensor premultiplyAlpha() {
        return one("premultiply_alpha");
    }

    /** Divides the colours by alpha. */
    public final Tensor unpremultiplyAlpha() {
        return one("unpremultiply_alpha");
    }

    /**
     * Returns the floats {@code (byte - mean) / deviation}, for a network. Channels that have no
     * mean, such as alpha, are dropped.
     */
    public final Tensor normalize(float[] mean, float[] deviation) {
        return one("normalize", required(mean, "mean").length, mean, deviation);
    }
}
