package org.glesium;

/** A copy to the host that {@link Tensor#startRead} began. Later writes do not change it. */
public final class Readback extends Elements {
    private final int len;
    private final ElementType elementType;

    /** Keeps the collector from closing the device. */
    private final Device device;

    Readback(Device device, int len, ElementType elementType, long handle) {
        super(handle);
        this.device = device;
        this.len = len;
        this.elementType = elementType;
    }

    /** Returns whether the GPU has finished, so that reading will not wait for it. */
    public boolean isReady() {
        return Native.readbackIsReady(this);
    }

    /** Returns the device that it reads from. */
    public Device device() {
        return device;
    }

    @Override
    public int len() {
        return len;
    }

    @Override
    public ElementType elementType() {
        return elementType;
    }

    @Override
    void read(HostData out) {
        Native.readbackReadInto(this, out);
    }
}
