package org.glesium;

import static org.glesium.GlesiumException.required;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.List;

/** An unmodified TFLite model, planned once for its device, with its weights uploaded. */
public final class Model extends NativeObject {
    private final Device device;

    private Model(Device device, long handle) {
        super(handle);
        this.device = device;
    }

    /**
     * Reads a {@code .tflite} file.
     *
     * @throws GlesiumException.InvalidArgument if it is damaged
     * @throws GlesiumException.Unsupported with a list of the operators that glesium lacks
     */
    public static Model load(Device device, File file) {
        Native.requireFeature("tflite");
        return new Model(device, Native.modelLoad(device, required(file, "file").getPath()));
    }

    /** As {@link #load}, from the file's contents. */
    public static Model fromBytes(Device device, byte[] bytes) {
        return fromBytes(device, HostData.wrap(bytes));
    }

    /** As {@link #load}, from what remains in a buffer, such as a mapped asset. It is not kept. */
    public static Model fromBytes(Device device, ByteBuffer bytes) {
        return fromBytes(device, bytes, new ModelOptions());
    }

    /** As {@link #fromBytes(Device, ByteBuffer)}, with other outputs or input shapes than the file has. */
    public static Model fromBytes(Device device, ByteBuffer bytes, ModelOptions options) {
        Native.requireFeature("tflite");
        String[] settings = required(options, "options").toArray();
        return new Model(device, Native.modelFromBytes(device, HostData.source(ElementType.U8, bytes), settings));
    }

    /**
     * Describes a model on no device. The fields {@code missing_count} and {@code missing.N} list all that
     * keeps it from running.
     */
    public static Report inspect(ByteBuffer bytes, ModelOptions options) {
        Native.requireFeature("tflite");
        String[] settings = required(options, "options").toArray();
        return new Report(Native.modelInspect(HostData.source(ElementType.U8, bytes), settings));
    }

    /** Returns the device that holds it. */
    public Device device() {
        return device;
    }

    /** Returns what {@link #run} takes, in order. */
    public List<ModelTensor> inputs() {
        return ModelTensor.list(info(), "input");
    }

    /** Returns what {@link #runAll} gives, in order. */
    public List<ModelTensor> outputs() {
        return ModelTensor.list(info(), "output");
    }

    /** Returns the memory that it takes on the device. */
    public long sizeInBytes() {
        return info().integer("size_in_bytes");
    }

    /**
     * Runs a model that has one output. {@code F32} tensors hold real values, even for an 8-bit model,
     * which also takes the bytes that LiteRT would as {@code U8}. An input's leading axes of size 1 may be
     * left out.
     */
    public Tensor run(Tensor... inputs) {
        return device.adopt(Native.modelRun(this, required(inputs, "inputs"), true)[0]);
    }

    /** Runs it into a new tensor for each of {@link #outputs}. */
    public Tensor[] runAll(Tensor... inputs) {
        return device.adoptAll(Native.modelRun(this, required(inputs, "inputs"), false));
    }

    /** Runs it once, waiting after each layer, and reports the time and memory of each. */
    public ModelReport measure(Tensor... inputs) {
        return new ModelReport(Native.modelMeasure(this, required(inputs, "inputs")));
    }

    /** Returns whether a run depends on those before it, through variables or an LSTM. */
    public boolean hasState() {
        return Boolean.parseBoolean(info().field("has_state"));
    }

    /** Puts its state back to what it was before the first run. */
    public void reset() {
        Native.modelReset(this);
    }

    /**
     * Runs it on the CPU device too, and reports each output's distance and the first layer that drifts, as in
     * the fields {@code outputs.0.error}, {@code drifting_outputs} and {@code first_drift.name}.
     *
     * @param file the bytes that it was loaded from, which it does not keep
     */
    public Report compare(ByteBuffer file, Tensor... inputs) {
        return new Report(Native.modelCompare(this, HostData.source(ElementType.U8, file), required(inputs, "inputs")));
    }

    private Report info() {
        return new Report(Native.modelInfo(this));
    }
}
