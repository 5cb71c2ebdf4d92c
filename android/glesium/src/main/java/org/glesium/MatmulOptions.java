package org.glesium;

/** The rest of {@code alpha * op(A) * op(B) + beta * C}, for {@link Tensor#matmulWith}. */
public final class MatmulOptions {
    final Settings settings = new Settings();
    float alpha = 1;
    float beta;
    Tensor c;

    /** Starts from the plain product. */
    public MatmulOptions() {}

    /** Scales the product. */
    public MatmulOptions alpha(float alpha) {
        this.alpha = alpha;
        return this;
    }

    /** Swaps the last two axes of the left operand. */
    public MatmulOptions transposeA(boolean transpose) {
        settings.put("transpose_a", transpose);
        return this;
    }

    /** Swaps the last two axes of the right operand. */
    public MatmulOptions transposeB(boolean transpose) {
        settings.put("transpose_b", transpose);
        return this;
    }

    /** Adds {@code beta * c} to the product. */
    public MatmulOptions add(float beta, Tensor c) {
        this.c = GlesiumException.required(c, "c");
        this.beta = beta;
        return this;
    }

    /** Chooses the result's storage. */
    public MatmulOptions output(Format format) {
        settings.put("output", Settings.spellFormat(format));
        return this;
    }
}
