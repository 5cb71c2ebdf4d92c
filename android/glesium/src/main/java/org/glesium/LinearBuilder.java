package org.glesium;

import java.nio.Buffer;

/** Chooses what a {@link Linear} does. The weights and bias are read by {@link #build}. */
public final class LinearBuilder {
    private final Device device;
    private final int[] shape;
    private final Buffer weights;
    private final Settings settings = new Settings();
    private float[] bias;

    LinearBuilder(Device device, int[] shape, Buffer weights) {
        this.device = device;
        this.shape = shape;
        this.weights = weights;
    }

    /** Adds one value to each output. */
    public LinearBuilder bias(float[] bias) {
        this.bias = GlesiumException.required(bias, "bias");
        return this;
    }

    /** Applies a function to each output. */
    public LinearBuilder activation(Activation activation) {
        settings.put("activation", activation);
        return this;
    }

    /** Chooses the weights' storage. Fixed point takes a range for each row from the data. */
    public LinearBuilder storage(Storage storage) {
        settings.putConstant("storage", storage);
        return this;
    }

    /** Chooses the results' storage. */
    public LinearBuilder output(Format format) {
        settings.put("output", Settings.spellFormat(format));
        return this;
    }

    /** Uploads the layer. */
    public Linear build() {
        HostData matrix = HostData.source(ElementType.F32, weights);
        return new Linear(device,
                Native.linearNew(device, shape, matrix, Linear.biasData(bias), settings.toArray()));
    }
}
