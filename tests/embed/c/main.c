// Drives the installed library as a C program would. scripts/bindings/c runs it, with a scratch
// file for the tuning cache as its argument.
#include <stdio.h>

#include "check.h"

static int passes, failures, warnings;

void check(bool passed, const char *what, const char *file, int line) {
    *(passed ? &passes : &failures) += 1;
    if (!passed) printf("%s:%d: %s\n    last error: %s\n", file, line, what, glesium_last_error());
}

glesium_tensor upload(glesium_device gpu, const size_t *shape, size_t rank, glesium_element_type type,
                      const void *values, size_t count) {
    glesium_tensor tensor = {0};
    OK(glesium_device_tensor(gpu, shape, rank, type, values, count, &tensor));
    return tensor;
}

glesium_tensor matrix(glesium_device gpu, size_t rows, size_t columns, const float *values) {
    return upload(gpu, SHAPE(rows, columns), GLESIUM_F32, values, rows * columns);
}

bool has_bits(glesium_tensor tensor, const void *expected, size_t bytes) {
    uint32_t values[32];
    glesium_element_type type = -1;
    size_t len = 0;
    return !glesium_tensor_element_type(tensor, &type) && !glesium_tensor_len(tensor, &len) &&
           len * (type == GLESIUM_U8 ? 1 : 4) == bytes && !glesium_tensor_read_into(tensor, type, values, 32) &&
           !memcmp(values, expected, bytes);
}

bool holds(glesium_tensor tensor, const float *expected, size_t count) {
    float values[16];
    size_t len = 0;
    bool same = !glesium_tensor_len(tensor, &len) && len == count &&
                !glesium_tensor_read_into(tensor, GLESIUM_F32, values, 16);
    for (size_t i = 0; same && i < count; i++) same = values[i] == expected[i];
    return same;
}

double take_number(glesium_report report, const char *path) {
    double number = -1;
    OK(glesium_report_number(report, path, &number));
    OK(glesium_report_close(report));
    return number;
}

static void count_message(int32_t level, const char *message, void *counter) {
    *(int *)counter += level <= 2 && *message;
}

static void test_tuning_and_logging(const char *cache) {
    FILE *file = fopen(cache, "w");
    CHECK(file && fputs("damaged", file) >= 0 && fclose(file) == 0);
    FAILS(INVALID_ARGUMENT, glesium_set_logger(NULL, 2, NULL));
    OK(glesium_set_logger(count_message, 2, &warnings));
    FAILS(INVALID_ARGUMENT, glesium_set_logger(count_message, 2, &warnings));

    glesium_device gpu = {0};
    glesium_report report = {0};
    const char *options[] = {"tuning_cache", cache, NULL};
    OK(glesium_device_new(options, &gpu));
    CHECK(warnings > 0);
    OK(glesium_device_tune(gpu, 200, &report));
    OK(glesium_report_close(report));
    OK(glesium_device_close(gpu));

    warnings = 0;
    OK(glesium_device_new(options, &gpu));
    CHECK(warnings == 0);
    OK(glesium_device_close(gpu));
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    const char *const devices[][3] = {{NULL}, {"profile", "mali-400", NULL}, {"backend", "cpu", NULL}};
    void (*const tests[])(glesium_device) = {
        test_tensors, test_products, test_linear, test_reports, test_bad_arguments, test_handles, test_tasks,
        test_kernels,
        test_operators,
        test_models,
        test_convolutions,
        test_recordings,
        test_streams,
        test_images,
    };
    for (size_t device = 0; device < sizeof devices / sizeof *devices; device++) {
        glesium_device gpu = {0};
        OK(glesium_device_new(devices[device], &gpu));
        for (size_t test = 0; test < sizeof tests / sizeof *tests; test++) tests[test](gpu);
        OK(glesium_device_close(gpu));
    }
    test_export();
    test_attached();
    test_tuning_and_logging(argv[1]);
    CHECK(glesium_open_handles() == 0);
    printf("C: %d passed, %d failed\n", passes, failures);
    return failures > 0;
}
