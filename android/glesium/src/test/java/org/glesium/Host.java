package org.glesium;

/** An application's own GL context, as a GLSurfaceView would give it. See tests/embed/c/host.h. */
final class Host {
    static {
        System.loadLibrary("host");
    }

    private Host() {}

    static native void open();

    static native void close();

    static native void disturb();

    static native boolean isDisturbed();

    static native int texture(int width, int height);

    static native int externalTexture(int texture);

    static native int framebuffer(int texture);

    static native int pixel(int texture, int x, int y);
}
