// TFLite models. The fixture is relu([[1, 2, 3], [-1, 0, 1]] x + [0.5, -4]).
#include <stdio.h>

#include "check.h"

static const char DENSE[] = "tests/model/fixtures/dense.tflite";

// It adds up its input, two bytes, over its runs.
static const char COUNTER[] = "tests/model/fixtures/counter.tflite";

static size_t read_file(const char *path, uint8_t *bytes, size_t room) {
    FILE *file = fopen(path, "rb");
    size_t count = file ? fread(bytes, 1, room, file) : 0;
    CHECK(file && feof(file) && fclose(file) == 0);
    return count;
}

static void test_streaming(glesium_device gpu) {
    uint8_t bytes[4096];
    size_t count = read_file(COUNTER, bytes, sizeof bytes);
    glesium_model model = {0};
    glesium_report report = {0};
    glesium_tensor step = MATRIX(gpu, 1, 2, 3, 5), total = {0};
    OK(glesium_model_inspect(bytes, count, NULL, &report));
    CHECK(take_number(report, "outputs.0.label_count") == 2);
    FAILS(INVALID_ARGUMENT, glesium_model_from_bytes_with(gpu, bytes, count, (const char *[]){"input_shape", "step=3", NULL}, &model));
    OK(glesium_model_from_bytes_with(gpu, bytes, count, (const char *[]){"output", "total", NULL}, &model));
    OK(glesium_model_run(model, &step, 1, &total, 1));
    OK(glesium_model_compare(model, bytes, count, &step, 1, &report));
    CHECK(take_number(report, "drifting_outputs") == 0);
    OK(glesium_model_run(model, &step, 1, &total, 1));
    HOLDS(total, 6, 10);
    OK(glesium_model_reset(model));
    OK(glesium_model_run(model, &step, 1, &total, 1));
    HOLDS(total, 3, 5);
}

void test_models(glesium_device gpu) {
    test_streaming(gpu);
    glesium_model model = {0}, other = {0};
    glesium_report report = {0};
    glesium_tensor x = MATRIX(gpu, 1, 3, 1, 2, 3), out[2] = {{0}};
    OK(glesium_model_load(gpu, DENSE, &model));
    OK(glesium_model_info(model, &report));
    CHECK(take_number(report, "outputs.0.shape.1") == 2);
    OK(glesium_model_run(model, &x, 1, out, 1));
    HOLDS(out[0], 14.5, 0);
    OK(glesium_model_measure(model, &x, 1, &report));
    CHECK(take_number(report, "layer_count") == 2);

    FAILS(INVALID_ARGUMENT, glesium_model_run(model, &x, 1, out, 2));
    FAILS(INVALID_ARGUMENT, glesium_model_run(model, NULL, 1, out, 1));
    FAILS(SHAPE_MISMATCH, glesium_model_run(model, out, 1, out, 1));
    FAILS(IO, glesium_model_load(gpu, "no such model.tflite", &other));
    OK(glesium_model_close(model));
    FAILS(CLOSED, glesium_model_run(model, &x, 1, out, 1));

    uint8_t bytes[4096];
    size_t count = read_file(DENSE, bytes, sizeof bytes);
    FAILS(INVALID_ARGUMENT, glesium_model_from_bytes(gpu, bytes, count / 2, &other));
    OK(glesium_model_from_bytes(gpu, bytes, count, &other));
    memset(bytes, 0, sizeof bytes);
    OK(glesium_model_run(other, &x, 1, out, 1));
    HOLDS(out[0], 14.5, 0);
}
