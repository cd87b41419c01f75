/* Threads send one storage and fresh ones through one gk_sharing, and numbers through the lanes of
 * one overflow, while another forks. */
#include <guardkit/message.h>

#include <assert.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 400, FORKS = 10, NUMBERS = 2000 };

static gk_sharing *sender;
static gk_sharing *receiver;
static gk_storage *common;
static gk_overflow *overflow;

static gk_storage *shared_number(int number) {
    gk_storage *storage = NULL;
    assert(gk_sharing_allocate(sender, GK_SHARE_POOLED, sizeof number, &storage, NULL) == GK_OK);
    *(int *)gk_storage_data(storage) = number;
    return storage;
}

static void carry(gk_storage *storage, const int *ends) {
    gk_item item = {.size = sizeof item, .kind = GK_ITEM_STORAGE, .storage = storage};
    gk_message *message = NULL;
    assert(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL) == GK_OK);
    assert(gk_message_add(message, &item, NULL) == GK_OK);
    assert(gk_message_send(message, ends[0], NULL, NULL, NULL) == GK_OK);
    gk_message_destroy(message);
    assert(gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL) == GK_OK);
    assert(gk_message_decode(message, NULL, NULL) == GK_OK);
    const int *number = gk_storage_data(gk_message_item(message, 0)->storage);
    assert(*number == *(int *)gk_storage_data(storage));
    gk_message_destroy(message);
}

static void crowd(size_t lane, const int *ends) {
    gk_message *message = NULL;
    for (int i = 0; i < NUMBERS; i++) {
        assert(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL) == GK_OK);
        assert(gk_message_set_payload(message, &i, sizeof i, NULL) == GK_OK);
        assert(gk_overflow_send(overflow, lane, message, ends[0], NULL, NULL, NULL) == GK_OK);
        gk_message_destroy(message);
    }
    for (int i = 0; i < NUMBERS; i++) {
        assert(gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL) == GK_OK);
        assert(*(const int *)gk_message_payload(message, &(size_t){0}) == i);
        gk_message_destroy(message);
    }
}

static void *work(void *lane) {
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    for (int round = 1; round <= ROUNDS; round++) {
        gk_storage *fresh = shared_number(round);
        carry(fresh, ends);
        carry(common, ends);
        gk_storage_release(fresh);
    }
    crowd((uintptr_t)lane, ends);
    return NULL;
}

int main(void) {
    gk_runtime *runtime = NULL;
    assert(gk_runtime_create(NULL, &runtime, NULL) == GK_OK);
    assert(gk_sharing_create(runtime, &sender, NULL) == GK_OK);
    assert(gk_sharing_create(runtime, &receiver, NULL) == GK_OK);
    common = shared_number(-1);
    assert(gk_overflow_create(sender, THREADS, &overflow, NULL) == GK_OK);
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        assert(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    }
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            gk_sharing_trim(sender); /* Takes the lock. */
            _exit(*(int *)gk_storage_data(common) != -1);
        }
        int status = 0;
        assert(waitpid(child, &status, 0) == child && status == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    gk_overflow_destroy(overflow);
    gk_storage_release(common);
    gk_sharing_destroy(sender);
    gk_sharing_destroy(receiver);
    gk_runtime_destroy(runtime);
    return 0;
}
