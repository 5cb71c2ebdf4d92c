package org.glesium;

import static org.glesium.GlesiumException.required;

/**
 * The elementwise operators of {@link Tensor}. Each returns a new tensor, which is yours to close.
 *
 * <p>Tensors broadcast by NumPy's rules, and must have the same element type. A number takes that
 * type, which must hold it.
 */
public abstract class Operators extends Elements {
    Operators(long handle) {
        super(handle);
    }

    /** Returns the device that holds it. */
    public abstract Device device();

    /** Adds. Integers wrap. */
    public final Tensor add(Tensor other) {
        return one("add", other);
    }

    /** As {@link #add(Tensor)}, with a number. */
    public final Tensor add(double other) {
        return one("add", other);
    }

    /** Subtracts. Integers wrap. */
    public final Tensor sub(Tensor other) {
        return one("sub", other);
    }

    /** As {@link #sub(Tensor)}, with a number. */
    public final Tensor sub(double other) {
        return one("sub", other);
    }

    /** Multiplies element by element. Integers wrap. */
    public final Tensor mul(Tensor other) {
        return one("mul", other);
    }

    /** As {@link #mul(Tensor)}, with a number. */
    public final Tensor mul(double other) {
        return one("mul", other);
    }

    /** Divides. Integers truncate, and give all ones for a divisor of zero. */
    public final Tensor div(Tensor other) {
        return one("div", other);
    }

    /** As {@link #div(Tensor)}, with a number. */
    public final Tensor div(double other) {
        return one("div", other);
    }

    /** The remainder, with the dividend's sign. For integers, a divisor of zero leaves the dividend. */
    public final Tensor rem(Tensor other) {
        return one("rem", other);
    }

    /** As {@link #rem(Tensor)}, with a number. */
    public final Tensor rem(double other) {
        return one("rem", other);
    }

    /** Raises floats to a power, which must be whole where the base is negative. */
    public final Tensor pow(Tensor exponent) {
        return one("pow", exponent);
    }

    /** As {@link #pow(Tensor)}, with a number. */
    public final Tensor pow(double exponent) {
        return one("pow", exponent);
    }

    /** The lesser of each pair. */
    public final Tensor minimum(Tensor other) {
        return one("minimum", other);
    }

    /** As {@link #minimum(Tensor)}, with a number. */
    public final Tensor minimum(double other) {
        return one("minimum", other);
    }

    /** The greater of each pair. */
    public final Tensor maximum(Tensor other) {
        return one("maximum", other);
    }

    /** As {@link #maximum(Tensor)}, with a number. */
    public final Tensor maximum(double other) {
        return one("maximum", other);
    }

    /** {@code ==}, as a {@code U8} mask of 0 and 1. */
    public final Tensor equal(Tensor other) {
        return one("equal", other);
    }

    /** As {@link #equal(Tensor)}, with a number. */
    public final Tensor equal(double other) {
        return one("equal", other);
    }

    /** {@code !=}, as a {@code U8} mask of 0 and 1. */
    public final Tensor notEqual(Tensor other) {
        return one("not_equal", other);
    }

    /** As {@link #notEqual(Tensor)}, with a number. */
    public final Tensor notEqual(double other) {
        return one("not_equal", other);
    }

    /** {@code <}, as a {@code U8} mask of 0 and 1. */
    public final Tensor less(Tensor other) {
        return one("less", other);
    }

    /** As {@link #less(Tensor)}, with a number. */
    public final Tensor less(double other) {
        return one("less", other);
    }

    /** {@code <=}, as a {@code U8} mask of 0 and 1. */
    public final Tensor lessEqual(Tensor other) {
        return one("less_equal", other);
    }

    /** As {@link #lessEqual(Tensor)}, with a number. */
    public final Tensor lessEqual(double other) {
        return one("less_equal", other);
    }

    /** {@code >}, as a {@code U8} mask of 0 and 1. */
    public final Tensor greater(Tensor other) {
        return one("greater", other);
    }

    /** As {@link #greater(Tensor)}, with a number. */
    public final Tensor greater(double other) {
        return one("greater", other);
    }

    /** {@code >=}, as a {@code U8} mask of 0 and 1. */
    public final Tensor greaterEqual(Tensor other) {
        return one("greater_equal", other);
    }

    /** As {@link #greaterEqual(Tensor)}, with a number. */
    public final Tensor greaterEqual(double other) {
        return one("greater_equal", other);
    }

    /** {@code &} of integers or masks. */
    public final Tensor bitAnd(Tensor other) {
        return one("bit_and", other);
    }

    /** As {@link #bitAnd(Tensor)}, with a number. */
    public final Tensor bitAnd(double other) {
        return one("bit_and", other);
    }

    /** {@code |} of integers or masks. */
    public final Tensor bitOr(Tensor other) {
        return one("bit_or", other);
    }

    /** As {@link #bitOr(Tensor)}, with a number. */
    public final Tensor bitOr(double other) {
        return one("bit_or", other);
    }

    /** {@code ^} of integers or masks. */
    public final Tensor bitXor(Tensor other) {
        return one("bit_xor", other);
    }

    /** As {@link #bitXor(Tensor)}, with a number. */
    public final Tensor bitXor(double other) {
        return one("bit_xor", other);
    }

    /** {@code <<}, by the count's low five bits. */
    public final Tensor shiftLeft(Tensor count) {
        return one("shift_left", count);
    }

    /** As {@link #shiftLeft(Tensor)}, with a number. */
    public final Tensor shiftLeft(double count) {
        return one("shift_left", count);
    }

    /** {@code >>}, by the count's low five bits. An {@code I32} keeps its sign. */
    public final Tensor shiftRight(Tensor count) {
        return one("shift_right", count);
    }

    /** As {@link #shiftRight(Tensor)}, with a number. */
    public final Tensor shiftRight(double count) {
        return one("shift_right", count);
    }

    /** Negates {@code F32} or {@code I32}. */
    public final Tensor neg() {
        return one("neg");
    }

    /** The magnitude of {@code F32} or {@code I32}. That of {@code Integer.MIN_VALUE} wraps to itself. */
    public final Tensor abs() {
        return one("abs");
    }

    /** -1, 0 or 1, by the sign of {@code F32} or {@code I32}. */
    public final Tensor sign() {
        return one("sign");
    }

    /** Rounds floats down. */
    public final Tensor floor() {
        return one("floor");
    }

    /** Rounds floats up. */
    public final Tensor ceil() {
        return one("ceil");
    }

    /** Rounds floats towards zero. */
    public final Tensor trunc() {
        return one("trunc");
    }

    /** Rounds floats to the nearest whole number, with ties to even. */
    public final Tensor round() {
        return one("round");
    }

    /** The square root of floats. */
    public final Tensor sqrt() {
        return one("sqrt");
    }

    /** e to the power of floats. */
    public final Tensor exp() {
        return one("exp");
    }

    /** The natural logarithm of floats. */
    public final Tensor log() {
        return one("log");
    }

    /** The sine of floats in radians. */
    public final Tensor sin() {
        return one("sin");
    }

    /** The cosine of floats in radians. */
    public final Tensor cos() {
        return one("cos");
    }

    /** The hyperbolic tangent of floats. */
    public final Tensor tanh() {
        return one("tanh");
    }

    /** {@code 1 / (1 + exp(-x))} of floats. */
    public final Tensor sigmoid() {
        return one("sigmoid");
    }

    /** Where floats are NaN, as a {@code U8} mask of 0 and 1. */
    public final Tensor isNan() {
        return one("is_nan");
    }

    /** Where floats are infinite, as a {@code U8} mask of 0 and 1. */
    public final Tensor isInfinite() {
        return one("is_infinite");
    }

    /** Flips every bit of integers. To invert a mask, use {@code equal(0)}. */
    public final Tensor bitNot() {
        return one("bit_not");
    }

    /** How many bits of each integer are set, in the same type. */
    public final Tensor countOnes() {
        return one("count_ones");
    }

    /** How many zero bits lead each integer, in the same type. */
    public final Tensor leadingZeros() {
        return one("leading_zeros");
    }

    /** Takes {@code ifTrue} where this mask of integers is not zero, and else {@code ifFalse}. */
    public final Tensor select(Tensor ifTrue, Tensor ifFalse) {
        return one("select", ifTrue, ifFalse);
    }

    /** Converts. Floats truncate and saturate, with NaN as 0; integers keep their low bits. */
    public final Tensor cast(ElementType to) {
        return one("cast", required(to, "the type").ordinal());
    }

    /** The angle of the point whose y is this float and whose x is the other. */
    public final Tensor atan2(Tensor other) {
        return one("atan2", other);
    }

    /** As {@link #atan2(Tensor)}, with a number. */
    public final Tensor atan2(double other) {
        return one("atan2", other);
    }

    /** Adds bytes, and stops at 255. */
    public final Tensor saturatingAdd(Tensor other) {
        return one("saturating_add", other);
    }

    /** As {@link #saturatingAdd(Tensor)}, with a number. */
    public final Tensor saturatingAdd(double other) {
        return one("saturating_add", other);
    }

    /** Subtracts bytes, and stops at 0. */
    public final Tensor saturatingSub(Tensor other) {
        return one("saturating_sub", other);
    }

    /** As {@link #saturatingSub(Tensor)}, with a number. */
    public final Tensor saturatingSub(double other) {
        return one("saturating_sub", other);
    }

    /** Multiplies bytes, and stops at 255. */
    public final Tensor saturatingMul(Tensor other) {
        return one("saturating_mul", other);
    }

    /** As {@link #saturatingMul(Tensor)}, with a number. */
    public final Tensor saturatingMul(double other) {
        return one("saturating_mul", other);
    }

    /** One over the square root of floats. */
    public final Tensor rsqrt() {
        return one("rsqrt");
    }

    /** The error function of floats. */
    public final Tensor erf() {
        return one("erf");
    }

    /** Zero in place of each negative element. */
    public final Tensor relu() {
        return one("relu");
    }

    /** Holds each element between two limits. NaN stays NaN. */
    public final Tensor clamp(double low, double high) {
        return one("clamp", low, high);
    }

    /** As {@link #clamp(double, double)}, with tensors. */
    public final Tensor clamp(Tensor low, Tensor high) {
        return one("clamp", low, high);
    }

    /** As {@link #cast}, but an integer that does not fit becomes the nearest that does. */
    public final Tensor saturatingCast(ElementType to) {
        return one("saturating_cast", required(to, "the type").ordinal());
    }

    /** Returns the same 32 bits as another type. */
    public final Tensor bitCast(ElementType to) {
        return one("bit_cast", required(to, "the type").ordinal());
    }

    /**
     * Applies any operation in the list of docs/embedding.md to this tensor, and returns its results.
     *
     * @param arguments tensors, strings, numbers, and arrays of {@code String}, {@code float} or {@code int}
     */
    public final Tensor[] call(String name, Object... arguments) {
        Call call = new Call(name, this, arguments);
        return device().adoptAll(Native.tensorCall(name, call.tensors(), call.numbers(), call.words()));
    }

    final Tensor one(String name, Object... arguments) {
        return call(name, arguments)[0];
    }
}
