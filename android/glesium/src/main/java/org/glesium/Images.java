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

    /** Moves its pixels by 6 or 9 numbers, by rows and from source to result, as OpenCV's warps do. */
    public final Tensor warp(double[] matrix, int height, int width, Edge edge) {
        return one("warp", height, width, matrix, spell(edge, "the edge"));
    }

    /** Samples it at the x and y that {@code map}, floats of height by width by 2, has for each pixel. */
    public final Tensor remap(Tensor map, Edge edge) {
        return one("remap", map, spell(edge, "the edge"));
    }

    /** Fits it into a size with its proportions kept, between bars of a colour such as {@code 0xFF727272}. */
    public final Placed letterbox(int height, int width, int argb) {
        return placed("letterbox", height, width, channels(argb));
    }

    /** Returns a rectangle around x and y, which is turned clockwise by {@code radians}, upright in a size. */
    public final Placed turnedCrop(
            float x, float y, float rows, float columns, float radians, int height, int width, Edge edge) {
        return placed("turned_crop", x, y, rows, columns, radians, height, width, spell(edge, "the edge"));
    }

    /** Blends this RGBA image onto another. */
    public final Tensor blend(Tensor destination, BlendMode mode) {
        return one("blend", destination, spell(mode, "the mode"));
    }

    /** Returns this image where the grey mask is 255, the background where it is 0, and a mixture between. */
    public final Tensor composite(Tensor background, Tensor mask) {
        return one("composite", background, mask);
    }

    /** Replaces each level by its entry: 256 bytes for all channels, or 256 for each in turn. */
    public final Tensor lookup(byte[] table) {
        return one("lookup", table);
    }

    /** Looks each colour up in a cube of RGB or RGBA entries, in which red changes fastest. */
    public final Tensor lookup3d(byte[] cube, int reds, int greens, int blues) {
        return one("lookup_3d", reds, greens, blues, cube);
    }

    /** Returns 255 where a channel is above {@code level}, and 0 elsewhere. */
    public final Tensor threshold(int level) {
        return one("threshold", level);
    }

    /** Counts the pixels at each of 256 levels of their dot product with the weights. */
    public final Tensor dotHistogram(float[] weights) {
        return one("dot_histogram", weights);
    }

    /** Returns the least of each channel in a window around each pixel. */
    public final Tensor erode(int rows, int columns) {
        return one("erode", rows, columns);
    }

    /** Returns the largest of each channel in a window around each pixel. */
    public final Tensor dilate(int rows, int columns) {
        return one("dilate", rows, columns);
    }

    /** Returns the median of each channel in the 3 by 3 pixels around each. */
    public final Tensor median3x3() {
        return one("median_3x3");
    }

    /** Returns the length of each channel's Sobel gradient. */
    public final Tensor sobel(Edge edge) {
        return one("sobel", spell(edge, "the edge"));
    }

    /** Returns it with the outlines of boxes, each a left, top, right and bottom in pixels. */
    public final Tensor drawBoxes(float[] boxes, int argb, int thickness) {
        return one("draw_boxes", channels(argb), thickness, boxes);
    }

    /** Returns it with a square around each x and y. */
    public final Tensor drawPoints(float[] points, int argb, int side) {
        return one("draw_points", channels(argb), side, points);
    }

    /** Of boxes, a row each, returns the indices of the best that overlap no better one. It runs on the host. */
    public final Tensor nonMaxSuppression(Tensor scores, float mostOverlap, float leastScore, int most) {
        return one("non_max_suppression", scores, mostOverlap, leastScore, most);
    }

    /** Converts a frame's bytes, shaped as in OpenCV, to an image of 1, 3 or 4 channels. */
    public final Tensor yuvToRgb(YuvLayout layout, YuvColors colors, int channels) {
        return one("yuv_to_rgb", spell(layout, "the layout"), spell(colors, "colors"), channels);
    }

    /** Converts an RGB or RGBA image to the bytes of a 4:2:0 frame, for an encoder. */
    public final Tensor rgbToYuv(YuvLayout layout, YuvColors colors) {
        return one("rgb_to_yuv", spell(layout, "the layout"), spell(colors, "colors"));
    }

    private Placed placed(String name, Object... arguments) {
        Call call = new Call(name, this, arguments);
        return new Placed(device(), Native.tensorPlace(name, this, call.numbers(), call.words()));
    }

    private static byte[] channels(int argb) {
        return new byte[] {(byte) (argb >> 16), (byte) (argb >> 8), (byte) argb, (byte) (argb >> 24)};
    }
}
