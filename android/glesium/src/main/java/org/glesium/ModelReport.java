package org.glesium;

/**
 * The time and memory of one run of a {@link Model}. Its text is a table by layer, and {@link #field}
 * has each cell, as in {@code layers.0.milliseconds}.
 */
public final class ModelReport extends Report {
    ModelReport(String[] parts) {
        super(parts);
    }

    /** Returns the time of all the layers. */
    public double milliseconds() {
        return real("milliseconds");
    }

    /** Returns the draw calls of one run, which are 0 on the CPU device. */
    public long draws() {
        return sum("draws");
    }

    /** Returns the texels that those fetch. */
    public long fetches() {
        return sum("fetches");
    }

    private long sum(String name) {
        long sum = 0;
        for (int layer = 0; layer < integer("layer_count"); layer++) {
            sum += integer("layers." + layer + "." + name);
        }
        return sum;
    }

    /** Returns the memory that the model takes on the device. */
    public long bytes() {
        return integer("bytes");
    }
}
