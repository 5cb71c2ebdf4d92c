package org.glesium;

import java.io.Closeable;

/** The two results of one call, so that one {@code try} or {@code use} closes both. */
public final class TensorPair implements Closeable {
    private final Tensor[] tensors;

    TensorPair(Tensor[] tensors) {
        this.tensors = tensors;
    }

    /** Returns the first result: the elements, or the sorted keys. */
    public Tensor first() {
        return tensors[0];
    }

    /** Returns the second result: the indices, or the values that moved with the keys. */
    public Tensor second() {
        return tensors[1];
    }

    /** Closes both. */
    @Override
    public void close() {
        first().close();
        second().close();
    }
}
