// Kernels and operators.
#include "check.h"

static const char SCALE[] = "float kernel(float a[], float by) { return a[thread.x] * by; }";
static const size_t THREE[] = {3};

static void test_several_outputs(glesium_device gpu) {
    glesium_kernel split = {0};
    glesium_report report = {0};
    glesium_tensor out[2] = {{0}};
    uint32_t words[3] = {0};
    OK(glesium_kernel_new(gpu, "uint kernel(uvec2 k, out float h) { h = float(thread.x) * 0.5; return uint(thread.x) * k.x + k.y; }",
                          NULL, NULL, &split));
    OK(glesium_kernel_info(split, &report));
    CHECK(take_number(report, "output_count") == 2);
    glesium_argument k = {.name = "k", .numbers = (double[]){0x9E3779B9, 7}, .count = 2};
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(split, THREE, 1, &k, 1, NULL, out, 1));
    OK(glesium_kernel_run(split, THREE, 1, &k, 1, NULL, out, 2));
    OK(glesium_tensor_read_into(out[0], GLESIUM_U32, words, 3));
    CHECK(words[0] == 7 && words[1] == 0x9E3779B9u + 7 && words[2] == 0x9E3779B9u * 2 + 7);
    HOLDS(out[1], 0, 0.5, 1);
    OK(glesium_kernel_close(split));
}

void test_kernels(glesium_device gpu) {
    glesium_kernel scale = {0}, other = {0};
    glesium_tensor a = MATRIX(gpu, 1, 3, 1, 2, 3), out = {0};
    OK(glesium_kernel_new(gpu, SCALE, NULL, NULL, &scale));
    glesium_argument arguments[] = {{.tensor = a}, {.numbers = (double[]){2}, .count = 1}, {.tensor = a}};
    OK(glesium_kernel_run(scale, THREE, 1, arguments, 2, (const char *[]){"output", "fixed16:0:4", NULL}, &out, 1));
    glesium_report report = {0};
    OK(glesium_tensor_info(out, &report));
    CHECK(take_number(report, "range.max") == 4);
    for (int step = 0; step < 2; step++) OK(glesium_kernel_run_into(scale, (size_t[]){1, 3}, 2, arguments, 2, &a, 1));
    HOLDS(a, 4, 8, 12);

    FAILS(SHAPE_MISMATCH, glesium_kernel_run_into(scale, THREE, 1, arguments, 2, &a, 1));
    FAILS(INVALID_ARGUMENT, glesium_kernel_run_into(scale, THREE, 1, arguments, 2, NULL, 1));
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(scale, THREE, 1, arguments, 1, NULL, &out, 1));
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(scale, THREE, 1, arguments, 3, NULL, &out, 1));
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(scale, THREE, 1, NULL, 2, NULL, &out, 1));
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(scale, THREE, 1, arguments, 2, NULL, NULL, 1));
    FAILS(LIMIT_EXCEEDED, glesium_kernel_run(scale, THREE, 1, arguments, (size_t)-1, NULL, &out, 1));
    FAILS(INVALID_HANDLE, glesium_kernel_run(scale, THREE, 1, &(glesium_argument){.name = "a"}, 1, NULL, &out, 1));
    arguments[1].tensor = a;
    FAILS(INVALID_ARGUMENT, glesium_kernel_run(scale, THREE, 1, arguments, 2, NULL, &out, 1));
    HOLDS(a, 4, 8, 12);
    OK(glesium_kernel_close(scale));
    FAILS(CLOSED, glesium_kernel_run(scale, THREE, 1, NULL, 0, NULL, &out, 1));

    const char *twice = "float kernel() {\n  return twice(1.0);\n}";
    FAILS(COMPILE, glesium_kernel_new(gpu, twice, NULL, (const char *[]){"name", "mine.glsl", NULL}, &other));
    CHECK(strstr(glesium_last_error(), "mine.glsl:2:10"));
    FAILS(INVALID_ARGUMENT, glesium_kernel_new(gpu, NULL, NULL, NULL, &other));
    OK(glesium_kernel_new(gpu, twice, (const char *[]){"float twice(float x) { return x + x; }", NULL}, NULL, &other));
    test_several_outputs(gpu);
}

void test_operators(glesium_device gpu) {
    glesium_tensor sum = {0}, negated = {0}, mask = {0}, out = {0};
    int32_t words[6] = {0};
    OK(glesium_tensor_binary(MATRIX(gpu, 2, 1, 10, 20), "add", MATRIX(gpu, 1, 3, 1, 2, 3), &sum));
    OK(glesium_tensor_unary(sum, "neg", &negated));
    OK(glesium_tensor_binary_number(sum, "greater", 12, &mask));
    OK(glesium_tensor_select(mask, sum, negated, &out));
    HOLDS(out, -11, -12, 13, 21, 22, 23);
    OK(glesium_tensor_cast(negated, GLESIUM_I32, &out));
    OK(glesium_tensor_read_into(out, GLESIUM_I32, words, 6));
    CHECK(words[0] == -11 && words[5] == -23);
    OK(glesium_tensor_bit_cast(sum, GLESIUM_I32, &out));
    OK(glesium_tensor_read_into(out, GLESIUM_I32, words, 6));
    CHECK(words[0] == 0x41300000);

    FAILS(INVALID_ARGUMENT, glesium_tensor_unary(sum, "add", &out));
    CHECK(strstr(glesium_last_error(), "sqrt"));
    FAILS(INVALID_ARGUMENT, glesium_tensor_binary(sum, NULL, sum, &out));
    FAILS(INVALID_ARGUMENT, glesium_tensor_cast(sum, 9, &out));
    FAILS(INVALID_HANDLE, glesium_tensor_binary(sum, "add", (glesium_tensor){0}, &out));
    FAILS(TYPE_MISMATCH, glesium_tensor_binary(sum, "add", mask, &out));
}

void test_export(void) {
    glesium_device gpu = {0};
    glesium_kernel scale = {0};
    glesium_export made = {0}, read = {0};
    glesium_replay replay = {0};
    glesium_report report = {0};
    glesium_tensor out = {0};
    const char *text = NULL;
    OK(glesium_device_new(NULL, &gpu));
    OK(glesium_kernel_new(gpu, SCALE, NULL, NULL, &scale));
    glesium_argument arguments[] = {{.name = "by", .numbers = (double[]){2}, .count = 1},
                                    {.name = "a", .tensor = MATRIX(gpu, 1, 3, 0, 0, 0)}};
    FAILS(INVALID_ARGUMENT, glesium_kernel_export(scale, THREE, 1, arguments, 2, NULL, "mali-9", &made));
    OK(glesium_kernel_export(scale, THREE, 1, arguments, 2, NULL, "mali-400", &made));
    OK(glesium_device_close(gpu));

    OK(glesium_export_to_c(made, "scale", &report));
    OK(glesium_report_text(report, &text));
    CHECK(text && strstr(text, "scale_"));
    OK(glesium_report_close(report));
    OK(glesium_export_to_json(made, &report));
    OK(glesium_report_text(report, &text));
    OK(glesium_export_from_json(text, &read));
    OK(glesium_report_close(report));
    OK(glesium_export_close(made));
    FAILS(INVALID_ARGUMENT, glesium_export_from_json("{", &made));
    FAILS(IO, glesium_export_open("no such export.json", &made));
    OK(glesium_export_info(read, &report));
    CHECK(take_number(report, "parameters.0.input.shape.1") == 3);

    OK(glesium_device_new((const char *[]){"profile", "mali-400", NULL}, &gpu));
    OK(glesium_export_load(read, gpu, &replay));
    OK(glesium_export_close(read));
    arguments[0].numbers = (double[]){0.5};
    arguments[1].tensor = MATRIX(gpu, 1, 3, 1, 2, 3);
    OK(glesium_replay_run(replay, arguments, 2, &out, 1));
    HOLDS(out, 0.5, 1, 1.5);
    FAILS(INVALID_ARGUMENT, glesium_replay_run(replay, arguments, 1, &out, 1));
    FAILS(INVALID_ARGUMENT, glesium_replay_run(replay, arguments, 2, &out, 0));
    OK(glesium_replay_close(replay));
    OK(glesium_device_close(gpu));
}
