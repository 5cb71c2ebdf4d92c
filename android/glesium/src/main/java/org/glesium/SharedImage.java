package org.glesium;

/** A picture in the memory of a camera, an encoder or a display. Keep one for each of their buffers. */
public final class SharedImage extends NativeObject {
    /** DRM's invalid modifier, which leaves the buffer's arrangement to the driver. */
    public static final long NO_MODIFIER = (1L << 56) - 1;

    private final Device device;

    SharedImage(Device device, long handle) {
        super(handle);
        this.device = device;
    }

    /**
     * Returns its pixels as RGBA bytes. They may be read in place, so read a result or finish the
     * device before the buffer goes back to its camera.
     */
    public Tensor toTensor() {
        return device.adopt(Native.sharedImageToTensor(this));
    }

    /** Draws a picture of its size into it, and waits until that is done. */
    public void write(Tensor picture) {
        Native.sharedImageWrite(this, picture);
    }
}
