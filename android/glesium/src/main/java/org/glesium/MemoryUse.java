package org.glesium;

/** How much GPU memory a device holds. */
public final class MemoryUse extends Report {
    MemoryUse(String[] parts) {
        super(parts);
    }

    /** Returns the bytes that open tensors and layers hold. */
    public long inUse() {
        return integer("in_use");
    }

    /** Returns the bytes kept for reuse, which {@link Device#trim} frees. */
    public long pooled() {
        return integer("pooled");
    }

    /** Returns the most bytes held since the device was opened or trimmed. */
    public long peak() {
        return integer("peak");
    }

    /** Returns the cap in bytes, or 0 if there is none. */
    public long limit() {
        return field("limit") == null ? 0 : integer("limit");
    }

    /** Returns the number of live textures. */
    public long textures() {
        return integer("textures");
    }

    /** Returns the number of compiled programs. */
    public long programs() {
        return integer("programs");
    }

    /** Returns how many textures have been allocated since the device opened. */
    public long allocations() {
        return integer("allocations");
    }
}
