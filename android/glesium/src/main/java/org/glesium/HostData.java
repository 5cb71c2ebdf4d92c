package org.glesium;

import static org.glesium.GlesiumException.required;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;

/** Elements in native byte order, in an array or a direct buffer, for the native library. */
final class HostData {
    // The native library reads these five.
    private final Object memory;
    private final boolean direct;
    private final int elementType;
    private final int offset;
    private final int count;

    /** The buffer that {@link #memory} is a copy of, or null if it is the caller's own. */
    private final Buffer original;

    private HostData(ElementType type, Buffer buffer) {
        elementType = type.ordinal();
        count = buffer.remaining();
        direct = buffer.isDirect() && isNativeOrder(buffer);
        if (direct) {
            memory = buffer;
            offset = buffer.position();
            original = null;
        } else if (buffer.hasArray()) {
            memory = buffer.array();
            offset = buffer.arrayOffset() + buffer.position();
            original = null;
        } else {
            memory = copyOut(buffer);
            offset = 0;
            original = buffer;
        }
    }

    static HostData source(ElementType type, Buffer buffer) {
        return new HostData(type, view(required(type, "type"), required(buffer, "the buffer")));
    }

    /** Call {@link #commit} once the native library has written. */
    static HostData destination(ElementType type, Buffer buffer) {
        if (required(buffer, "the buffer").isReadOnly()) {
            throw new GlesiumException.InvalidArgument("the buffer for the result is read-only");
        }
        return source(type, buffer);
    }

    static FloatBuffer wrap(float[] array) {
        return FloatBuffer.wrap(required(array, "the array"));
    }

    static IntBuffer wrap(int[] array) {
        return IntBuffer.wrap(required(array, "the array"));
    }

    static ByteBuffer wrap(byte[] array) {
        return ByteBuffer.wrap(required(array, "the array"));
    }

    void commit() {
        if (original instanceof FloatBuffer) {
            ((FloatBuffer) original).duplicate().put((float[]) memory);
        } else if (original instanceof IntBuffer) {
            ((IntBuffer) original).duplicate().put((int[]) memory);
        } else if (original != null) {
            ((ByteBuffer) original).duplicate().put((byte[]) memory);
        }
    }

    /** Returns the same memory as a buffer whose elements are of {@code type}. */
    private static Buffer view(ElementType type, Buffer buffer) {
        if (buffer instanceof ByteBuffer && type != ElementType.U8) {
            ByteBuffer bytes = (ByteBuffer) buffer;
            if (bytes.remaining() % 4 != 0) {
                throw new GlesiumException.InvalidArgument("the buffer has " + bytes.remaining()
                        + " bytes left, which is not a whole number of " + type + " elements");
            }
            return type == ElementType.F32 ? bytes.asFloatBuffer() : bytes.asIntBuffer();
        }
        Class<?> holder = type == ElementType.F32
                ? FloatBuffer.class
                : type == ElementType.U8 ? ByteBuffer.class : IntBuffer.class;
        if (!holder.isInstance(buffer)) {
            throw new GlesiumException.TypeMismatch(type + " elements need a "
                    + holder.getSimpleName() + " or its array, not a "
                    + buffer.getClass().getSimpleName());
        }
        return buffer;
    }

    private static boolean isNativeOrder(Buffer buffer) {
        if (buffer instanceof FloatBuffer) {
            return ((FloatBuffer) buffer).order() == ByteOrder.nativeOrder();
        }
        return !(buffer instanceof IntBuffer)
                || ((IntBuffer) buffer).order() == ByteOrder.nativeOrder();
    }

    private static Object copyOut(Buffer buffer) {
        if (buffer instanceof FloatBuffer) {
            float[] floats = new float[buffer.remaining()];
            ((FloatBuffer) buffer).duplicate().get(floats);
            return floats;
        }
        if (buffer instanceof IntBuffer) {
            int[] ints = new int[buffer.remaining()];
            ((IntBuffer) buffer).duplicate().get(ints);
            return ints;
        }
        byte[] bytes = new byte[buffer.remaining()];
        ((ByteBuffer) buffer).duplicate().get(bytes);
        return bytes;
    }
}
