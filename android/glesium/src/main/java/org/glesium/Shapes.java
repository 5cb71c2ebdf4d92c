package org.glesium;

import static org.glesium.GlesiumException.required;
import static org.glesium.Settings.spell;

/** What rearranges a {@link Tensor}. Each returns new tensors, which are yours to close. */
public abstract class Shapes extends Operators {
    Shapes(long handle) {
        super(handle);
    }

    /** Joins tensors along any axis. */
    public static Tensor concatAxis(int axis, Tensor... parts) {
        return join("concat_axis", axis, parts);
    }

    /** Joins tensors of one shape along a new axis. */
    public static Tensor stack(int axis, Tensor... parts) {
        return join("stack", axis, parts);
    }

    /** Makes axis {@code order[i]} of this tensor axis {@code i} of the result. */
    public final Tensor permute(int... order) {
        return one("permute", order);
    }

    /** Drops an axis of length 1. */
    public final Tensor squeeze(int axis) {
        return one("squeeze", axis);
    }

    /** Adds an axis of length 1. */
    public final Tensor unsqueeze(int axis) {
        return one("unsqueeze", axis);
    }

    /** Repeats it along new first axes and those of length 1. */
    public final Tensor broadcastTo(int... shape) {
        return one("broadcast_to", shape);
    }

    /** Reverses an axis. */
    public final Tensor flip(int axis) {
        return one("flip", axis);
    }

    /**
     * Adds a border of one value. {@code widths} has, for each axis, how many go before and how
     * many after.
     */
    public final Tensor pad(double value, int... widths) {
        return one("pad", "constant", value, widths);
    }

    /** As {@link #pad(double, int...)}, with a border made of its own elements. */
    public final Tensor pad(PadMode mode, int... widths) {
        return one("pad", spell(mode, "the mode"), widths);
    }

    /** NumPy's {@code start:stop:step} along an axis. A null end is open. */
    public final Tensor sliceStep(int axis, Integer start, Integer stop, int step) {
        return one("slice_step", axis, end(start), end(stop), step);
    }

    /** Cuts an axis into parts of these lengths. */
    public final Tensor[] split(int axis, int... lengths) {
        return call("split", axis, lengths);
    }

    /** Picks along any axis, by integer indices, which must be in range. */
    public final Tensor gatherAxis(Tensor indices, int axis) {
        return one("gather_axis", indices, axis);
    }

    private static double end(Integer at) {
        return at == null ? Double.NaN : at;
    }

    private static Tensor join(String name, int axis, Tensor[] parts) {
        Tensor[] own = required(parts, "parts").clone();
        long joined = Native.tensorCall(name, own, new double[] {axis}, new String[0])[0];
        return own[0].device().adopt(joined);
    }
}
