package org.glesium;

import static org.glesium.GlesiumException.required;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** What a builder has been told, as the names and values that the native library parses. */
final class Settings {
    private final Map<String, String> values = new LinkedHashMap<>();

    /** Spells a constant as the command line does: {@code MALI_400} is {@code mali-400}. */
    static String spell(Enum<?> constant, String name) {
        return required(constant, name).name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static String spellFormat(Format format) {
        String storage = spell(required(format, "format").storage(), "storage");
        return format.range() == null ? storage : storage + ":" + format.range();
    }

    static <E extends Enum<E>> E parse(Class<E> type, String spelling) {
        return Enum.valueOf(type, spelling.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    void put(String name, Object value) {
        values.put(name, required(value, name).toString());
    }

    void putConstant(String name, Enum<?> constant) {
        put(name, spell(constant, name));
    }

    String[] toArray() {
        String[] pairs = new String[2 * values.size()];
        int next = 0;
        for (Map.Entry<String, String> entry : values.entrySet()) {
            pairs[next++] = entry.getKey();
            pairs[next++] = entry.getValue();
        }
        return pairs;
    }
}
