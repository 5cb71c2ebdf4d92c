package org.glesium;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.junit.Test;

public final class ModelsTest extends OnDevice {
    /** {@code relu([[1, 2, 3], [-1, 0, 1]] x + [0.5, -4])}. */
    private static final File DENSE = new File("tests/model/fixtures/dense.tflite");

    /** Adds up its input, two bytes, over its runs. */
    private static final File COUNTER = new File("tests/model/fixtures/counter.tflite");

    private final Tensor x = matrix(1, 3, 1, 2, 3);

    @Test
    public void aFileAnArrayAndAMappingGiveTheSameModel() throws IOException {
        assertHolds(Model.load(gpu, DENSE).runAll(x)[0], 14.5f, 0);
        assertHolds(Model.fromBytes(gpu, Files.readAllBytes(DENSE.toPath())).run(x), 14.5f, 0);
        try (FileChannel channel = FileChannel.open(DENSE.toPath())) {
            Model mapped = Model.fromBytes(gpu, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()));
            assertHolds(mapped.run(x), 14.5f, 0);
        }
    }

    @Test
    public void itDescribesAndMeasuresItself() {
        Model model = Model.load(gpu, DENSE);
        assertEquals("[x[1, 3]] [y[1, 2]]", model.inputs() + " " + model.outputs());
        assertNull(model.inputs().get(0).range());
        ModelReport report = model.measure(x);
        assertEquals("FULLY_CONNECTED", report.field("layers.1.operator"));
        assertTrue(report.milliseconds() > 0 && report.bytes() > 0 && model.sizeInBytes() > 0);
        assertTrue(report.draws() > 0 && report.fetches() > 0 && !model.hasState());
    }

    @Test
    public void aStreamingModelTakesBytesAndIsResetAndCompared() throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(COUNTER.toPath()));
        assertEquals("0", Model.inspect(file, new ModelOptions()).field("missing_count"));
        Model model = Model.fromBytes(gpu, file, new ModelOptions().output("total").inputShape("step", 2));
        assertEquals("uint8 [few, many]", model.inputs().get(0).fileType() + " " + model.outputs().get(0).labels());
        Tensor step = matrix(1, 2, 3, 5).cast(ElementType.U8);
        assertHolds(model.run(step), 3, 5);
        assertEquals("0", model.compare(file, step).field("drifting_outputs"));
        assertHolds(model.run(step), 6, 10);
        model.reset();
        assertHolds(model.run(step), 3, 5);
        Model raw = Model.fromBytes(gpu, file, new ModelOptions().rawOutputs(true));
        assertTrue(raw.hasState() && raw.run(step).elementType() == ElementType.U8);
    }

    @Test
    public void mistakesAreTyped() {
        assertThrows(GlesiumException.InvalidArgument.class, () -> Model.fromBytes(gpu, new byte[40]));
        assertThrows(GlesiumException.InvalidArgument.class, () -> Model.load(null, DENSE));
        assertThrows(GlesiumException.Io.class, () -> Model.load(gpu, new File("no such model.tflite")));
        Model model = Model.load(gpu, DENSE);
        assertThrows(GlesiumException.InvalidArgument.class, () -> model.run((Tensor) null));
        assertThrows(GlesiumException.ShapeMismatch.class, () -> model.run(matrix(1, 1, 0)));
        model.close();
        assertThrows(GlesiumException.Closed.class, () -> model.run(x));
    }
}
