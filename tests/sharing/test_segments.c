/* Where shared memory lies, and how long it lives. */
#include "sharing/context.h"
#include "tests/sharing/channel.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

TestSuite(segments, .init = open_channel, .fini = close_channel, .timeout = 60);

enum { MIB = 1 << 20 };

static struct stat file_of(const gk_tensor *tensor) {
    struct stat file;
    cr_assert_eq(fstat(locate(tensor).descriptor, &file), 0);
    return file;
}

static size_t memory_in_segment(const gk_tensor *tensor) {
    return (size_t)file_of(tensor).st_blocks * S_BLKSIZE;
}

/* The count in a named segment's header, or -1 if the name is gone. */
static int32_t count_of(const char *name) {
    int32_t count = -1;
    int descriptor = shm_open(name, O_RDONLY, 0);
    if (descriptor >= 0) {
        cr_assert_eq(read(descriptor, &count, sizeof count), sizeof count);
        close(descriptor);
    }
    return count;
}

/* Send and drop enough to go round the pool and to sweep it. */
static void churn(void) {
    for (int i = 0; i < 1500; i++) {
        gk_tensor *filler = scalar(-1);
        RELEASE(carry(GK_SHARE_POOLED, filler), filler);
    }
    gk_sharing_trim(sender);
}

static int exit_status(pid_t child) {
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(segments, the_first_send_moves_the_storage_and_no_later_one_does) {
    gk_tensor *tensor = scalar(5);
    gk_tensor *alias = view(tensor, DESC(INT64, .rank = 0));
    gk_tensor *received = carry(GK_SHARE_POOLED, tensor);
    int64_t *place = first(tensor);
    cr_assert(first(alias) == place && *place == 5);
    gk_tensor *again = carry(GK_SHARE_NAME, tensor);
    cr_assert_eq(first(tensor), place);
    cr_assert_eq(gk_tensor_storage(again), gk_tensor_storage(received));
    cr_assert_eq(gk_storage_grow(gk_tensor_storage(tensor), 100, NULL), GK_ERR_STATE);
    cr_assert_eq(gk_storage_grow(gk_tensor_storage(received), 100, NULL), GK_ERR_STATE);
    RELEASE(tensor, alias, received, again);
}

Test(segments, a_round_trip_returns_the_same_storage_until_it_expires) {
    for (gk_strategy strategy = GK_SHARE_POOLED; strategy <= GK_SHARE_NAME; strategy++) {
        gk_tensor *tensor = scalar(1);
        gk_tensor *there = carry(strategy, tensor);
        post_tensor(receiver, strategy, there);
        gk_tensor *back = collect_tensor(sender);
        cr_assert_eq(gk_tensor_storage(back), gk_tensor_storage(tensor));
        gk_weak_storage *expired = gk_storage_weaken(gk_tensor_storage(there));
        RELEASE(there);
        there = carry(strategy, tensor);
        cr_assert(gk_weak_storage_expired(expired));
        assert_same_memory(tensor, there);
        gk_weak_storage_release(expired);
        RELEASE(tensor, there, back);
    }
}

Test(segments, the_cache_stays_small_while_storages_die) {
    churn();
    cr_assert_leq(gk_weak_table_count(&sender->cache), 128);
    cr_assert_leq(gk_weak_table_count(&receiver->cache), 128);
}

Test(segments, opening_a_descriptor_closes_it_on_a_miss_a_hit_and_an_error) {
    gk_tensor *tensor = scalar(3);
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_DESCRIPTOR, gk_tensor_storage(tensor), NULL));
    cr_assert_eq(file_of(tensor).st_size, 8);
    gk_storage *opened[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        int duplicate = dup(locate(tensor).descriptor);
        cr_assert_eq(
            gk_sharing_open_descriptor(receiver, duplicate, i < 2 ? 8 : 9, &opened[i], NULL),
            i < 2 ? GK_OK : GK_ERR_FORMAT);
        cr_assert_eq(fcntl(duplicate, F_GETFD), -1);
    }
    cr_assert(opened[0] == opened[1] && *(int64_t *)gk_storage_data(opened[0]) == 3);
    gk_storage_release(opened[0]);
    gk_storage_release(opened[1]);
    RELEASE(tensor);
}

Test(segments, segments_are_private_and_sealed) {
    for (gk_strategy strategy = GK_SHARE_POOLED; strategy <= GK_SHARE_DESCRIPTOR; strategy++) {
        gk_tensor *tensor = scalar(3);
        ASSERT_OK(gk_sharing_share(sender, strategy, gk_tensor_storage(tensor), NULL));
        cr_assert_eq(file_of(tensor).st_mode & (S_IRWXG | S_IRWXO), 0);
        cr_assert_eq(ftruncate(locate(tensor).descriptor, 1), -1);
        cr_assert_eq(ftruncate(locate(tensor).descriptor, 1 << 30), -1);
        RELEASE(tensor);
    }
}

Test(segments, a_name_is_opened_by_bytes_or_by_elements) {
    gk_tensor *tensor = scalar(4);
    gk_storage *storage = gk_tensor_storage(tensor);
    cr_assert_eq(gk_storage_begin_handoff(storage, NULL), GK_ERR_ARGUMENT);
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_NAME, storage, NULL));
    ASSERT_OK(gk_storage_begin_handoff(storage, NULL));
    const char *name = locate(tensor).name;
    gk_storage *opened[3] = {0};
    ASSERT_OK(gk_sharing_open_name(receiver, "", name, 8, GK_DTYPE_UINT8, &opened[0], NULL));
    ASSERT_OK(gk_sharing_open_name(receiver, "", name, 2, GK_DTYPE_INT32, &opened[1], NULL));
    cr_assert_eq(gk_sharing_open_name(receiver, "", name, 3, GK_DTYPE_INT32, &opened[2], NULL),
                 GK_ERR_FORMAT);
    cr_assert_eq(gk_sharing_open_name(receiver, "", "/other", 1, GK_DTYPE_INT8, &opened[2], NULL),
                 GK_ERR_FORMAT);
    cr_assert(opened[0] == opened[1] && count_of(name) == 3);
    ASSERT_OK(gk_storage_end_handoff(opened[0], NULL));
    cr_assert_eq(count_of(name), 2);
    gk_storage_release(opened[0]);
    gk_storage_release(opened[1]);
    RELEASE(tensor);
}

Test(segments, a_message_holds_one_reference_to_a_name_however_often_it_is_read) {
    gk_tensor *tensor = scalar(4);
    gk_message *message = message_with(sender, GK_SHARE_NAME, ITEM(DENSE, .parts = {tensor}));
    char name[64];
    (void)snprintf(name, sizeof name, "%s", locate(tensor).name);
    cr_assert_eq(count_of(name), 2);
    gk_message_destroy(message_with(sender, GK_SHARE_NAME, ITEM(DENSE, .parts = {tensor})));
    cr_assert_eq(count_of(name), 2, "a message that was never sent kept its reference");
    ASSERT_OK(gk_message_send(message, ends[0], NULL, NULL, NULL));
    post(message);
    RELEASE(tensor);
    cr_assert_eq(count_of(name), 1);
    gk_tensor *once = collect_tensor(receiver);
    gk_tensor *twice = collect_tensor(receiver);
    cr_assert(count_of(name) == 1 && *first(twice) == 4);
    RELEASE(once, twice);
    cr_assert_eq(count_of(name), -1);
}

Test(segments, a_forked_child_leaves_its_parents_references_alone) {
    gk_tensor *named = scalar(1);
    gk_tensor *pooled = scalar(2);
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_NAME, gk_tensor_storage(named), NULL));
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_POOLED, gk_tensor_storage(pooled), NULL));
    pid_t child = fork();
    if (child == 0) {
        RELEASE(named, pooled);
        gk_sharing_trim(sender);
        post_tensor(sender, GK_SHARE_POOLED, scalar(3));
        _exit(0);
    }
    cr_assert_eq(exit_status(child), 0);
    gk_tensor *from_child = collect_tensor(receiver);
    churn();
    cr_assert(count_of(locate(named).name) == 1 && *first(pooled) == 2 && *first(from_child) == 3);
    RELEASE(named, pooled, from_child);
}

static void outlive_the_parents_reference(bool out_of_descriptors) {
    gk_tensor *tensor = scalar(7);
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_POOLED, gk_tensor_storage(tensor), NULL));
    int gate[2];
    struct rlimit limit;
    cr_assert(pipe(gate) == 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
    setrlimit(RLIMIT_NOFILE,
              &(struct rlimit){out_of_descriptors ? 0 : limit.rlim_cur, limit.rlim_max});
    pid_t child = fork();
    setrlimit(RLIMIT_NOFILE, &limit);
    close(gate[child == 0]);
    if (child == 0) {
        _exit(read(gate[0], &(char){0}, 1) != 0 || *first(tensor) != 7);
    }
    RELEASE(tensor);
    churn();
    close(gate[1]);
    cr_assert_eq(exit_status(child), 0);
}

Test(segments, a_forked_child_keeps_what_its_parent_drops) {
    outlive_the_parents_reference(false);
    outlive_the_parents_reference(true);
}

Test(segments, a_message_keeps_its_memory_while_the_pool_is_reused) {
    gk_tensor *tensor = scalar(8);
    gk_message *message = message_with(sender, GK_SHARE_POOLED, ITEM(DENSE, .parts = {tensor}));
    ASSERT_OK(gk_message_send(message, ends[1], NULL, NULL, NULL));
    gk_message_destroy(message);
    RELEASE(tensor);
    churn();
    ASSERT_OK(gk_message_receive(receiver, ends[0], NULL, NULL, &message, NULL));
    ASSERT_OK(gk_message_decode(message, NULL, NULL));
    cr_assert_eq(*first(gk_message_item(message, 0)->parts[0]), 8);
    gk_message_destroy(message);
}

Test(segments, a_killed_receiver_and_an_unread_message_pin_nothing) {
    pid_t child = fork();
    if (child == 0) {
        collect_tensor(receiver);
        (void)raise(SIGKILL);
    }
    gk_tensor *witness = scalar(0);
    ASSERT_OK(gk_sharing_share(sender, GK_SHARE_POOLED, gk_tensor_storage(witness), NULL));
    gk_tensor *large[2] = {zeros(DESC(INT8, SHAPE(MIB))), zeros(DESC(INT8, SHAPE(MIB)))};
    post_tensor(sender, GK_SHARE_POOLED, large[0]);
    post_tensor(sender, GK_SHARE_POOLED, large[1]);
    RELEASE(large[0], large[1]);
    cr_assert(WIFSIGNALED(exit_status(child)));
    gk_sharing_trim(sender);
    cr_assert_eq(memory_in_segment(witness) / MIB, 1);
    cr_assert_eq(dup2(ends[0], ends[1]), ends[1]); /* Closes the reading end. */
    gk_sharing_trim(sender);
    cr_assert_eq(memory_in_segment(witness), (size_t)getpagesize());
    RELEASE(witness);
}

Test(segments, zeros_are_zeros_in_pages_that_were_used_before) {
    for (int i = 0; i < 200; i++) {
        gk_storage *storage = NULL;
        ASSERT_OK(gk_sharing_allocate_zeros(sender, GK_SHARE_POOLED, 5000, &storage, NULL));
        cr_assert_arr_eq(gk_storage_data(storage), (char[5000]){0}, 5000);
        memset(gk_storage_data(storage), 1, 5000);
        gk_storage_release(storage);
    }
}

Test(segments, pools_grow_with_use) {
    enum { COUNT = 12 };
    gk_tensor *held[COUNT];
    for (int i = 0; i < COUNT; i++) {
        held[i] = zeros(DESC(INT8, SHAPE(MIB)));
        ASSERT_OK(gk_sharing_share(sender, GK_SHARE_POOLED, gk_tensor_storage(held[i]), NULL));
        cr_assert_eq(file_of(held[i]).st_size, (i < 8 ? 8 : 32) * MIB);
    }
    for (int i = 0; i < COUNT; i++) {
        RELEASE(held[i]);
    }
}

Test(segments, a_pool_keeps_only_what_is_held_once_its_maker_has_left) {
    enum { COUNT = 50 };
    gk_sharing *maker = NULL;
    gk_tensor *held[COUNT];
    ASSERT_OK(gk_sharing_create(host.runtime, &maker, NULL));
    for (int i = 0; i < COUNT; i++) {
        gk_tensor *made = scalar(i);
        post_tensor(maker, GK_SHARE_POOLED, made);
        held[i] = collect_tensor(receiver);
        RELEASE(made);
    }
    for (int i = 1; i < COUNT; i++) {
        gk_sharing_destroy(i == COUNT / 2 ? maker : NULL);
        RELEASE(held[i]);
    }
    cr_assert(memory_in_segment(held[0]) == (size_t)getpagesize() && *first(held[0]) == 0);
    RELEASE(held[0]);
}

/* Format 1 as it was first written: a pool of 256 MiB, and one tensor of two int64 in it. */
Test(segments, a_stored_message_of_format_1_is_read) {
    enum { PLACE = 200 * MIB, SLOT = 5, ITEM = 2 };
    uint64_t words[] = {
        0, 1, 168, 1, SLOT, 24, 0, PLACE, 16, ITEM, 80, GK_ITEM_DENSE, 0, 0, 0, GK_DTYPE_INT64,
        0, 0, 1,   2, 1};
    memcpy(words, "guardkit", sizeof *words);
    int pool = memfd_create("guardkit", 0);
    cr_assert(fchmod(pool, S_ISVTX | S_IRUSR | S_IWUSR) == 0 && ftruncate(pool, 256 * MIB) == 0);
    cr_assert_eq(pwrite(pool, NUMBERS(3, 4), 16, PLACE), 16);
    struct flock held = {.l_type = F_RDLCK, .l_start = PLACE, .l_len = 16};
    cr_assert_eq(fcntl(pool, F_OFD_SETLK, &held), 0);
    gk_message *message = NULL;
    gk_message_parts parts = {words, sizeof words, &pool, 1};
    ASSERT_OK(gk_message_import(receiver, &parts, &message, NULL));
    close(pool);
    ASSERT_OK(gk_message_decode(message, NULL, NULL));
    cr_assert_arr_eq(first(gk_message_item(message, 0)->parts[0]), NUMBERS(3, 4), 16);
    gk_message_destroy(message);
}

Test(segments, holders_that_come_and_go_at_random_never_lose_their_data) {
    enum { HELD = 200 };
    gk_tensor *held[HELD] = {0};
    unsigned seed = 1;
    for (int step = 0; step < 5000; step++) {
        int place = rand_r(&seed) % HELD;
        int64_t count = 1 + rand_r(&seed) % (step % 20 ? 1500 : 30000);
        if (held[place]) {
            cr_assert_eq(first(held[place])[0], place);
            cr_assert_eq(first(held[place])[gk_tensor_element_count(held[place]) - 1], place);
            RELEASE(held[place]);
        }
        gk_tensor *pair[2] = {zeros(DESC(INT64, SHAPE(count)))};
        first(pair[0])[0] = first(pair[0])[count - 1] = place;
        pair[1] = carry(GK_SHARE_POOLED, pair[0]);
        int kept = rand_r(&seed) % 2;
        held[place] = pair[kept];
        RELEASE(pair[!kept]);
    }
    cr_assert_lt(memory_in_segment(held[0]), 12 * MIB);
    for (int place = 0; place < HELD; place++) {
        RELEASE(held[place]);
    }
}

Test(segments, a_message_may_have_more_descriptors_than_one_write_takes) {
    enum { COUNT = 300 };
    gk_message *message = NULL;
    ASSERT_OK(gk_message_create(sender, GK_SHARE_DESCRIPTOR, &message, NULL));
    for (int i = 0; i < COUNT; i++) {
        gk_tensor *tensor = scalar(i);
        ASSERT_OK(gk_message_add_tensor(message, tensor, NULL));
        RELEASE(tensor);
    }
    ASSERT_OK(gk_message_set_payload(message, "odd", 3, NULL));
    post(message);
    message = collect(receiver);
    for (size_t i = 0; i < COUNT; i++) {
        cr_assert_eq(*first(gk_message_item(message, i)->parts[0]), (int64_t)i);
    }
    size_t size = 0;
    cr_assert_arr_eq(gk_message_payload(message, &size), "odd", 3);
    cr_assert(size == 3 && !gk_message_item(message, COUNT));
    gk_message_destroy(message);
}

Test(segments, a_message_waits_in_the_socket_for_a_free_descriptor) {
    gk_tensor *tensor = scalar(6);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    struct rlimit limit;
    gk_message *message = NULL;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    gk_status status = gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL);
    setrlimit(RLIMIT_NOFILE, &limit);
    cr_assert_eq(status, GK_ERR_LIMIT);
    gk_tensor *received = collect_tensor(receiver);
    cr_assert_eq(*first(received), 6);
    shutdown(ends[0], SHUT_WR);
    cr_assert_eq(gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL), GK_ERR_STATE);
    RELEASE(tensor, received);
}

Test(segments, the_lru_evicts_only_the_oldest_and_only_for_a_new_key) {
    gk_tensor *tensors[2] = {scalar(0), scalar(1)};
    gk_storage *common = gk_tensor_storage(tensors[0]);
    gk_storage *marked = gk_tensor_storage(tensors[1]);
    gk_lru *lru = &receiver->buffers;
    for (uint64_t i = 0; i < GK_LRU_CAPACITY; i++) {
        cr_assert_null(gk_lru_put(lru, &(gk_gpu_key){.offset = i}, i == 2 ? marked : common));
    }
    gk_storage_release(gk_lru_get(lru, &(gk_gpu_key){.offset = 0}));
    gk_storage_release(gk_lru_put(lru, &(gk_gpu_key){.offset = 1}, common));
    cr_assert_null(gk_lru_get(lru, &(gk_gpu_key){.offset = 999}));
    cr_assert_eq(lru->count, GK_LRU_CAPACITY);
    cr_assert_eq(gk_lru_put(lru, &(gk_gpu_key){.offset = 999}, common), marked);
    gk_storage_release(marked);
    cr_assert_null(gk_lru_get(lru, &(gk_gpu_key){.offset = 2}));

    /* A new allocation under the same handle does not hit, and makes the old one's entries stale.
     */
    cr_assert_null(gk_lru_get(lru, &(gk_gpu_key){.generation = 1}));
    cr_assert_null(gk_lru_take_stale(lru, &(gk_gpu_key){.generation = 0}));
    cr_assert_eq(gk_lru_take_stale(lru, &(gk_gpu_key){.generation = 1}), common);
    gk_storage_release(common);
    RELEASE(tensors[0], tensors[1]);
}
