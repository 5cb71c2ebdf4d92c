package org.glesium;

/** What a border around {@code a b c d} is made of. The names are NumPy's. */
public enum PadMode {
    /** {@code a a | a b c d | d d} */
    EDGE,
    /** {@code c b | a b c d | c b} */
    REFLECT,
    /** {@code b a | a b c d | d c} */
    SYMMETRIC
}
