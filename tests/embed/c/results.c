// Right answers from right calls.
#include "check.h"

void test_tensors(glesium_device gpu) {
    glesium_tensor a = MATRIX(gpu, 2, 3, 1, 2, 3, 4, 5, 6), b = {0};
    size_t shape[4] = {0}, rank = 0;
    OK(glesium_tensor_transpose(a, &b));
    OK(glesium_tensor_shape(b, shape, 4, &rank));
    CHECK(rank == 2 && shape[0] == 3 && shape[1] == 2);
    HOLDS(b, 1, 4, 2, 5, 3, 6);
    OK(glesium_tensor_reshape(a, (size_t[]){6}, 1, &b));
    OK(glesium_tensor_shape(b, shape, 1, &rank));
    CHECK(rank == 1 && shape[0] == 6);

    OK(glesium_tensor_clone(a, &b));
    OK(glesium_tensor_fill(b, 0.5));
    HOLDS(b, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5);
    HOLDS(a, 1, 2, 3, 4, 5, 6);

    glesium_readback pending = {0};
    bool ready = false;
    float read[7] = {0};
    OK(glesium_tensor_start_read(a, &pending));
    OK(glesium_tensor_write(a, GLESIUM_F32, (float[]){6, 5, 4, 3, 2, 1}, 6));
    OK(glesium_device_finish(gpu));
    OK(glesium_readback_is_ready(pending, &ready));
    FAILS(INVALID_ARGUMENT, glesium_readback_read_into(pending, GLESIUM_F32, read, 5));
    OK(glesium_readback_read_into(pending, GLESIUM_F32, read, 7));
    CHECK(ready && read[0] == 1 && read[5] == 6 && read[6] == 0);
    OK(glesium_readback_close(pending));
    HOLDS(a, 6, 5, 4, 3, 2, 1);

    uint8_t bytes[6] = {9, 9, 9, 9, 9, 9};
    glesium_element_type type = -1;
    OK(glesium_device_tensor_strided(gpu, (size_t[]){2, 2}, 2, GLESIUM_U8, (uint8_t[]){1, 2, 0, 3, 255}, 5, 3, &b));
    OK(glesium_tensor_element_type(b, &type));
    OK(glesium_tensor_read_strided(b, GLESIUM_U8, bytes, 6, 4));
    CHECK(type == GLESIUM_U8 && !memcmp(bytes, (uint8_t[]){1, 2, 9, 9, 3, 255}, 6));
    OK(glesium_tensor_write_strided(b, GLESIUM_U8, bytes, 6, 2));
    OK(glesium_tensor_read_into(b, GLESIUM_U8, bytes, 4));
    CHECK(!memcmp(bytes, (uint8_t[]){1, 2, 9, 9}, 4));

    uint32_t word = 0;
    OK(glesium_device_full(gpu, NULL, 0, GLESIUM_U32, 4294967295.0, &b));
    OK(glesium_tensor_read_into(b, GLESIUM_U32, &word, 1));
    CHECK(word == UINT32_MAX);

    // A packed file or packet leaves its numbers unaligned.
    _Alignas(4) unsigned char packed[9], copy[9];
    memcpy(packed + 1, (int32_t[]){INT32_MIN, 77}, 8);
    OK(glesium_device_tensor(gpu, (size_t[]){2}, 1, GLESIUM_I32, packed + 1, 2, &b));
    OK(glesium_tensor_read_into(b, GLESIUM_I32, copy + 1, 2));
    CHECK(!memcmp(packed + 1, copy + 1, 8));

    OK(glesium_device_tensor(gpu, (size_t[]){0, 3}, 2, GLESIUM_F32, NULL, 0, &b));
    OK(glesium_tensor_read_into(b, GLESIUM_F32, NULL, 0));

    glesium_report info = {0};
    OK(glesium_device_tensor_as(gpu, (size_t[]){3}, 1, (float[]){-7, 100, 300}, 3, "unorm8:0:255", &b));
    HOLDS(b, 0, 100, 255);
    OK(glesium_tensor_to_storage(a, "fixed16:-8:8", &b));
    OK(glesium_tensor_info(b, &info));
    CHECK(take_number(info, "range.min") == -8);
}

void test_products(glesium_device gpu) {
    glesium_tensor a = MATRIX(gpu, 2, 3, 1, 2, 3, 4, 5, 6), c = MATRIX(gpu, 2, 2, 1, 0, 0, 1), out = {0};
    const char *transposed[] = {"transpose_b", "true", NULL};
    OK(glesium_tensor_matmul_with(a, a, 2, -3, c, transposed, &out));
    HOLDS(out, 25, 64, 64, 151);

    glesium_report bound = {0};
    OK(glesium_tensor_matmul_error_bound(a, a, 1, 0, (glesium_tensor){0}, transposed, &bound));
    double largest = take_number(bound, "max_error");
    CHECK(largest > 0 && largest < 2);

    float left[] = {1, 2, 3, 4}, right[] = {5, 6}, product[2] = {0};
    OK(glesium_device_matmul_streamed(gpu, 2, 2, 1, left, 4, right, 2, product, 2));
    CHECK(product[0] == 17 && product[1] == 39);
    FAILS(INVALID_ARGUMENT, glesium_device_matmul_streamed(gpu, 2, 2, 1, left, 4, right, 2, left + 2, 2));
}

void test_linear(glesium_device gpu) {
    glesium_linear layer = {0};
    glesium_tensor x = MATRIX(gpu, 1, 3, 1, 2, 3), y = {0};
    const char *options[] = {"activation", "clamp:-1:20", NULL};
    OK(glesium_linear_new(gpu, 2, 3, (float[]){1, 1, 1, -1, -1, -1}, 6, (float[]){1, 2}, 2, options, &layer));
    OK(glesium_linear_apply(layer, x, &y));
    HOLDS(y, 7, -1);
    OK(glesium_linear_set_weights(layer, (float[]){9, 9, 9, 0, 1, 0}, 6));
    OK(glesium_linear_set_bias(layer, NULL, 0));
    OK(glesium_linear_apply(layer, x, &y));
    HOLDS(y, 20, 2);
    FAILS(INVALID_ARGUMENT, glesium_linear_set_bias(layer, NULL, 2));

    glesium_report info = {0};
    OK(glesium_linear_info(layer, &info));
    CHECK(take_number(info, "inputs") == 3);
    OK(glesium_linear_close(layer));
    FAILS(CLOSED, glesium_linear_apply(layer, x, &y));
}

void test_reports(glesium_device gpu) {
    glesium_report report = {0};
    const char *renderer = "?", *text = "", *json = "";
    double number;
    OK(glesium_device_info(gpu, &report));
    OK(glesium_report_field(report, "renderer", &renderer));
    OK(glesium_report_text(report, &text));
    OK(glesium_report_json(report, &json));
    CHECK(strstr(text, renderer) && strstr(json, renderer) && *json == '{');
    FAILS(INVALID_ARGUMENT, glesium_report_field(report, "colour", &text));
    FAILS(TYPE_MISMATCH, glesium_report_number(report, "renderer", &number));
    OK(glesium_report_close(report));

    OK(glesium_device_self_test(gpu, &report));
    CHECK(take_number(report, "passed") == 1);
    OK(glesium_device_adapters(&report));
    CHECK(take_number(report, "count") >= 1);
    OK(glesium_device_trim(gpu));
    OK(glesium_device_memory(gpu, &report));
    CHECK(take_number(report, "pooled") == 0);
    CHECK(strchr(glesium_version(), '.') != NULL);
}
