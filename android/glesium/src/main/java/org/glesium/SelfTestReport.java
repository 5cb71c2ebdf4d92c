package org.glesium;

/** The outcome of {@link Device#selfTest}, fit for a bug report. */
public final class SelfTestReport extends Report {
    SelfTestReport(String[] parts) {
        super(parts);
    }

    /** Returns whether every check gave its known answer. */
    public boolean passed() {
        return Boolean.parseBoolean(field("passed"));
    }
}
