import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import org.glesium.Device;
import org.glesium.ElementType;
import org.glesium.Tensor;

/** For each line that main.rs sends, times one product and answers with seconds and a checksum. */
public final class JavaSide {
    private static final int SIZE = 512;
    private static final int[] SHAPE = {SIZE, SIZE};

    private JavaSide() {}

    public static void main(String[] arguments) throws IOException {
        FloatBuffer[] arrays = {FloatBuffer.allocate(SIZE * SIZE), FloatBuffer.allocate(SIZE * SIZE)};
        FloatBuffer[] direct = {direct(), direct()};
        for (int i = 0; i < SIZE * SIZE; i++) {
            arrays[0].put(i, i % 7 - 2);
            direct[0].put(i, i % 7 - 2);
        }
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Device gpu = new Device()) {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                FloatBuffer[] buffers = line.equals("direct buffers") ? direct : arrays;
                System.out.println(time(gpu, buffers[0], buffers[1]));
            }
        }
    }

    private static FloatBuffer direct() {
        return ByteBuffer.allocateDirect(4 * SIZE * SIZE).order(ByteOrder.nativeOrder()).asFloatBuffer();
    }

    private static String time(Device gpu, FloatBuffer values, FloatBuffer product) {
        long start = System.nanoTime();
        try (Tensor a = gpu.tensor(SHAPE, ElementType.F32, values);
                Tensor b = gpu.tensor(SHAPE, ElementType.F32, values);
                Tensor c = a.matmul(b)) {
            c.readInto(product);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        double sum = 0;
        for (int i = 0; i < SIZE * SIZE; i++) {
            sum += product.get(i);
        }
        return seconds + " " + sum;
    }
}
