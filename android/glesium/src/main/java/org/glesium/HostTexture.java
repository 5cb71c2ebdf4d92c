package org.glesium;

/** Describes a texture in the host's GL context, for {@link Device#wrapTexture}. */
public final class HostTexture {
    final int name;
    final int[] size;
    final boolean external;
    final float[] transform;

    /** Describes a {@code GL_TEXTURE_2D} of 8-bit RGBA, with its true size. */
    public HostTexture(int name, int width, int height) {
        this(name, new int[] {width, height}, false, null);
    }

    private HostTexture(int name, int[] size, boolean external, float[] transform) {
        this.name = name;
        this.size = size;
        this.external = external;
        this.transform = transform;
    }

    /**
     * Describes a {@code GL_TEXTURE_EXTERNAL_OES}, such as a {@code SurfaceTexture}'s, to be sampled
     * at any size.
     */
    public static HostTexture external(int name, int width, int height) {
        return new HostTexture(name, new int[] {width, height}, true, null);
    }

    /** Returns this texture as seen through a matrix from {@code getTransformMatrix}. */
    public HostTexture transform(float[] matrix) {
        if (GlesiumException.required(matrix, "matrix").length != 16) {
            throw new GlesiumException.InvalidArgument(
                    "a transform is 16 floats, not " + matrix.length);
        }
        return new HostTexture(name, size, external, matrix.clone());
    }
}
