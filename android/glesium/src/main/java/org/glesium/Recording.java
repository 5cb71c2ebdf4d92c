package org.glesium;

import static org.glesium.GlesiumException.required;

import java.util.Arrays;

/** Operations that are fused, planned and compiled once, and then run on new inputs. */
public final class Recording extends NativeObject {
    /** What is recorded. */
    public interface Operations {
        /**
         * Returns the outputs, from stand-ins for the inputs. Both are closed afterwards; any other
         * tensor that it makes is its own to close, which it may do at once.
         */
        Tensor[] apply(Tensor[] inputs);
    }

    private final Device device;

    private Recording(Device device, long handle) {
        super(handle);
        this.device = device;
    }

    static Recording record(Device device, Tensor[] inputs, Operations operations) {
        required(operations, "operations");
        long[] made = Native.recordingBegin(device, required(inputs, "inputs"));
        Recording recording = new Recording(device, made[made.length - 1]);
        Tensor[] standIns = device.adoptAll(Arrays.copyOf(made, made.length - 1));
        Tensor[] outputs = {};
        boolean isFinished = false;
        try {
            outputs = required(operations.apply(standIns.clone()), "the outputs");
            Native.recordingFinish(recording, outputs);
            isFinished = true;
            return recording;
        } finally {
            closeAll(standIns);
            closeAll(outputs);
            if (!isFinished) {
                recording.close();
            }
        }
    }

    private static void closeAll(Tensor[] tensors) {
        for (Tensor tensor : tensors) {
            if (tensor != null) {
                tensor.close();
            }
        }
    }

    /** Returns the device that holds it. */
    public Device device() {
        return device;
    }

    /** Returns the memory that it holds on the device. */
    public long sizeInBytes() {
        return new Report(Native.recordingInfo(this)).integer("size_in_bytes");
    }

    /** Returns how often a run binds a shader and draws with it. */
    public long draws() {
        return new Report(Native.recordingInfo(this)).integer("draws");
    }

    /** Runs a recording that has one output. Each input has the shape and type that were recorded. */
    public Tensor run(Tensor... inputs) {
        return device.adopt(Native.recordingRun(this, required(inputs, "inputs"), true)[0]);
    }

    /** Runs it into a new tensor for each output. */
    public Tensor[] runAll(Tensor... inputs) {
        return device.adoptAll(Native.recordingRun(this, required(inputs, "inputs"), false));
    }
}
