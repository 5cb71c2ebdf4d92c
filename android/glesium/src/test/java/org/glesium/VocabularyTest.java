package org.glesium;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public final class VocabularyTest extends OnDevice {
    private final Tensor x = matrix(2, 3, 4, -1, 2, 0, 5, 2);

    private static void assertNear(Tensor found, float... expected) {
        assertArrayEquals(expected, found.toFloatArray(), 0.02f);
    }

    @Test
    public void tensorsAreMade() {
        assertHolds(gpu.zeros(2).add(gpu.ones(1)), 1, 1);
        assertHolds(gpu.eye(2), 1, 0, 0, 1);
        assertArrayEquals(new int[] {5, 3}, gpu.arange(ElementType.I32, 5, 1, -2).toIntArray());
        assertHolds(gpu.linspace(1, 2, 3), 1, 1.5f, 2);
        assertHolds(gpu.hann(2), 0, 1);
        assertHolds(gpu.uniform(shape(1), 0), 0xE220A8 / 16777216f);
        assertArrayEquals(shape(2, 5), gpu.normal(shape(2, 5), -1).shape());
        assertThrows(GlesiumException.InvalidArgument.class, () -> gpu.zeros(-1));
    }

    @Test
    public void elementsAreRearranged() {
        assertHolds(x.permute(1, 0), 4, 0, -1, 5, 2, 2);
        assertArrayEquals(shape(2, 2, 3), x.unsqueeze(1).squeeze(1).broadcastTo(2, 2, 3).shape());
        assertHolds(x.flip(0).sliceStep(1, null, 0, -1), 2, 5, 2, -1);
        assertHolds(x.pad(9, 0, 0, 1, 0), 9, 4, -1, 2, 9, 0, 5, 2);
        Tensor[] parts = x.split(1, 1, 2);
        assertHolds(parts[1].pad(PadMode.REFLECT, 0, 0, 1, 0), 2, -1, 2, 2, 5, 2);
        assertHolds(Tensor.concatAxis(1, parts[1], parts[0]), -1, 2, 4, 5, 2, 0);
        assertHolds(Tensor.stack(1, parts[0], parts[0]), 4, 4, 0, 0);
        assertHolds(x.gatherAxis(gpu.tensor(shape(1), new byte[] {1}), 1), -1, 5);
    }

    @Test
    public void linesAreReducedAndOrdered() {
        assertHolds(x.sum(), 12);
        assertHolds(x.mean(0), 2, 2, 2);
        assertHolds(x.max(1).sub(x.min(1)), 5, 5);
        assertArrayEquals(shape(2, 1), x.reduceAxes(Reduction.SUM, true, 1).shape());
        assertHolds(x.prod(false, 0), 0, -5, 4);
        assertNear(x.var(1, false, 0), 8, 18, 0);
        assertNear(x.std(0, false, 0), 2, 3, 0);
        assertHolds(x.dot(gpu.ones(3)), 5, 7);
        assertHolds(x.scanAxis(Scan.INCLUSIVE, 1), 4, 3, 5, 0, 5, 7);
        assertHolds(x.sortAxis(Order.ASCENDING, 1), -1, 2, 4, 0, 2, 5);
        assertArrayEquals(new int[] {1, 2, 0, 0, 2, 1}, x.argsortAxis(Order.ASCENDING, 1).toIntArray());
        assertHolds(x.topKAxis(1, 0).first(), 4, 5, 2);
        assertArrayEquals(new int[] {2, 1, 2}, x.channelHistograms(1, 0, 9).toIntArray());
    }

    @Test
    public void functionsAndLayers() {
        assertHolds(x.relu().clamp(-5, 3), 3, 0, 2, 0, 3, 2);
        Tensor pair = matrix(1, 2, 1, 4);
        assertNear(pair.rsqrt().erf(), 0.843f, 0.520f);
        assertNear(pair.atan2(1), 0.785f, 1.326f);
        Tensor bytes = gpu.tensor(shape(2), new int[] {-7, 300}).saturatingCast(ElementType.U8);
        assertArrayEquals(new byte[] {10, 5}, bytes.saturatingAdd(10).saturatingSub(bytes.div(255).saturatingMul(250)).toByteArray());
        assertNear(pair.softmax(1), 0.047f, 0.953f);
        assertNear(pair.logSoftmax(1), -3.049f, -0.049f);
        assertNear(pair.layerNorm(0), -1, 1);
        assertNear(pair.layerNorm(pair, gpu.ones(2), 0), 0, 5);
        Tensor image = x.unsqueeze(2);
        assertHolds(image.maxPool2d(shape(2, 2), shape(1, 1), Padding.VALID), 5, 5);
        assertNear(image.avgPool2d(shape(2, 2), shape(2, 2), Padding.SAME), 2, 2);
        assertHolds(image.convTranspose2d(gpu.ones(1, 1, 2, 1), new ConvOptions()), 4, 3, 1, 2, 0, 5, 7, 2);
    }

    @Test
    public void spectra() {
        Tensor square = matrix(2, 2, 1, 2, 3, 4);
        assertNear(square.fft(), 4, 6, -2, -2);
        assertNear(square.ifft(), 2, 3, -1, -1);
        assertNear(square.rfft().irfft(2), 1, 2, 3, 4);
        Tensor spectrum = square.rfft2();
        assertNear(spectrum, 10, 0, -2, 0, -4, 0, 0, 0);
        assertNear(spectrum.ifft2().fft2().irfft2(2), 1, 2, 3, 4);
        assertEquals(8, square.stft(gpu.ones(2), 1).len());
        assertNear(square.spectrogram(gpu.ones(2), 1), 9, 1, 49, 1);
    }
}
