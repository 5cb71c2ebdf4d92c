package org.glesium;

import java.io.Closeable;

/** A model's input, and where it lies in the image that it was made from. Closing it closes the tensor. */
public final class Placed implements Closeable {
    private final Tensor image;
    private final double[] matrix = new double[6];

    Placed(Device device, long[] made) {
        image = device.adopt(made[0]);
        for (int at = 0; at < matrix.length; at++) {
            matrix[at] = Double.longBitsToDouble(made[at + 1]);
        }
    }

    /** Returns the new image. */
    public Tensor image() {
        return image;
    }

    /** Returns the two rows that take its {@code (x, y, 1)} to the source's x and y. */
    public double[] matrix() {
        return matrix.clone();
    }

    /** Returns the x and y in the source of a point. Both count pixels from the top left corner. */
    public float[] pointInSource(float x, float y) {
        return new float[] {
            (float) (matrix[0] * x + matrix[1] * y + matrix[2]), (float) (matrix[3] * x + matrix[4] * y + matrix[5])
        };
    }

    /** Returns the left, top, right and bottom of the least upright box in the source that holds a box. */
    public float[] boxInSource(float left, float top, float right, float bottom) {
        float[] first = pointInSource(left, top);
        float[] box = {first[0], first[1], first[0], first[1]};
        for (float[] corner : new float[][] {
            pointInSource(right, top), pointInSource(left, bottom), pointInSource(right, bottom)
        }) {
            for (int axis = 0; axis < 2; axis++) {
                box[axis] = Math.min(box[axis], corner[axis]);
                box[axis + 2] = Math.max(box[axis + 2], corner[axis]);
            }
        }
        return box;
    }

    @Override
    public void close() {
        image.close();
    }
}
