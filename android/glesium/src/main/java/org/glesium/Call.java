package org.glesium;

import static org.glesium.GlesiumException.required;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The arguments of an operation, sorted into tensors, numbers and words. */
final class Call {
    private final List<Object> tensors = new ArrayList<>();
    private final List<String> words = new ArrayList<>();
    private double[] numbers = {};

    Call(String name, Operators subject, Object[] arguments) {
        tensors.add(subject);
        for (Object argument : required(arguments, "arguments")) {
            if (argument == null) {
                throw new GlesiumException.InvalidArgument("an argument of " + name + " is null");
            } else if (argument instanceof Tensor) {
                tensors.add(argument);
            } else if (argument instanceof String) {
                words.add((String) argument);
            } else if (argument instanceof String[]) {
                Collections.addAll(words, (String[]) argument);
            } else if (argument instanceof Number) {
                append(new double[] {((Number) argument).doubleValue()});
            } else if (argument instanceof float[] || argument instanceof int[] || argument instanceof double[]
                    || argument instanceof byte[]) {
                append(argument);
            } else {
                throw new GlesiumException.InvalidArgument(
                        name + " takes tensors, strings and numbers, not " + argument.getClass().getName());
            }
        }
    }

    private void append(Object array) {
        int first = numbers.length;
        numbers = Arrays.copyOf(numbers, first + Array.getLength(array));
        for (int at = first; at < numbers.length; at++) {
            numbers[at] = array instanceof byte[]
                    ? ((byte[]) array)[at - first] & 0xFF : Array.getDouble(array, at - first);
        }
    }

    Object[] tensors() {
        return tensors.toArray();
    }

    double[] numbers() {
        return numbers;
    }

    String[] words() {
        return words.toArray(new String[0]);
    }
}
