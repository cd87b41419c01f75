/* One process sends two views of a storage and exits. The other traces them like any inputs. */
#include <guardkit/guardkit.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

static void send_views(gk_runtime *runtime, gk_sharing *sharing, int socket) {
    gk_storage *storage = NULL;
    TRY(gk_storage_create(runtime, 6 * sizeof(float), &storage, &err));
    ((float *)gk_storage_data(storage))[2] = 2.5F;

    /* [send] */
    gk_message *message = NULL;
    TRY(gk_message_create(sharing, GK_SHARE_POOLED, &message, &err));
    for (int64_t offset = 0; offset <= 2; offset += 2) {
        gk_tensor_desc desc = {.size = sizeof desc,
                               .dtype = GK_DTYPE_FLOAT32,
                               .rank = 1,
                               .sizes = (const int64_t[]){4},
                               .offset = offset};
        gk_tensor *view = NULL;
        TRY(gk_tensor_create(storage, &desc, &view, &err));
        TRY(gk_message_add_tensor(message, view, &err));
        gk_tensor_release(view);
    }
    TRY(gk_message_send(message, socket, NULL, NULL, &err));
    gk_message_destroy(message);
    /* [end] */
    gk_storage_release(storage);
}

static gk_status report_leaves(void *inputs, gk_leaves *leaves, gk_error *error) {
    (void)error;
    gk_tensor **fakes = inputs;
    gk_leaves_add(leaves, gk_tensor_fake_mode(fakes[0]));
    gk_leaves_add(leaves, gk_tensor_fake_mode(fakes[1]));
    return GK_OK;
}

/* Assume that the two inputs overlap, if their fakes do. */
static void guard_overlap(gk_runtime *runtime, gk_tensor *const *fakes) {
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "inputs"};
    gk_source *root = NULL;
    gk_source *sources[2] = {0};
    gk_guard *guard = NULL;
    size_t overlapping = gk_tensor_overlap(fakes[0], fakes[1]) == GK_OVERLAP_NO ? 0 : 2;
    TRY(gk_source_create(runtime, &spec, &root, &err));
    TRY(gk_source_field(root, "{}[0]", 0, GK_FIELD_POINTER, 0, &sources[0], &err));
    TRY(gk_source_field(root, "{}[1]", sizeof(void *), GK_FIELD_POINTER, 0, &sources[1], &err));
    TRY(gk_guards_context_add_storage_overlap(
        gk_tracing_context_guards(gk_tracing_context_current()), sources, 2, overlapping, &err));
    TRY(gk_guard_overlap(NULL, sources, 2, overlapping, &guard, &err));
    TRY(gk_tracing_add_guard(guard, 0, &err));
    gk_guard_release(guard);
    gk_source_release(sources[0]);
    gk_source_release(sources[1]);
    gk_source_release(root);
}

/* Returns whether detection finds the mode, both during the trace and from the fakes alone. */
static bool trace(gk_runtime *runtime, gk_tensor *const *inputs, gk_checks **checks) {
    gk_tracing_fields fields = {.size = sizeof fields};
    gk_tracing_context *context = NULL;
    gk_tensor *fakes[2] = {0};
    gk_fake_mode *found[2] = {0};
    gk_fake_search search = {sizeof search, report_leaves, fakes, true};
    gk_scope scope;
    TRY(gk_fake_mode_create(runtime, NULL, &fields.fake_mode, &err));
    TRY(gk_tracing_context_create(runtime, &fields, &context, &err));
    gk_tracing_context_enter(&scope, context);
    TRY(gk_tensor_make_fake(inputs[0], fields.fake_mode, &fakes[0], &err));
    TRY(gk_tensor_make_fake(inputs[1], fields.fake_mode, &fakes[1], &err));
    TRY(gk_fake_mode_detect(&search, &found[0], &err));
    guard_overlap(runtime, fakes);
    TRY(gk_scope_exit(&scope, GK_OK, &err));
    TRY(gk_fake_mode_detect(&search, &found[1], &err));
    TRY(gk_checks_create(gk_tracing_context_guard_set(context), checks, &err));

    bool detected = found[0] == fields.fake_mode && found[1] == fields.fake_mode;
    for (int i = 0; i < 2; i++) {
        gk_fake_mode_release(found[i]);
        gk_tensor_release(fakes[i]);
    }
    gk_tracing_context_destroy(context);
    gk_fake_mode_release(fields.fake_mode);
    return detected;
}

static bool receive_and_trace(gk_runtime *runtime, gk_sharing *sharing, int socket) {
    /* [receive] */
    gk_message *message = NULL;
    TRY(gk_message_receive(sharing, socket, NULL, NULL, &message, &err));
    TRY(gk_message_decode(message, NULL, &err));
    gk_tensor *inputs[] = {gk_message_item(message, 0)->parts[0],
                           gk_message_item(message, 1)->parts[0]};
    /* [end] */
    float value = *(float *)gk_tensor_data(inputs[1]);

    gk_checks *checks = NULL;
    gk_tensor *apart[] = {inputs[0], NULL};
    bool detected = trace(runtime, inputs, &checks);
    TRY(gk_tensor_zeros(runtime, gk_tensor_describe(inputs[1]), &apart[1], &err));
    bool views_pass = gk_checks_evaluate(checks, gk_value_pointer(inputs), NULL, &err) == GK_PASS;
    bool others_miss = gk_checks_evaluate(checks, gk_value_pointer(apart), NULL, &err) == GK_MISS;
    printf("read %g; mode detected: %d; the views pass: %d; separate tensors miss: %d\n", value,
           detected, views_pass, others_miss);
    gk_tensor_release(apart[1]);
    gk_checks_release(checks);
    gk_message_destroy(message);
    return value == 2.5F && detected && views_pass && others_miss;
}

int main(void) {
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (child < 0) {
        perror("cannot start the sender");
        return EXIT_FAILURE;
    }
    gk_runtime *runtime = NULL;
    gk_sharing *sharing = NULL;
    TRY(gk_runtime_create(NULL, &runtime, &err));
    TRY(gk_sharing_create(runtime, &sharing, &err));
    bool ok = true;
    if (child == 0) {
        send_views(runtime, sharing, ends[0]);
    } else {
        close(ends[0]);
        ok = waitpid(child, NULL, 0) == child && receive_and_trace(runtime, sharing, ends[1]);
    }
    gk_sharing_destroy(sharing);
    gk_runtime_destroy(runtime);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
