package org.glesium;

import static org.glesium.GlesiumException.required;

import java.util.ArrayList;
import java.util.List;

/** Gives a {@link Kernel} a name and native functions. */
public final class KernelBuilder {
    private final String source;
    private final Settings settings = new Settings();
    private final List<String> natives = new ArrayList<>();

    KernelBuilder(String source) {
        this.source = required(source, "source");
    }

    /** Sets what messages call the source, such as its file's name. */
    public KernelBuilder name(String name) {
        settings.put("name", name);
        return this;
    }

    /** Sets the most trips of a loop that has no bound of its own. The default is 1024. */
    public KernelBuilder loopCap(int trips) {
        settings.put("loop_cap", trips);
        return this;
    }

    /** Adds a function in raw GLSL ES 1.00. The CPU device cannot run a kernel that calls one. */
    public KernelBuilder nativeFunction(String definition) {
        natives.add(required(definition, "definition"));
        return this;
    }

    /** Checks the source. Shaders are compiled later, at the first call that needs each. */
    public Kernel build(Device device) {
        return new Kernel(device, check(device));
    }

    long check(Device device) {
        Native.requireFeature("kernel");
        return Native.kernelNew(device, source, natives.toArray(new String[0]), settings.toArray());
    }
}
