package org.glesium;

import static org.glesium.GlesiumException.required;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** A call's arguments, as the native library takes them: each a name or null, and then a value. */
final class Arguments {
    private final List<Object> parts = new ArrayList<>();

    /** Gives each value to the parameter at its place. */
    Arguments addAll(Object[] values) {
        for (Object value : required(values, "arguments")) {
            add(null, value);
        }
        return this;
    }

    void add(String name, Object value) {
        Object converted = required(value, "an argument") instanceof Tensor ? value : numbers(value);
        parts.add(name);
        parts.add(converted);
    }

    Object[] toArray() {
        return parts.toArray();
    }

    private static double[] numbers(Object value) {
        if (!value.getClass().isArray()) {
            return new double[] {number(value)};
        }
        double[] numbers = new double[Array.getLength(value)];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = number(Array.get(value, i));
        }
        return numbers;
    }

    private static double number(Object value) {
        if (value instanceof Boolean) {
            return (Boolean) value ? 1 : 0;
        }
        if (value instanceof Number) {
            return ((Number) value).doubleValue();
        }
        throw new GlesiumException.TypeMismatch(
                "an argument is a Tensor, or numbers or booleans, not " + value);
    }
}
