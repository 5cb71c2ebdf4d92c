// Operations by name, and recordings.
#include "check.h"

void test_recordings(glesium_device gpu) {
    glesium_tensor x = MATRIX(gpu, 2, 2, 1, 2, 3, 4), y = MATRIX(gpu, 2, 2, 5, 6, 7, 8), out[2] = {{0}, {0}};
    glesium_tensor stand_in = {0}, doubled = {0}, sums = {0};
    glesium_recording step = {0};
    glesium_report report = {0};
    const char *sum[] = {"sum", NULL};

    OK(glesium_tensor_call("reduce_axis", &x, 1, (double[]){1}, 1, sum, out, 1));
    HOLDS(out[0], 3, 7);
    OK(glesium_tensor_call("sub", (glesium_tensor[]){y, x}, 2, NULL, 0, NULL, out, 1));
    HOLDS(out[0], 4, 4, 4, 4);
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("frobnicate", &x, 1, NULL, 0, NULL, out, 1));
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("reduce_axis", &x, 1, NULL, 0, sum, out, 1));
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("reduce_axis", &x, 1, (double[]){0.5}, 1, sum, out, 1));
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("neg", &x, 1, NULL, 0, sum, out, 1));
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("neg", &x, 1, NULL, 0, NULL, out, 2));
    FAILS(INVALID_ARGUMENT, glesium_tensor_call("neg", NULL, 0, NULL, 0, NULL, out, 1));

    OK(glesium_recording_begin(gpu, &x, 1, &stand_in, &step));
    OK(glesium_tensor_binary_number(stand_in, "mul", 2, &doubled));
    OK(glesium_tensor_binary(doubled, "add", x, &sums));
    FAILS(UNSUPPORTED, glesium_tensor_call("to_storage", &sums, 1, NULL, 0, (const char *[]){"unorm8", NULL}, out, 1));
    FAILS(INVALID_ARGUMENT, glesium_recording_run(step, &y, 1, out, 1));
    OK(glesium_recording_finish(step, &sums, 1));
    FAILS(INVALID_ARGUMENT, glesium_recording_finish(step, &sums, 1));
    FAILS(INVALID_ARGUMENT, glesium_tensor_transpose(stand_in, out));
    FAILS(INVALID_ARGUMENT, glesium_recording_run(step, &y, 1, out, 2));
    OK(glesium_recording_run(step, &y, 1, out, 1));
    HOLDS(out[0], 11, 14, 17, 20);
    OK(glesium_recording_info(step, &report));
    CHECK(take_number(report, "draws") <= 1);
    OK(glesium_recording_close(step));
    FAILS(CLOSED, glesium_recording_run(step, &y, 1, out, 1));
}
