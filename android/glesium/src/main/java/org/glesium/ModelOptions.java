package org.glesium;

import static org.glesium.GlesiumException.required;

import java.util.ArrayList;
import java.util.List;

/** What a {@link Model} takes and gives, where that differs from its file. */
public final class ModelOptions {
    private final List<String> settings = new ArrayList<>();

    /** Starts from the model as its file has it. */
    public ModelOptions() {}

    /**
     * Makes any tensor an output, in place of the file's own. Call it once for each. Only the operators that
     * those tensors need must be supported.
     */
    public ModelOptions output(String name) {
        return with("output", required(name, "name"));
    }

    /** Gives lengths to the open axes of an input. */
    public ModelOptions inputShape(String name, int... shape) {
        StringBuilder text = new StringBuilder(required(name, "name"));
        for (int axis = 0; axis < required(shape, "shape").length; axis++) {
            text.append(axis == 0 ? '=' : 'x').append(shape[axis]);
        }
        return with("input_shape", text.toString());
    }

    /** Has 8-bit outputs come as {@code U8} tensors of the bytes that LiteRT would give. */
    public ModelOptions rawOutputs(boolean raw) {
        return with("raw_outputs", Boolean.toString(raw));
    }

    private ModelOptions with(String name, String value) {
        settings.add(name);
        settings.add(value);
        return this;
    }

    String[] toArray() {
        return settings.toArray(new String[0]);
    }
}
