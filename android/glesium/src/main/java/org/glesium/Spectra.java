package org.glesium;

/** The Fourier transforms of {@link Tensor}. Each returns new tensors, which are yours to close. */
public abstract class Spectra extends Streams {
    Spectra(long handle) {
        super(handle);
    }

    /** Transforms complex numbers, of shape {@code [.., n, 2]}, along {@code n}. */
    public final Tensor fft() {
        return one("fft");
    }

    /** Inverts {@link #fft}. */
    public final Tensor ifft() {
        return one("ifft");
    }

    /** Transforms {@code [.., rows, columns, 2]} over its rows and columns. */
    public final Tensor fft2() {
        return one("fft2");
    }

    /** Inverts {@link #fft2}. */
    public final Tensor ifft2() {
        return one("ifft2");
    }

    /** Transforms reals along their last axis, into {@code [.., n / 2 + 1, 2]}. */
    public final Tensor rfft() {
        return one("rfft");
    }

    /** Inverts {@link #rfft}, into so many reals. */
    public final Tensor irfft(int length) {
        return one("irfft", length);
    }

    /** Transforms reals over their last two axes. */
    public final Tensor rfft2() {
        return one("rfft2");
    }

    /** Inverts {@link #rfft2}, into so many columns. */
    public final Tensor irfft2(int columns) {
        return one("irfft2", columns);
    }

    /** Transforms whole frames times {@code window}, of which one starts every {@code hop} samples. */
    public final Tensor stft(Tensor window, int hop) {
        return one("stft", window, hop);
    }

    /** Returns the squared magnitudes of {@link #stft}. */
    public final Tensor spectrogram(Tensor window, int hop) {
        return one("spectrogram", window, hop);
    }
}
