// Tasks, and devices attached to the host's context.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "check.h"
#include "host.h"

typedef struct {
    glesium_tensor tensor;
    atomic_bool started;
} work;

static int32_t square(glesium_device gpu, void *data) {
    (void)gpu;
    work *job = data;
    job->started = true;
    return glesium_tensor_matmul(job->tensor, job->tensor, &job->tensor);
}

static int32_t run_until_cancelled(glesium_device gpu, void *data) {
    ((work *)data)->started = true;
    glesium_status status;
    while (!(status = glesium_device_finish(gpu))) sched_yield();
    return status;
}

static glesium_task start_endless(glesium_device gpu, work *job) {
    glesium_task task = {0};
    job->started = false;
    OK(glesium_device_submit(gpu, run_until_cancelled, job, &task));
    while (task.id && !job->started) sched_yield();
    return task;
}

void test_tasks(glesium_device gpu) {
    work endless, good = {MATRIX(gpu, 1, 1, 3), false}, bad = {MATRIX(gpu, 1, 2, 1, 2), false};
    glesium_task first = start_endless(gpu, &endless), second = {0}, third = {0};
    bool done = true;
    double progress = -1;

    OK(glesium_device_submit(gpu, square, &bad, &second));
    OK(glesium_device_submit(gpu, square, &good, &third));
    OK(glesium_task_is_done(third, &done));
    OK(glesium_task_progress(third, &progress));
    CHECK(!done && progress == 0);
    OK(glesium_task_cancel(second));
    FAILS(CANCELLED, glesium_task_wait(second));
    CHECK(!bad.started);
    OK(glesium_task_close(first));
    OK(glesium_task_wait(third));
    HOLDS(good.tensor, 9);
    OK(glesium_task_close(second));
    OK(glesium_task_close(third));
    FAILS(CLOSED, glesium_task_wait(third));

    OK(glesium_device_submit(gpu, square, &bad, &first));
    FAILS(SHAPE_MISMATCH, glesium_task_wait(first));
    CHECK(strstr(glesium_last_error(), "[1, 2]") != NULL);
    OK(glesium_task_close(first));
    FAILS(INVALID_ARGUMENT, glesium_device_submit(gpu, NULL, NULL, &first));

    first = start_endless(gpu, &endless);
    OK(glesium_device_cancel(gpu));
    FAILS(CANCELLED, glesium_task_wait(first));
    OK(glesium_task_close(first));

    glesium_device doomed = {0};
    OK(glesium_device_new(NULL, &doomed));
    first = start_endless(doomed, &endless);
    OK(glesium_device_close(doomed));
    int32_t status = glesium_task_wait(first);
    CHECK(status == GLESIUM_STATUS_CANCELLED || status == GLESIUM_STATUS_CLOSED);
    OK(glesium_task_close(first));
}

static const void *load(const char *name, void *calls) {
    ++*(int *)calls;
    return (const void *)(uintptr_t)eglGetProcAddress(name);
}

static void *use_from_another_thread(void *gpu) {
    FAILS(WRONG_THREAD, glesium_device_finish(*(glesium_device *)gpu));
    FAILS(WRONG_THREAD, glesium_device_close(*(glesium_device *)gpu));
    return NULL;
}

static void test_host_textures(glesium_device gpu) {
    const float upside_down[16] = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    uint32_t source = host_texture(3, 2), target = host_texture(4, 4), result = 0;
    glesium_tensor image = {0};
    uint8_t bytes[24] = {0};

    OK(glesium_device_wrap_texture(gpu, source, 3, 2, false, NULL, GLESIUM_U8, &image));
    OK(glesium_tensor_read_into(image, GLESIUM_U8, bytes, 24));
    CHECK(bytes[0] == HOST_BYTE(0) && bytes[23] == HOST_BYTE(23));
    OK(glesium_tensor_draw(image, host_framebuffer(target), 1, 2, 3, 2));
    CHECK(host_pixel(target, 3, 3) == host_pixel(source, 2, 1));

    OK(glesium_device_wrap_texture(gpu, host_external_texture(source), 3, 2, true, upside_down, GLESIUM_F32, &image));
    OK(glesium_tensor_to_texture(image, &result));
    CHECK(host_pixel(result, 2, 0) == host_pixel(source, 2, 1));
    FAILS(INVALID_ARGUMENT, glesium_device_wrap_texture(gpu, 9999, 3, 2, false, NULL, GLESIUM_U8, &image));
}

void test_attached(void) {
    glesium_device gpu = {0};
    FAILS(NO_DEVICE, glesium_device_attach(NULL, NULL, NULL, &gpu));
    for (int own_loader = 0; own_loader < 2; own_loader++) {
        int calls = 0;
        host_open();
        host_disturb();
        OK(glesium_device_attach(NULL, own_loader ? load : NULL, &calls, &gpu));
        CHECK((calls > 0) == own_loader);

        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, use_from_another_thread, &gpu) && !pthread_join(thread, NULL));
        glesium_task task;
        FAILS(WRONG_THREAD, glesium_device_submit(gpu, square, NULL, &task));
        test_products(gpu);
        test_host_textures(gpu);
        OK(glesium_device_close(gpu));
        CHECK(host_is_disturbed());
        host_close();
    }
}
